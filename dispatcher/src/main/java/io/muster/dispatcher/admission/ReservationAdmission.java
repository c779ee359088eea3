package io.muster.dispatcher.admission;

import static io.muster.api.InvalidInputException.check;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Resources;
import io.muster.api.pool.ReservationRequest;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.settings.PoolSettings;
import io.muster.settings.Settings;
import io.muster.settings.Shape;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the settings say about advance reservations and their jobs. Whether one can be kept is for the scheduler to say. */
public record ReservationAdmission(Settings settings) {
    private static final long FURTHEST_START = 366 * ReservedTimes.DAY;
    private static final long FURTHEST_END = 10 * FURTHEST_START;

    /** This allows for a slow request and for a client's clock. */
    private static final long LATEST_START = 60 * Micros.SECOND;

    /** Returns the reservation that a request with its id and queue asks for. */
    public ReservationRecord admit(ReservationRequest request, String user, long now) {
        String queue = request.queue();
        PoolSettings pool = settings.scheduler()
                .pool(request.pool() == null ? settings.defaultPoolOf(requireNonNull(queue)) : request.pool());
        if (queue != null) {
            checkQueue(queue, pool, request.mounts());
        }
        long from = request.from().dueAt(now);
        check(from >= now - LATEST_START, "from", "is in the past: " + Micros.toInstant(from));
        check(from <= now + FURTHEST_START, "from", "is past the limit of 366 days from now");
        ReservedTimes times = timesOf(request, now, settings.timeZone());
        check(
                times.until() == Micros.NEVER || times.until() <= now + FURTHEST_END,
                "until",
                "is past the limit of ten years from now; leave it out for no end");
        return new ReservationRecord(
                requireNonNull(request.id()),
                pool.name(),
                request.shape() == null && queue != null ? cheapestShapeOf(pool) : request.shape(),
                pool.imageOverride(request.image()),
                request.mounts().stream().distinct().toList(),
                requireNonNullElse(request.workers(), ReservationRecord.WHOLE_POOL),
                queue,
                times,
                user,
                now,
                Micros.NEVER,
                List.of());
    }

    /** Whether the request is the one that made this reservation. What it leaves out matches any value. */
    public boolean isRequestFor(ReservationRequest request, ReservationRecord existing) {
        PoolSettings pool = settings.pools().get(existing.pool());
        return (request.pool() == null || request.pool().equals(existing.pool()))
                && (Objects.equals(request.shape(), existing.shape())
                        || (request.shape() == null && !request.maintenance()))
                && Objects.equals(request.queue(), existing.queue())
                && Objects.equals(
                        pool == null ? request.image() : pool.imageOverride(request.image()), existing.image())
                && Set.copyOf(request.mounts()).equals(Set.copyOf(existing.mounts()))
                && requireNonNullElse(request.workers(), ReservationRecord.WHOLE_POOL) == existing.workers()
                && hasTimesOf(request, existing);
    }

    /** Returns the job with the reservation's pool, or refuses a job that could never start within it. */
    public JobSpec admit(JobSpec job, ReservationRecord reservation) {
        String name = reservation.describe();
        if (reservation.isMaintenance()) {
            throw unusable("no job runs in " + name);
        }
        if (!Objects.equals(job.queue(), reservation.queue())) {
            throw unusable(name + " is for queue " + reservation.queue() + ", but the job is in " + job.queue());
        }
        if (job.pool() != null && !job.pool().equals(reservation.pool())) {
            throw unusable(name + " is in pool " + reservation.pool() + ", not " + job.pool() + "; leave the pool out");
        }
        if (job.fewestTasks() > reservation.workers()) {
            throw unusable("the job needs " + Text.count(job.fewestTasks(), "worker") + ", but " + name + " has "
                    + reservation.workers());
        }
        PoolSettings pool = settings.scheduler().pool(reservation.pool());
        Optional<Shape> shape = pool.shapes().find(reservation.shape());
        if (shape.isPresent() && !shape.get().resources().covers(job.taskResources())) {
            throw unusable("each task needs " + job.taskResources().describe() + ", but the workers of " + name
                    + " have " + shape.get().resources().describe());
        }
        if (shape.isPresent() && !pool.shapesFor(job.taskResources()).contains(shape.get())) {
            throw unusable("the workers of " + name + " have GPUs, and the job gets those only if it asks for a GPU");
        }
        return job.toBuilder().pool(reservation.pool()).buildUnchecked();
    }

    public static InvalidInputException unusable(String why) {
        return new InvalidInputException(Refusal.INVALID_RESERVATION, why);
    }

    /** Says what the settings lack, without which the reservation means nothing. A lower limit only shrinks it. */
    public Optional<String> whatIsMissing(ReservationRecord reservation) {
        PoolSettings pool = settings.pools().get(reservation.pool());
        if (pool == null) {
            return Optional.of("pool " + reservation.pool());
        }
        if (pool.policy().isEarlyBinding()) {
            return Optional.of("policy backfill in pool " + pool.name());
        }
        if (reservation.shape() != null
                && pool.shapes().find(reservation.shape()).isEmpty()) {
            return Optional.of("shape " + reservation.shape() + " of pool " + pool.name());
        }
        String queue = reservation.queue();
        if (queue != null && !settings.queues().isEmpty() && !settings.queues().containsKey(queue)) {
            return Optional.of("queue " + queue);
        }
        return queue == null || settings.queue(queue).mayUse(pool.name())
                ? Optional.empty()
                : Optional.of("pool " + pool.name() + " among the pools of queue " + queue);
    }

    private void checkQueue(String queue, PoolSettings pool, List<String> mounts) {
        new Admission(settings).checkQueue(queue);
        if (!settings.queue(queue).mayUse(pool.name())) {
            throw new InvalidInputException(Refusal.FORBIDDEN, "queue " + queue + " may not use pool " + pool.name());
        }
        JobSpec likeItsJobs = JobSpec.builder(JobCommand.shell("true"))
                .queue(queue)
                .mounts(mounts)
                .buildUnchecked();
        pool.whyUnsupported(likeItsJobs).ifPresent(why -> {
            throw new InvalidInputException(Refusal.UNSUPPORTED, why);
        });
    }

    private static boolean hasTimesOf(ReservationRequest request, ReservationRecord existing) {
        return timesOf(request, existing.createdAt(), existing.times().zone()).equals(existing.times());
    }

    private static ReservedTimes timesOf(ReservationRequest request, long madeAt, @Nullable ZoneId zone) {
        return new ReservedTimes(
                request.from().dueAt(madeAt),
                Micros.of(request.duration()),
                request.every() == null ? 0 : Micros.of(request.every()),
                request.until() == null ? Micros.NEVER : request.until().dueAt(madeAt),
                zone);
    }

    /** This is the shape that a job gets if it asks for nothing. */
    private static @Nullable String cheapestShapeOf(PoolSettings pool) {
        return pool.shapes().fitting(Resources.NONE).stream()
                .findFirst()
                .map(Shape::name)
                .orElse(null);
    }
}
