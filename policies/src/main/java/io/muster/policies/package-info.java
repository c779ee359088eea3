/** The scheduler: a deterministic state machine without I/O, threads or a clock. */
@NullMarked
package io.muster.policies;

import org.jspecify.annotations.NullMarked;
