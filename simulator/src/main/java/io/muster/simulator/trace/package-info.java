/** Traces in, and the times of each job out. */
@NullMarked
package io.muster.simulator.trace;

import org.jspecify.annotations.NullMarked;
