package io.muster.api.job;

import static io.muster.api.InvalidInputException.check;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses jobs by what they have in common. A job must meet every condition that is given, and texts must be equal.
 *
 * <p>An empty text is refused, because it is mostly a shell variable that was never set.
 *
 * @param state the job may be in any of these
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record JobSelection(
        @Nullable String name,
        Map<String, String> labels,
        @Nullable String queue,
        @Nullable String user,
        @Nullable String pool,
        List<JobState> state) {
    private static final List<String> FIELDS = List.of("name", "labels", "queue", "user", "pool", "state");
    private static final String EMPTY = "is empty; give it a value or leave it out";

    public JobSelection {
        check(!"".equals(name), "name", EMPTY);
        check(!"".equals(queue), "queue", EMPTY);
        check(!"".equals(user), "user", EMPTY);
        check(!"".equals(pool), "pool", EMPTY);
        labels = labels == null ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(labels));
        state = state == null ? List.of() : state.stream().distinct().sorted().toList();
    }

    /** Reads the selection of a request that changes jobs, which must have a condition. */
    static JobSelection read(Fields fields) {
        fields.allowOnly(FIELDS);
        Map<String, String> labels = fields.textMap("labels");
        List<JobState> states = fields.oneOrMore("state").stream()
                .flatMap(list -> parseStates(list).stream())
                .toList();
        if (fields.has("labels") && labels.isEmpty()) {
            throw fields.error("labels", EMPTY);
        }
        if (fields.has("state") && states.isEmpty()) {
            throw fields.error("state", EMPTY);
        }
        JobSelection selection = fields.build(() -> new JobSelection(
                fields.text("name").orElse(null),
                labels,
                fields.text("queue").orElse(null),
                fields.text("user").orElse(null),
                fields.text("pool").orElse(null),
                states));
        check(selection.hasCondition(), "select", "is empty; it needs one of " + String.join(", ", FIELDS));
        return selection;
    }

    /** Reads states with commas between them. */
    public static List<JobState> parseStates(String list) {
        if (list.equalsIgnoreCase("held")) {
            throw new InvalidInputException("'held' is not a state; a held job is QUEUED, with the reason HELD");
        }
        return Stream.of(list.split(",", -1))
                .map(name -> Scalars.choice(name, JobState.class))
                .toList();
    }

    /** Reads labels that are each written as {@code KEY=VALUE}. */
    public static Map<String, String> parseLabels(List<String> pairs) {
        Map<String, String> labels = new TreeMap<>();
        for (String pair : pairs) {
            int equals = pair.indexOf('=');
            if (equals < 1) {
                throw new InvalidInputException("the label " + Text.quote(pair) + " must be written as KEY=VALUE");
            }
            String key = pair.substring(0, equals);
            String value = pair.substring(equals + 1);
            if (!labels.computeIfAbsent(key, absent -> value).equals(value)) {
                throw new InvalidInputException(
                        "the label " + Text.quote(key) + " is given two values, and no job has both");
            }
        }
        return labels;
    }

    public boolean hasCondition() {
        return !conditions().isEmpty();
    }

    public boolean matchesNameAndLabels(JobSpec job) {
        return (name == null || name.equals(job.name()))
                && job.labels().entrySet().containsAll(labels.entrySet());
    }

    /** The conditions as a message gives them, such as {@code name 'train' and state QUEUED}. */
    public String describe() {
        return String.join(" and ", conditions());
    }

    private List<String> conditions() {
        List<String> conditions = new ArrayList<>();
        Optional.ofNullable(name).ifPresent(text -> conditions.add("name " + Text.quote(text)));
        labels.forEach((key, value) -> conditions.add("label " + Text.quote(key + "=" + value)));
        Optional.ofNullable(queue).ifPresent(text -> conditions.add("queue " + Text.quote(text)));
        Optional.ofNullable(user).ifPresent(text -> conditions.add("user " + Text.quote(text)));
        Optional.ofNullable(pool).ifPresent(text -> conditions.add("pool " + Text.quote(text)));
        if (!state.isEmpty()) {
            conditions.add("state " + state.stream().map(JobState::name).collect(joining(" or ")));
        }
        return conditions;
    }
}
