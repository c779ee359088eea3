/** What one simulation looked like over time, kept in bounded memory for drawing. */
@NullMarked
package io.muster.simulator.recording;

import org.jspecify.annotations.NullMarked;
