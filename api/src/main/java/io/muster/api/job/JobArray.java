package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The elements of an array: either indexes, as in {@code 0-199%4}, or a list of parameter sets, which are numbered from 0.
 *
 * @param parameters for each element, the variables that it gets; empty if the elements differ only in their index
 * @param limit the most elements that may run at once
 */
public record JobArray(
        ArrayIndexes indexes,
        List<Map<String, String>> parameters,
        @Nullable Integer limit) {
    public static final int MAX_SIZE = 4_000_000;

    public JobArray {
        parameters = parameters.stream()
                .map(set -> Collections.unmodifiableMap(new TreeMap<>(set)))
                .toList();
    }

    /** Reads indexes, which may be followed by {@code %} and a limit. */
    public static JobArray parse(String text) {
        String[] parts = text.split("%", 2);
        ArrayIndexes indexes = ArrayIndexes.parse(parts[0]);
        if (parts.length == 1) {
            return new JobArray(indexes, List.of(), null);
        }
        if (!parts[1].strip().matches("\\d{1,9}")) {
            throw new InvalidInputException(
                    Text.quote("%" + parts[1]) + " is not a limit; write the most elements to run at once, like %4");
        }
        return new JobArray(indexes, List.of(), Integer.valueOf(parts[1].strip()));
    }

    public static JobArray ofParameters(List<Map<String, String>> sets) {
        return new JobArray(ArrayIndexes.upTo(sets.size()), sets, null);
    }

    public JobArray withLimit(@Nullable Integer atOnce) {
        return Objects.equals(limit, atOnce) ? this : new JobArray(indexes, parameters, atOnce);
    }

    public int size() {
        return indexes.size();
    }

    /** The variables of the element at this {@linkplain ArrayIndexes position}. */
    public Map<String, String> parametersAt(int position) {
        return parameters.isEmpty() ? Map.of() : parameters.get(position);
    }

    /** The indexes and the limit, in the form that {@link #parse} reads. */
    @Override
    public String toString() {
        return indexes + (limit == null ? "" : "%" + limit);
    }

    /** Parameters become variables, so their values are kept from the same readers as those of {@code env}. */
    JobArray withoutValues() {
        List<Map<String, String>> names = parameters.stream()
                .map(set -> {
                    Map<String, String> blank = new TreeMap<>(set);
                    blank.replaceAll((name, value) -> "");
                    return blank;
                })
                .toList();
        return new JobArray(indexes, names, limit);
    }

    @JsonValue
    Object toJson() {
        if (parameters.isEmpty()) {
            return toString();
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("parameters", parameters);
        fields.compute("limit", (name, absent) -> limit);
        return fields;
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static JobArray fromJson(JsonNode json) {
        if (!json.isObject()) {
            return parse(json.asText());
        }
        List<Map<String, String>> sets = json.path("parameters")
                .valueStream()
                .map(set -> {
                    Map<String, String> variables = new TreeMap<>();
                    set.forEachEntry((name, value) -> variables.put(name, value.asText()));
                    return variables;
                })
                .toList();
        return ofParameters(sets)
                .withLimit(json.hasNonNull("limit") ? json.path("limit").asInt() : null);
    }
}
