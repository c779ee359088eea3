/** Keeps the state in Kafka, one transaction at a time. */
@NullMarked
package io.muster.dispatcher.journal;

import org.jspecify.annotations.NullMarked;
