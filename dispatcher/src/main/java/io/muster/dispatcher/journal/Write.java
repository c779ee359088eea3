package io.muster.dispatcher.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Json;
import io.muster.api.event.Event;
import io.muster.api.event.Rejection;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.stored.EntryFormat;
import io.muster.settings.KafkaSettings;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** One record that a commit adds to a topic. */
@SuppressWarnings("ArrayRecordComponent") // Writes are never compared.
record Write(Target target, byte @Nullable [] key, byte @Nullable [] value) {
    private static final byte[] EVENT_CONTENT_TYPE = Event.CONTENT_TYPE.getBytes(UTF_8);

    /** The names are part of the stored format. */
    enum Target {
        STATE,
        EVENTS,
        REJECTED,
        USAGE
    }

    static List<Write> of(Journal.Commit commit) {
        return encode(commit).toList();
    }

    /** Encodes each event only when the stream reaches it. */
    static Stream<Write> encode(Journal.Commit commit) {
        return Stream.of(
                        ofEntries(commit.entries()).stream(),
                        commit.events().stream().map(event -> json(Target.EVENTS, event.subject(), event)),
                        commit.rejections().stream().map(refused -> json(Target.REJECTED, keyOf(refused), refused)),
                        commit.usage().stream().map(usage -> json(Target.USAGE, usage.key(), usage)))
                .flatMap(writes -> writes);
    }

    static List<Write> ofEntries(List<Entry> entries) {
        List<Write> writes = new ArrayList<>();
        EntryFormat.write(entries, (key, value) -> writes.add(new Write(Target.STATE, key.getBytes(UTF_8), value)));
        return writes;
    }

    static long sizeOf(List<Write> writes) {
        return writes.stream().mapToLong(Write::size).sum();
    }

    int size() {
        return (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
    }

    static Stream<ProducerRecord<byte[], byte[]>> toRecords(Stream<Write> writes, KafkaSettings kafka) {
        // The producer hashes the topic of each record several times, and a shared string remembers its hash.
        Map<Target, String> topics = new EnumMap<>(Map.of(
                Target.STATE, kafka.stateTopic(),
                Target.EVENTS, kafka.eventsTopic(),
                Target.REJECTED, kafka.rejectedTopic(),
                Target.USAGE, kafka.usageTopic()));
        return writes.map(write -> write.toRecord(requireNonNull(topics.get(write.target))));
    }

    private ProducerRecord<byte[], byte[]> toRecord(String topic) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, target == Target.STATE ? 0 : null, key, value);
        if (target == Target.EVENTS) {
            record.headers().add("content-type", EVENT_CONTENT_TYPE);
        }
        return record;
    }

    /** A compacted topic refuses a record without a key, and a refused commit holds up all later ones. */
    private static String keyOf(Rejection rejection) {
        return requireNonNullElse(
                rejection.key(), rejection.topic() + "/" + rejection.partition() + "/" + rejection.offset());
    }

    private static Write json(Target target, String key, Object value) {
        return new Write(target, key.getBytes(UTF_8), Json.write(value));
    }
}
