package io.icefloe.nifi.sandbox.demo;

import io.icefloe.nifi.sandbox.Sandbox;
import java.io.IOException;

/** A flow, the data to send through it, and the check of what comes out. */
interface Scenario {
  /** Throws {@link IllegalStateException} if the flow fails or a row is wrong. */
  void play(Sandbox sandbox, Console console) throws IOException;
}
