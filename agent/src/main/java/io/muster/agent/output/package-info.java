/** Keeps a task's output until the dispatcher has it. */
@NullMarked
package io.muster.agent.output;

import org.jspecify.annotations.NullMarked;
