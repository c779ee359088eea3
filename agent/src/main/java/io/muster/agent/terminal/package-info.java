/** The program that gives a command a pseudo-terminal. It runs in a JVM of its own, so the agent loads no native code. */
@NullMarked
package io.muster.agent.terminal;

import org.jspecify.annotations.NullMarked;
