package io.muster.simulator.trace;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.document.Documents;
import io.muster.api.job.JobReader;
import io.muster.api.job.JobSpec;
import io.muster.simulator.workload.WorkloadJob;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Reads the output of {@code muster jobs --json}, or an array or JSON Lines of such jobs. It parses one job at a time.
 */
final class JobHistoryReader {
    private static final Set<String> SCHEDULING_FIELDS = Set.of(
            "id",
            "name",
            "queue",
            "timeLimit",
            "maxAttempts",
            "estimate",
            "priority",
            "preemptible",
            "checkpoint",
            "gracePeriod",
            "deadline",
            "after",
            "afterAny",
            "minTasks",
            "mounts");

    private final Trace.Builder trace = new Trace.Builder();
    private final RecordedArrays arrays = new RecordedArrays();
    private final List<Runnable> rows = new ArrayList<>();
    private final JsonParser parser;
    private final boolean readsResources;

    private JobHistoryReader(JsonParser parser, boolean readsResources) {
        this.readsResources = readsResources;
        this.parser = parser;
    }

    static Trace read(Reader text, boolean readsResources) throws IOException {
        try (JsonParser parser = Json.newMapper().createParser(text)) {
            JobHistoryReader reader = new JobHistoryReader(parser, readsResources);
            while (parser.nextToken() != null) {
                reader.readValue();
            }
            // Only now is it known which elements the history has of each array.
            reader.arrays.link(reader.trace);
            reader.rows.forEach(Runnable::run);
            return reader.trace.oldestFirst().build("Muster's job history" + reader.arrays.note());
        } catch (JsonProcessingException e) {
            throw new InvalidInputException(
                            Refusal.MALFORMED, "not valid JSON: " + Text.shorten(e.getOriginalMessage(), 100))
                    .at(
                            e.getLocation() == null
                                    ? "input"
                                    : "line " + e.getLocation().getLineNr());
        }
    }

    private void readValue() throws IOException {
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                readValue();
            }
            return;
        }
        String location = "line " + parser.currentTokenLocation().getLineNr();
        ObjectNode job = JsonNodeFactory.instance.objectNode();
        boolean isPage = false;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("items")) {
                isPage = true;
                readValue();
            } else {
                job.set(name, parser.readValueAsTree());
            }
        }
        try {
            if (!isPage) {
                add(job);
            }
        } catch (InvalidInputException e) {
            throw e.at(
                    job.has("id")
                            ? location + ": job " + Text.quote(job.path("id").asText())
                            : location);
        }
    }

    private void add(JsonNode job) {
        long submitted = time(job, "submittedAt");
        // The attempts from before a user's retry are left out.
        long waitingFrom = job.hasNonNull("waitingFrom") ? time(job, "waitingFrom") : Long.MIN_VALUE;
        List<JsonNode> attempts = job.path("attempts")
                .valueStream()
                .filter(attempt -> waitingFrom == Long.MIN_VALUE || time(attempt, "startedAt") >= waitingFrom)
                .toList();
        if (job.hasNonNull("array")) {
            RecordedArrays.Array array = arrays.addArray(job, workloadJob(job, submitted, 0));
            rows.add(() -> array.addTo(trace));
        } else if (!job.hasNonNull("endedAt")) {
            trace.skip(SkipReason.NOT_FINISHED);
        } else if (attempts.isEmpty()) {
            trace.skip(SkipReason.NEVER_STARTED);
        } else {
            long runTime = withoutRepeatedWork(attempts).stream()
                    .mapToLong(attempt -> runTimeAtFullWidth(attempt, job.path("spec")))
                    .sum();
            WorkloadJob ran = workloadJob(job, submitted, runTime);
            if (job.hasNonNull("element")) {
                RecordedArrays.Element element = arrays.addElement(job, ran);
                rows.add(() -> element.addUnlessLinked(trace));
            } else {
                rows.add(() -> trace.add(ran));
            }
        }
    }

    /** A copy does the same work as its original, so only one of them counts: the winner, or else the first. */
    private static List<JsonNode> withoutRepeatedWork(List<JsonNode> attempts) {
        List<JsonNode> counted = new ArrayList<>();
        for (JsonNode attempt : attempts) {
            if (counted.isEmpty() || !attempt.hasNonNull("copy")) {
                counted.add(attempt);
            } else if (attempt.path("won").asBoolean()) {
                counted.set(counted.size() - 1, attempt);
            }
        }
        return counted;
    }

    private WorkloadJob workloadJob(JsonNode job, long submitted, long runTime) {
        return new WorkloadJob(
                job.path("id").asText(),
                submitted,
                runTime,
                job.path("spec").path("tasks").asInt(),
                schedulingSpecOf(job));
    }

    /** A narrow attempt of an elastic job did only its part of the work that all the job's tasks would have done. */
    private static long runTimeAtFullWidth(JsonNode attempt, JsonNode spec) {
        long ran = time(attempt, "endedAt") - time(attempt, "startedAt");
        int tasks = spec.path("tasks").asInt();
        int width = attempt.path("tasks").asInt(tasks);
        return width >= tasks ? ran : Math.round((double) ran * width / tasks);
    }

    /** Keeps only the fields that affect scheduling, because the others may have been removed from the file. */
    private JobSpec schedulingSpecOf(JsonNode job) {
        ObjectNode kept = JsonNodeFactory.instance.objectNode().put("command", "simulated");
        job.path("spec").properties().stream()
                .filter(field -> SCHEDULING_FIELDS.contains(field.getKey())
                        || (readsResources && field.getKey().equals("resources")))
                .forEach(field -> kept.set(field.getKey(), field.getValue()));
        if (job.hasNonNull("waitingFrom")) {
            // No user takes part in a replay, so a start time stands in for a hold or a retry too.
            kept.set("startAfter", job.get("waitingFrom"));
            if (job.hasNonNull("dueAt")) {
                kept.set("deadline", job.get("dueAt"));
            }
        }
        if (kept.has("minTasks")) {
            // The rules compare the two.
            kept.set("tasks", job.path("spec").get("tasks"));
        }
        return JobReader.read(Documents.read(Json.write(kept)).get(0));
    }

    private static long time(JsonNode parent, String name) {
        InvalidInputException.check(
                parent.hasNonNull(name), name, "is missing; a JSON trace is what 'muster jobs --json' prints");
        try {
            return new TimeParser(new NumberParser(null), new DateParser(null), false)
                    .parseInstant(parent.path(name).asText(), null);
        } catch (InvalidInputException e) {
            throw e.at(name);
        }
    }
}
