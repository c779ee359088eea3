/** A client that needs only Kafka and Muster's api module. */
@NullMarked
package io.muster.examples;

import org.jspecify.annotations.NullMarked;
