package io.icefloe.nifi.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class FlowTest {
  private static Flow copy() {
    Flow flow = new Flow("Copy");
    Service catalog = flow.service("Catalog", Kind.HADOOP_CATALOG);
    Processor scan = flow.processor("Read", Kind.SCAN_ICEBERG, Cell.at(0, 0));
    Processor put = flow.processor("Write", Kind.PUT_ICEBERG, Cell.at(0, 1));
    put.set("catalog-service", catalog);
    flow.connect(scan, "success", put);
    return flow;
  }

  @Test
  void sameFlowGivesSameFile() {
    assertThat(copy().toJson()).isEqualTo(copy().toJson());
  }

  @Test
  void referencesNameTheIdentifiersOfTheirComponents() throws IOException {
    JsonNode group = new ObjectMapper().readTree(copy().toJson()).get("flowContents");

    assertThat(group.requiredAt("/processors/1/properties/catalog-service"))
        .isEqualTo(group.requiredAt("/controllerServices/0/identifier"));
    assertThat(group.requiredAt("/connections/0/source/id"))
        .isEqualTo(group.requiredAt("/processors/0/identifier"));
    assertThat(group.requiredAt("/connections/0/destination/id"))
        .isEqualTo(group.requiredAt("/processors/1/identifier"));
  }

  @Test
  void captionIsBelowTheFlowAndKeepsItClearOfThePalettes() throws IOException {
    Flow flow = copy();
    flow.explain("Copies a table.");
    JsonNode group = new ObjectMapper().readTree(flow.toJson()).get("flowContents");
    JsonNode caption = group.requiredAt("/labels/0/position");
    JsonNode last = group.requiredAt("/processors/1/position");

    assertThat(caption.get("y").asInt())
        .isGreaterThan(last.get("y").asInt() + Cell.PROCESSOR_HEIGHT);
    assertThat(caption.get("x").asInt()).isLessThan(last.get("x").asInt() - 300);
  }

  @Test
  void connectionToAChildsPortNamesThatChild() throws IOException {
    Flow flow = new Flow("Load");
    Processor trigger = flow.processor("Trigger", Kind.GENERATE_FLOW_FILE, Cell.at(0, 0));
    Flow child = flow.batchGroup("Extract", Cell.at(0, 1));
    flow.connect(trigger, "success", child.inputPort("in", Cell.at(0, 0)));
    JsonNode group = new ObjectMapper().readTree(flow.toJson()).get("flowContents");

    assertThat(group.requiredAt("/connections/0/destination/id"))
        .isEqualTo(group.requiredAt("/processGroups/0/inputPorts/0/identifier"));
    assertThat(group.requiredAt("/connections/0/destination/groupId"))
        .isEqualTo(group.requiredAt("/processGroups/0/identifier"));
  }

  @Test
  void refusesTwoProcessorsOfOneName() {
    assertThatThrownBy(() -> copy().processor("Read", Kind.GET_FILE, Cell.at(1, 0)))
        .hasMessage("Copy already has Read");
  }
}
