package io.muster.api.job;

import java.time.Instant;

/**
 * Where the stored output ends at one moment. A reader that counts from here gets the same bytes each time it asks, so
 * it can resume a broken stream.
 *
 * @param position a value for the parameter {@code tailAt}
 * @param time the service's clock, which also gives each line its time
 */
public record OutputEnd(long position, Instant time) {}
