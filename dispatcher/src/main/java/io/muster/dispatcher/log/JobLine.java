package io.muster.dispatcher.log;

import io.muster.api.Json;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.job.Resources;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.status.Change;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The log line for a job's start or end. It copies a few values, so that a queued line does not keep a large job in
 * memory. The command and the environment are left out, since they may hold secrets.
 *
 * @param tasks the width of the latest attempt, or the width asked for if there is none
 * @param maxTasks set only for an elastic job
 * @param attempt 0 if the job never started
 * @param micros the wait before a start, or the run time before an end
 */
record JobLine(
        String event,
        String id,
        @Nullable String name,
        String user,
        String queue,
        String pool,
        @Nullable String shape,
        int tasks,
        @Nullable Integer maxTasks,
        @Nullable Resources resources,
        int attempt,
        long micros,
        @Nullable Outcome outcome) {
    private static final int MAX_VALUE_LENGTH = 500;

    /** The result is empty for a change that is neither a start nor an end. */
    static Optional<JobLine> of(Change change) {
        if (!(change instanceof Change.OfJob ofJob)) {
            return Optional.empty();
        }
        JobRecord job = ofJob.job();
        return switch (ofJob.step()) {
            case STARTED -> Optional.of(of("started", job, job.lastAttempt().startedAt() - waitingSince(job), null));
            case RETRYING -> {
                AttemptRecord attempt = job.lastAttempt();
                yield Optional.of(of("retrying", job, attempt.endedAt() - attempt.startedAt(), attempt.outcome()));
            }
            case ENDED ->
                Optional.of(of(job.state().name().toLowerCase(Locale.ROOT), job, job.runTime(), job.outcome()));
            case QUEUED, UPDATED, AMENDED, COPY_STARTED, COPY_ENDED -> Optional.empty();
        };
    }

    private static JobLine of(String event, JobRecord job, long micros, @Nullable Outcome outcome) {
        AttemptRecord last = job.attempts().isEmpty() ? null : job.lastAttempt();
        return new JobLine(
                event,
                job.id(),
                job.spec().name(),
                job.submission().user(),
                job.submission().queue(),
                last == null ? job.pool() : last.pool(),
                last == null ? null : last.shape(),
                last == null ? job.spec().tasks() : last.placements().size(),
                job.spec().minTasks() == null ? null : job.spec().tasks(),
                job.spec().resources(),
                last == null ? 0 : last.number(),
                micros,
                outcome);
    }

    private static long waitingSince(JobRecord started) {
        int earlier = started.attempts().size() - 1;
        return earlier == started.submission().earlierAttempts()
                ? started.submission().waitsFrom()
                : started.attempts().get(earlier - 1).endedAt();
    }

    /** The fields by name, in the order in which they are written. */
    Map<String, String> fields() {
        Map<String, String> fields = new LinkedHashMap<>();
        put(fields, "event", event);
        put(fields, "id", id);
        put(fields, "name", name);
        put(fields, "user", user);
        put(fields, "queue", queue);
        put(fields, "pool", pool);
        put(fields, "shape", shape);
        put(fields, "tasks", tasks);
        put(fields, "maxTasks", maxTasks);
        if (resources != null) {
            Json.toMap(resources).forEach((resource, amount) -> put(fields, resource.toString(), amount));
        }
        put(fields, "attempt", attempt);
        put(fields, outcome == null ? "waitSeconds" : "runSeconds", Text.number(Micros.toSeconds(micros)));
        if (outcome != null) {
            put(fields, "reason", outcome.reason());
            put(fields, "exitCode", outcome.exitCode());
            put(fields, "failedRank", outcome.failedRank());
            put(fields, "message", outcome.message());
        }
        return fields;
    }

    private static void put(Map<String, String> fields, String name, @Nullable Object value) {
        if (value != null) {
            fields.put(name, Text.shorten(value.toString(), MAX_VALUE_LENGTH));
        }
    }
}
