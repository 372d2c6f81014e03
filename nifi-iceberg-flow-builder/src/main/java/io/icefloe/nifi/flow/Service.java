package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A controller service of a {@link Flow}. It arrives disabled. */
public final class Service extends Component<Service> {
  Service(ObjectNode json) {
    super(json);
    json.put("scheduledState", "DISABLED").putArray("controllerServiceApis");
  }

  @Override
  Service self() {
    return this;
  }
}
