/** Reads the jobs, changes and cancellations that arrive over Kafka. */
@NullMarked
package io.muster.dispatcher.intake;

import org.jspecify.annotations.NullMarked;
