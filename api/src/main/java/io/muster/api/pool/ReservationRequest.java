package io.muster.api.pool;

import static io.muster.api.InvalidInputException.check;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.muster.api.Durations;
import io.muster.api.Names;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobReader;
import io.muster.api.job.JobSpec;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for workers at a stated time, or for a maintenance window. The service fills in what is null.
 *
 * @param workers null for the whole pool, which only a maintenance window may ask for
 * @param from a time, or a duration from when the service first gets the request
 * @param every null unless it repeats
 * @param until no window begins at or after this
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ReservationRequest(
        @Nullable String id,
        @Nullable String pool,
        @Nullable String queue,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean maintenance,
        @Nullable String shape,
        @Nullable String image,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> mounts,
        @Nullable Integer workers,
        Deadline from,
        @JsonProperty("for") Duration duration,
        @Nullable Duration every,
        @Nullable Deadline until) {
    private static final List<String> FIELDS = List.of(
            "id",
            "pool",
            "queue",
            "maintenance",
            "shape",
            "image",
            "mounts",
            "workers",
            "from",
            "for",
            "every",
            "until");

    /** Reads a request's body or the command's flags, and checks all that needs neither the settings nor a clock. */
    public static ReservationRequest read(Fields fields) {
        fields.allowOnly(FIELDS);
        ReservationRequest request = new ReservationRequest(
                fields.text("id").orElse(null),
                fields.text("pool").orElse(null),
                fields.text("queue").orElse(null),
                fields.get("maintenance", Scalars::flag).orElse(false),
                fields.text("shape").orElse(null),
                fields.text("image").orElse(null),
                fields.oneOrMore("mounts"),
                fields.get("workers", Scalars::integer).orElse(null),
                fields.get("from", JobReader::parseUnambiguousTime)
                        .orElseThrow(() -> fields.error("from", "is required")),
                fields.get("for", Durations::parse).orElseThrow(() -> fields.error("for", "is required")),
                fields.get("every", Durations::parse).orElse(null),
                fields.get("until", JobReader::parseUnambiguousTime).orElse(null));
        return fields.build(request::checked);
    }

    /** Fills in the id and the queue where they are missing. A maintenance window gets no queue. */
    public ReservationRequest withDefaults(String defaultQueue) {
        return new ReservationRequest(
                id == null ? Names.newReservationId() : id,
                pool,
                queue == null && !maintenance ? defaultQueue : queue,
                maintenance,
                shape,
                image,
                mounts,
                workers,
                from,
                duration,
                every,
                until);
    }

    public ReservationRequest withMounts(List<String> volumes) {
        return new ReservationRequest(
                        id, pool, queue, maintenance, shape, image, volumes, workers, from, duration, every, until)
                .checked();
    }

    private ReservationRequest checked() {
        Names.check("id", id);
        Names.check("pool", pool);
        Names.check("queue", queue);
        Names.check("shape", shape);
        check(!maintenance || queue == null, "queue", "cannot go with maintenance, in which no queue's jobs run");
        check(!maintenance || pool != null, "pool", "is required for maintenance");
        check(maintenance || workers != null, "workers", "is required, except for maintenance");
        check(workers == null || workers >= 1, "workers", "must be at least 1");
        check(
                !maintenance || (image == null && mounts.isEmpty()),
                image == null ? "mounts" : "image",
                "cannot go with maintenance, for which no worker is leased");
        check(every == null || !every.isZero(), "every", "must be above 0; leave it out for one window");
        // These two fields describe workers as they do in a job, so a job's rules apply.
        JobSpec.builder(JobCommand.shell("true")).image(image).mounts(mounts).build();
        check(until == null || every != null, "until", "is only for a reservation that repeats");
        return this;
    }
}
