package io.muster.dispatcher.stored;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.muster.api.Json;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.feature.FeatureLevel;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.state.Entry;
import io.muster.policies.ledger.Account;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Encodes entries as records of the state topic: a key such as {@code attempt/17/2}, and JSON with a format version.
 * The entry of the {@link FeatureLevel} has that level as its version, so an older release stops at it. An unknown
 * field is an error.
 */
public final class EntryFormat {
    public static final String DELIVERED = "delivered";
    public static final String PROGRESS = "progress";

    private static final String LEVEL = "level";
    private static final String RESERVATION = "reservation";

    private static final ObjectMapper JSON = Json.newMapper()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .setAnnotationIntrospector(
                    AnnotationIntrospector.pair(new RequiredFields(), new JacksonAnnotationIntrospector()))
            .registerModule(new SimpleModule().addDeserializer(String.class, new StringDeduplicator()));
    private static final Map<String, Class<? extends StoredEntry>> KINDS = Map.ofEntries(
            Map.entry("job", StoredEntry.Job.class),
            Map.entry("attempt", StoredEntry.Attempt.class),
            Map.entry("end", StoredEntry.JobEnd.class),
            Map.entry("amended", StoredEntry.JobAmended.class),
            Map.entry("array", StoredEntry.ArrayTotals.class),
            Map.entry("elements", StoredEntry.ArrayPage.class),
            Map.entry("worker", StoredEntry.Worker.class),
            Map.entry(StoredReputation.KIND, StoredEntry.Machine.class),
            Map.entry("cost", StoredEntry.Cost.class),
            Map.entry("position", StoredEntry.Position.class),
            Map.entry(DELIVERED, StoredEntry.Delivered.class),
            Map.entry(LEVEL, StoredEntry.Level.class),
            Map.entry("pool", StoredEntry.Pool.class),
            Map.entry(RESERVATION, StoredEntry.Reservation.class),
            Map.entry("budget", StoredEntry.Budget.class),
            Map.entry(StoredFile.PART, StoredFile.Part.class),
            Map.entry(StoredFile.FOLDER, StoredFile.Folder.class),
            Map.entry(StoredFile.SAVED, StoredFile.Saved.class),
            Map.entry(PROGRESS, StoredEntry.Progress.class));

    private record Envelope(int version, StoredEntry data) {}

    private EntryFormat() {}

    /** Gives {@code out} each key once, with its last value or with null to delete it, in the order that compaction would leave. */
    public static void write(List<Entry> entries, BiConsumer<String, byte @Nullable []> out) {
        Map<String, Optional<Entry>> latest = new LinkedHashMap<>();
        BiConsumer<String, Optional<Entry>> put = (key, entry) -> {
            latest.remove(key);
            latest.put(key, entry);
        };
        for (Entry entry : entries) {
            if (entry instanceof Entry.JobForgotten job) {
                put.accept("job/" + job.arrival(), Optional.empty());
                IntStream.rangeClosed(1, job.attempts())
                        .forEach(number -> put.accept("attempt/" + job.arrival() + "/" + number, Optional.empty()));
                put.accept("end/" + job.arrival(), Optional.empty());
                if (job.wasAmended()) {
                    put.accept("amended/" + job.arrival(), Optional.empty());
                }
            } else if (entry instanceof Entry.ArrayForgotten array) {
                put.accept("array/" + array.arrival(), Optional.empty());
                array.pages().forEach(page -> put.accept("elements/" + array.arrival() + "/" + page, Optional.empty()));
            } else if (entry instanceof Entry.CostsForgotten costs) {
                costs.accounts()
                        .forEach(account -> put.accept("cost/" + bucketKey(costs.hour(), account), Optional.empty()));
            } else if (entry instanceof Entry.WorkerForgotten worker) {
                put.accept("worker/" + worker.id(), Optional.empty());
            } else if (entry instanceof Entry.MachineForgotten machine) {
                put.accept(StoredReputation.keyOf(machine.pool(), machine.name()), Optional.empty());
            } else if (entry instanceof Entry.ReservationForgotten reservation) {
                put.accept(RESERVATION + "/" + reservation.id(), Optional.empty());
            } else if (entry instanceof Entry.FileForgotten file) {
                put.accept(StoredFile.keyOf(file.key()), Optional.empty());
            } else {
                put.accept(keyOf(entry), Optional.of(entry));
            }
        }
        latest.forEach(
                (key, entry) -> out.accept(key, entry.map(EntryFormat::valueOf).orElse(null)));
    }

    /** Throws a {@link FatalException} that says why, if the record cannot be read. */
    public static Optional<Entry> read(String key, byte @Nullable [] value) {
        String kind = key.split("/", -1)[0];
        try {
            return value == null ? deletion(kind, key) : Optional.of(entry(kind, key, value));
        } catch (UnrecognizedPropertyException e) {
            throw new FatalException(
                    unreadableMessage(key, "it has the unknown field " + Text.quote(e.getPropertyName())));
        } catch (IOException e) {
            // The parser's own message would quote the record, which may hold values of env.
            throw new FatalException(unreadableMessage(key, "it is not a whole record of any known kind"));
        }
    }

    public static String unreadableMessage(String key, String why) {
        return "the state topic holds a record " + Text.quote(key) + " that Muster did not write or that is damaged: "
                + why;
    }

    public static String keyOf(ConsumerRecord<byte[], byte[]> record) {
        return record.key() == null ? "" : new String(record.key(), UTF_8);
    }

    /** The key of a ledger bucket, here and in the usage topic. It holds a digest of the account, as labels may be long. */
    public static String bucketKey(long hour, Account account) {
        return Micros.toInstant(hour) + "/" + UUID.nameUUIDFromBytes(Json.write(StoredAccount.of(account)));
    }

    public static boolean isNewer(String key, byte[] value) {
        try (JsonParser envelope = JSON.createParser(value)) {
            return versionOf(envelope) > newestVersionOf(key);
        } catch (IOException notJson) {
            return false;
        }
    }

    private static byte[] valueOf(Entry entry) {
        try {
            return JSON.writeValueAsBytes(new Envelope(versionFor(entry), StoredEntry.of(entry)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static int versionFor(Entry entry) {
        return entry instanceof Entry.Level level ? level.level() : FeatureLevel.FIRST;
    }

    private static int newestVersionOf(String key) {
        return key.equals(LEVEL) ? FeatureLevel.SUPPORTED : FeatureLevel.FIRST;
    }

    /** A tombstone for a key that Muster never writes is ignored. */
    private static Optional<Entry> deletion(String kind, String key) {
        try {
            return switch (kind) {
                case "job" -> Optional.of(new Entry.JobForgotten(Long.parseLong(key.substring("job/".length())), 0));
                case "worker" -> Optional.of(new Entry.WorkerForgotten(key.substring("worker/".length())));
                case StoredReputation.KIND -> Optional.of(StoredReputation.deletionOf(key));
                case RESERVATION ->
                    Optional.of(new Entry.ReservationForgotten(key.substring(RESERVATION.length() + 1)));
                case "cost" ->
                    Optional.of(new Entry.CostsForgotten(Micros.of(Instant.parse(key.split("/", -1)[1])), List.of()));
                case StoredFile.PART, StoredFile.FOLDER, StoredFile.SAVED ->
                    Optional.of(new Entry.FileForgotten(StoredFile.parseKey(key)));
                default -> Optional.empty();
            };
        } catch (DateTimeException | IllegalArgumentException | IndexOutOfBoundsException e) {
            return Optional.empty();
        }
    }

    private static Entry entry(String kind, String key, byte[] value) throws IOException {
        try (JsonParser envelope = JSON.createParser(value)) {
            int version = versionOf(envelope);
            if (version > newestVersionOf(key)) {
                throw new FatalException("the stored record " + Text.quote(key) + " has format version " + version
                        + ", but this release reads up to " + newestVersionOf(key)
                        + "; run the newer release that wrote it");
            }
            if (version < 1
                    || !KINDS.containsKey(kind)
                    || !"data".equals(envelope.nextFieldName())
                    || envelope.nextToken() != JsonToken.START_OBJECT) {
                throw new IOException("it is of no known kind");
            }
            return toEntry(JSON.readValue(envelope, KINDS.get(kind)));
        }
    }

    private static Entry toEntry(StoredEntry stored) throws IOException {
        try {
            return stored.toEntry();
        } catch (RuntimeException e) {
            throw new IOException("it has an invalid value", e);
        }
    }

    /** The version is written first, so that the rest can be read straight into its class. */
    private static int versionOf(JsonParser envelope) throws IOException {
        envelope.nextToken();
        return "version".equals(envelope.nextFieldName()) ? envelope.nextIntValue(0) : 0;
    }

    private static String keyOf(Entry entry) {
        if (entry instanceof Entry.Job job) {
            return "job/" + job.submission().arrival();
        } else if (entry instanceof Entry.Attempt attempt) {
            return "attempt/" + attempt.arrival() + "/" + attempt.attempt().number();
        } else if (entry instanceof Entry.JobEnd end) {
            return "end/" + end.arrival();
        } else if (entry instanceof Entry.JobAmended amended) {
            return "amended/" + amended.arrival();
        } else if (entry instanceof Entry.ArrayTotals array) {
            return "array/" + array.arrival();
        } else if (entry instanceof Entry.ArrayPage page) {
            return "elements/" + page.arrival() + "/" + page.number();
        } else if (entry instanceof Entry.Worker worker) {
            return "worker/" + worker.worker().id();
        } else if (entry instanceof Entry.Machine machine) {
            return StoredReputation.keyOf(
                    machine.reputation().pool(), machine.reputation().machine());
        } else if (entry instanceof Entry.Cost cost) {
            return "cost/" + bucketKey(cost.bucket().hour(), cost.bucket().account());
        } else if (entry instanceof Entry.Position position) {
            return "position/" + position.topicId() + "/" + position.partition();
        } else if (entry instanceof Entry.Budget budget) {
            return "budget/" + budget.queue();
        } else if (entry instanceof Entry.Reservation reserved) {
            return RESERVATION + "/" + reserved.reservation().id();
        } else if (entry instanceof Entry.Pool pool) {
            return "pool/" + pool.name();
        } else if (entry instanceof Entry.File file) {
            return StoredFile.keyOf(file.record().key());
        } else if (entry instanceof Entry.Delivered) {
            return DELIVERED;
        } else if (entry instanceof Entry.Level) {
            return LEVEL;
        } else if (entry instanceof Entry.Progress) {
            return PROGRESS;
        }
        throw new IllegalArgumentException("no key for " + entry.getClass());
    }
}
