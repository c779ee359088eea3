/** Which of the dispatchers that share a Kafka prefix leads. */
@NullMarked
package io.muster.dispatcher.election;

import org.jspecify.annotations.NullMarked;
