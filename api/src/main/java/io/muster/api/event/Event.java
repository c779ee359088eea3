package io.muster.api.event;

import io.muster.api.Json;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A CloudEvents 1.0 event in structured JSON.
 *
 * @param subject the id of the job or worker, which is also the record's key
 * @param data the job or worker as HTTP shows it, without the values of {@code env}
 */
public record Event<T>(
        String specversion,
        String id,
        String source,
        String type,
        String subject,
        Instant time,
        String datacontenttype,
        T data) {
    public static final String CONTENT_TYPE = "application/cloudevents+json; charset=UTF-8";

    /** An id is one random UUID combined with a counter, because a secure random number for each event is slow. */
    private static final UUID FIRST_ID = UUID.randomUUID();

    private static final AtomicLong IDS_GIVEN = new AtomicLong();

    public static <T> Event<T> of(String source, String type, String subject, Instant time, T data) {
        return new Event<>("1.0", nextId(), source, type, subject, time, "application/json", data);
    }

    /**
     * Parses a record's value. The class of its data is {@code JobView} or {@code WorkerView}, depending on the event's
     * type.
     */
    public static <T> Event<T> read(byte[] json, Class<T> data) {
        Event<?> event = Json.read(json, Event.class);
        return new Event<>(
                event.specversion,
                event.id,
                event.source,
                event.type,
                event.subject,
                event.time,
                event.datacontenttype,
                Json.read(Json.write(event.data), data));
    }

    private static String nextId() {
        long low = FIRST_ID.getLeastSignificantBits() ^ IDS_GIVEN.getAndIncrement();
        return new UUID(FIRST_ID.getMostSignificantBits(), low).toString();
    }
}
