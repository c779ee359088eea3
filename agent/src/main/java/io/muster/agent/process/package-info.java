/** Finds and ends all the processes that a task started. */
@NullMarked
package io.muster.agent.process;

import org.jspecify.annotations.NullMarked;
