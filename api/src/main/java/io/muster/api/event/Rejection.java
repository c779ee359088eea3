package io.muster.api.event;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Kafka record that could not be accepted. It never holds the record's value. */
public record Rejection(
        String topic,
        int partition,
        long offset,
        @Nullable String key,
        String reason,
        String message,
        @Nullable String id,
        @Nullable Map<String, String> labels) {}
