/** The places that hold the bytes of stored files: a Kafka topic, or an S3-compatible bucket. */
@NullMarked
package io.muster.dispatcher.blob;

import org.jspecify.annotations.NullMarked;
