package io.muster.api;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads and writes the JSON of Muster's HTTP responses, events and stored records. Reading ignores unknown fields. */
public final class Json {
    /** A prime, because the hash codes of round times share their low bits. */
    private static final int CACHE_SLOTS = 61;

    private static final DateTimeFormatter INSTANT =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    /**
     * Whatever was written must be readable, so the parser does not limit the length of names and strings. Users' input
     * is limited where it arrives.
     */
    private static final JsonFactory UNLIMITED = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .build();

    private static final ObjectMapper MAPPER = JsonMapper.builder(UNLIMITED)
            .addModule(textModule(Instant.class, cached(INSTANT::format), Instant::parse))
            .addModule(textModule(Duration.class, cached(Durations::format), cached(Durations::parse)))
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    private Json() {}

    public static byte[] write(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static <T> T read(byte[] json, Class<T> type) {
        try {
            return MAPPER.readValue(json, type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Works out how to read the type, which its first reading would otherwise have to do. */
    public static void prepareToRead(Class<?> type) {
        MAPPER.readerFor(type);
    }

    /** Like {@link #prepareToRead}, for writing. */
    public static void prepareToWrite(Class<?> type) {
        MAPPER.writerFor(type);
    }

    /** Returns the value's JSON fields in order. Numbers keep their types. */
    public static Map<?, ?> toMap(Object value) {
        return MAPPER.convertValue(value, Map.class);
    }

    /** Returns a copy of Muster's mapper, which the caller may configure further. */
    public static ObjectMapper newMapper() {
        return MAPPER.copy();
    }

    /** The jobs of a batch share a few times and durations, which are slow to format and to parse. */
    private static <A, B> Function<A, B> cached(Function<A, B> function) {
        AtomicReferenceArray<Map.@Nullable Entry<A, B>> recent = new AtomicReferenceArray<>(CACHE_SLOTS);
        return argument -> {
            int slot = Math.floorMod(argument.hashCode(), CACHE_SLOTS);
            Map.Entry<A, B> known = recent.get(slot);
            if (known == null || !known.getKey().equals(argument)) {
                known = Map.entry(argument, function.apply(argument));
                recent.set(slot, known);
            }
            return known.getValue();
        };
    }

    private static <T> SimpleModule textModule(Class<T> type, Function<T, String> format, Function<String, T> parse) {
        return new SimpleModule(type.getName())
                .addSerializer(type, new JsonSerializer<T>() {
                    @Override
                    public void serialize(T value, JsonGenerator out, SerializerProvider unused) throws IOException {
                        out.writeString(format.apply(value));
                    }
                })
                .addDeserializer(type, new JsonDeserializer<T>() {
                    @Override
                    public T deserialize(JsonParser in, DeserializationContext unused) throws IOException {
                        return parse.apply(in.getText());
                    }
                });
    }
}
