package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Charge;
import io.muster.policies.status.Change;
import io.muster.policies.status.Decisions;
import io.muster.policies.status.PoolStatus;
import io.muster.policies.status.ReservationStatus;
import io.muster.settings.PoolSettings;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.Shape;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes random advance reservations, and checks that each is kept and that its unused time is charged exactly once. */
final class ReservationInvariants {
    final Map<String, ReservationRecord> live = new LinkedHashMap<>();

    private final SplittableRandom random;
    private final SchedulerSettings settings;
    private final Invariants state;
    private final boolean isOn;
    private List<ReservationStatus> statuses = List.of();
    private int made;
    private long expectedUnused;
    private long chargedUnused;

    /** It has random numbers of its own, so that half of the seeds go on without reservations. */
    ReservationInvariants(long seed, SchedulerSettings settings, Invariants state) {
        this.random = new SplittableRandom(~seed);
        this.settings = settings;
        this.state = state;
        this.isOn = seed % 2 == 0;
    }

    void applyRandomEvent(Scheduler scheduler, long now) {
        int choice = isOn ? random.nextInt(60) : -1;
        if (choice == 0 && made > 0) {
            scheduler.reservations().cancel("r" + (made - 1));
        } else if (choice > 0 && choice < 10) {
            ReservationRecord wanted = randomReservation(now);
            if (scheduler.reservations().refusal(wanted).isEmpty()) {
                scheduler.reservations().add(wanted);
                made++;
            }
        }
    }

    /** Gives some jobs a time limit, and makes some name a reservation of their queue and pool. */
    JobSpec vary(JobSpec job) {
        if (!isOn) {
            return job;
        }
        String named = live.values().stream()
                .filter(each -> each.pool().equals(job.pool()) && job.queue().equals(each.queue()))
                .filter(each -> random.nextBoolean())
                .map(ReservationRecord::id)
                .findFirst()
                .orElse(null);
        return job.toBuilder()
                .reservation(named)
                .timeLimit(random.nextInt(3) == 0 ? Duration.ofSeconds(random.nextInt(60, 3600)) : null)
                .buildUnchecked();
    }

    void elapse(long from, long micros) {
        for (ReservationStatus status : statuses) {
            if (status.phase() == ReservationStatus.Phase.ACTIVE
                    && !status.reservation().isMaintenance()) {
                long inWindow = Math.max(0, Math.min(micros, status.window().to() - from));
                expectedUnused += (status.ready() - status.inUse()) * inWindow;
            }
        }
    }

    /** The other invariants must have followed the decision already. */
    void follow(Scheduler scheduler, Decisions decisions, long now) {
        for (Change change : decisions.changes()) {
            if (change instanceof Change.OfReservation ofReservation) {
                follow(ofReservation);
            }
        }
        for (Change change : decisions.changes()) {
            if (change instanceof Change.OfJob ofJob && ofJob.step() == Change.JobStep.STARTED) {
                aJobStartsOnlyWhereItMay(ofJob.job(), now);
            }
        }
        statuses = scheduler.reservations().statuses();
        assertThat(statuses).extracting(ReservationStatus::reservation).containsExactlyElementsOf(live.values());
        for (ReservationStatus status : statuses) {
            if (status.window().contains(now)) {
                assertThat(decisions.wakeAt())
                        .isLessThanOrEqualTo(status.window().to());
                othersLeaveItsWorkers(status, now);
                itsWorkersAreThereOrOnTheirWay(
                        status, scheduler.poolStatus(status.reservation().pool()), now);
            } else {
                assertThat(decisions.wakeAt())
                        .isLessThanOrEqualTo(status.window().from());
            }
        }
        settings.pools().keySet().forEach(this::onlyIdleWorkersCountAsUnused);
    }

    void unusedTimeWasChargedExactlyOnce(Scheduler scheduler, long now) {
        List.copyOf(live.keySet()).forEach(scheduler.reservations()::cancel);
        Decisions decisions = scheduler.decide();
        state.follow(decisions);
        follow(scheduler, decisions, now);
        assertThat(chargedUnused).as("unused reserved time").isEqualTo(expectedUnused);
    }

    private ReservationRecord randomReservation(long now) {
        PoolSettings pool = settings.pool(random.nextBoolean() ? "one" : "two");
        List<Shape> shapes = pool.shapes().listed();
        String queue = random.nextInt(4) == 0
                ? null
                : List.of("default", "heavy", "capped").get(random.nextInt(3));
        String shape = shapes.isEmpty() || (queue == null && random.nextBoolean())
                ? null
                : shapes.get(random.nextInt(shapes.size())).name();
        long start = now + random.nextLong(random.nextBoolean() ? 60 * Micros.SECOND : Micros.HOUR);
        long duration = random.nextLong(Micros.SECOND, Micros.HOUR);
        ReservedTimes times = random.nextInt(3) == 0
                ? new ReservedTimes(start, duration, Micros.HOUR, start + 4 * Micros.HOUR, null)
                : ReservedTimes.once(start, duration);
        int workers = random.nextInt(queue == null ? 0 : 1, pool.maxWorkers() + 1);
        return ReservationRecord.of("r" + made, pool.name(), shape, workers, queue, times, "ada", now);
    }

    private void follow(Change.OfReservation change) {
        ReservationRecord record = change.reservation();
        for (Charge charge : Charge.of(record, change.closed())) {
            ReservedTimes.Window window = record.times().windowAt(charge.from());
            assertThat(charge.from()).isGreaterThanOrEqualTo(window.from());
            assertThat(charge.to()).isLessThanOrEqualTo(window.to());
            chargedUnused += charge.within(0, Micros.NEVER).reserved();
        }
        switch (change.step()) {
            case CREATED, UPDATED -> live.put(record.id(), record);
            case CANCELLED, ENDED -> live.remove(record.id());
        }
    }

    private void aJobStartsOnlyWhereItMay(JobRecord job, long now) {
        String named = job.spec().reservation();
        if (named != null && job.attemptsOfRun().size() == 1) {
            assertThat(live.get(named).windowAt(now).from()).as("its window").isLessThanOrEqualTo(now);
        }
        Outcome stop = state.jobs.getOrDefault(job.id(), job).lastAttempt().outcome();
        assertThat(stop == null ? "" : stop.message())
                .as("job %s, in the decision that starts it", job.id())
                .doesNotContainPattern("(reservation|window) r");
    }

    private void othersLeaveItsWorkers(ReservationStatus status, long now) {
        ReservationRecord reservation = status.reservation();
        PoolSettings pool = settings.pool(reservation.pool());
        String problem = status.problem();
        if (pool.isExternal() && problem != null && !problem.endsWith("still busy") && live.size() > 1) {
            // So many machines may have left that two reservations no longer fit together.
            return;
        }
        List<AttemptRecord> others = state.jobs.values().stream()
                .filter(job -> job.state() == JobState.RUNNING && !isStopping(job, now))
                .filter(job -> job.pool().equals(pool.name()) && !mayUse(job, reservation))
                .map(JobRecord::lastAttempt)
                .toList();
        if (reservation.shape() == null || !reservation.isMaintenance()) {
            assertThat(tasksOf(others.stream()) + status.workers())
                    .as("the workers of %s and of other jobs", reservation)
                    .isLessThanOrEqualTo(
                            pool.isExternal() ? (int) workersOf(pool.name()).count() : pool.maxWorkers());
        }
        if (reservation.shape() != null) {
            assertThat(tasksOf(others.stream()
                                    .filter(each -> reservation.shape().equals(each.shape())))
                            + status.workers())
                    .as("the workers of the shape of %s", reservation)
                    .isLessThanOrEqualTo(pool.shape(reservation.shape()).maxWorkers());
        }
    }

    private void itsWorkersAreThereOrOnTheirWay(ReservationStatus status, PoolStatus pool, long now) {
        ReservationRecord reservation = status.reservation();
        if (pool.pool().isExternal() || pool.closed()) {
            return;
        }
        if (reservation.isMaintenance()) {
            if (reservation.shape() == null && status.workers() == pool.pool().maxWorkers()) {
                assertThat(pool.load().idle())
                        .as("idle workers under maintenance")
                        .isZero();
            }
        } else if (status.ready() < status.workers()) {
            assertThat(status.problem()).as("a shortage is reported").isNotNull();
            boolean waits = pool.load().leasing() > 0
                    || pool.groups().values().stream()
                            .anyMatch(group -> group.load().backingOff())
                    || state.jobs.values().stream()
                            .anyMatch(job -> job.state() == JobState.RUNNING && isStopping(job, now));
            assertThat(waits)
                    .as("%s waits for a lease or for a gang to stop", status)
                    .isTrue();
        }
    }

    private void onlyIdleWorkersCountAsUnused(String pool) {
        Set<String> busy = state.jobs.values().stream()
                .flatMap(job -> job.runningAttempts().stream())
                .flatMap(attempt -> attempt.placements().stream())
                .map(TaskPlacement::worker)
                .collect(Collectors.toSet());
        assertThat(live.values().stream()
                        .filter(each -> each.pool().equals(pool))
                        .flatMap(each -> each.unused().stream())
                        .mapToLong(ReservationRecord.Unused::workers)
                        .sum())
                .as("unused reserved workers")
                .isLessThanOrEqualTo(workersOf(pool)
                        .filter(worker -> worker.state() == WorkerState.READY && !busy.contains(worker.id()))
                        .count());
    }

    private Stream<WorkerRecord> workersOf(String pool) {
        return state.workers.values().stream()
                .filter(worker -> worker.pool().equals(pool) && worker.state() != WorkerState.RELEASING);
    }

    private static int tasksOf(Stream<AttemptRecord> attempts) {
        return attempts.mapToInt(attempt -> attempt.placements().size()).sum();
    }

    private static boolean mayUse(JobRecord job, ReservationRecord reservation) {
        long start = job.lastAttempt().startedAt();
        return job.submission().queue().equals(reservation.queue())
                && Objects.equals(job.lastAttempt().shape(), reservation.shape())
                && reservation.windowAt(start).contains(start);
    }

    /** The agents stop a gang at its time limit, but those of this test do not. */
    private static boolean isStopping(JobRecord job, long now) {
        Duration limit = job.spec().timeLimit();
        return job.lastAttempt().outcome() != null
                || (limit != null && job.lastAttempt().startedAt() + Micros.of(limit) <= now);
    }
}
