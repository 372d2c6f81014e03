package io.icefloe.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class SandboxIT {
  @Test
  void leavesNoNiFiRunningWhenTheMetastoreCannotStart() throws IOException {
    Path folder = Scratch.folder("failed-boot");
    Path inTheWay = Files.createFile(folder.resolve("metastore"));
    List<ProcessHandle> before = ProcessHandle.current().children().toList();

    assertThatThrownBy(() -> Sandbox.start(folder, Platform.DEFAULT))
        .hasMessageContaining(inTheWay.toString());

    assertThat(folder.resolve("nifi/server.log")).as("NiFi was launched").exists();
    assertThat(ProcessHandle.current().children()).isSubsetOf(before);
  }
}
