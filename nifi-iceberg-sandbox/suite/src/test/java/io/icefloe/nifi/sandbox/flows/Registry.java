package io.icefloe.nifi.sandbox.flows;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.nifi.flow.VersionedComponent;
import org.apache.nifi.registry.flow.VersionedFlowSnapshot;
import org.apache.nifi.registry.flow.diff.ComparableDataFlow;
import org.apache.nifi.registry.flow.diff.ConciseEvolvingDifferenceDescriptor;
import org.apache.nifi.registry.flow.diff.FlowDifference;
import org.apache.nifi.registry.flow.diff.StandardComparableDataFlow;
import org.apache.nifi.registry.flow.diff.StandardFlowComparator;

/** NiFi Registry's data model and its comparison of flows. */
final class Registry {
  private Registry() {}

  /** Stricter than Registry itself, which passes over a field that it does not know. */
  static VersionedFlowSnapshot parse(JsonNode definition) {
    // A download also holds this one, which the model derives and cannot be given.
    ObjectNode stored = definition.<ObjectNode>deepCopy().without("latest");
    return new ObjectMapper().convertValue(stored, VersionedFlowSnapshot.class);
  }

  static List<FlowDifference> differences(JsonNode before, JsonNode after) {
    return List.copyOf(
        new StandardFlowComparator(
                comparable(before),
                comparable(after),
                Set.of(),
                new ConciseEvolvingDifferenceDescriptor(),
                Function.identity(),
                VersionedComponent::getIdentifier)
            .compare()
            .getDifferences());
  }

  private static ComparableDataFlow comparable(JsonNode definition) {
    return new StandardComparableDataFlow("flow", parse(definition).getFlowContents());
  }
}
