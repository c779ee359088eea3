/** The program that gives a command a pseudo-terminal. It runs in a JVM of its own, which adopts the command's orphans. */
@NullMarked
package io.muster.agent.terminal;

import org.jspecify.annotations.NullMarked;
