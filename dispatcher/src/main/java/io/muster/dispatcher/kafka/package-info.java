/** Kafka's clients and topics as Muster sets them up. */
@NullMarked
package io.muster.dispatcher.kafka;

import org.jspecify.annotations.NullMarked;
