package io.muster.policies;

import static io.muster.policies.Fixtures.contact;
import static io.muster.policies.Fixtures.sharingOf;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.Resources;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.status.Decisions;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus;
import io.muster.protocol.JoinRequest;
import io.muster.protocol.TaskResult;
import io.muster.settings.FairShareSettings;
import io.muster.settings.PoolSettings;
import io.muster.settings.RouteRule;
import io.muster.settings.RouteSettings;
import io.muster.settings.SchedulerSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Drives a scheduler step by step; each step ends with a decision. Workers are named w-1, w-2 and so on. */
final class SchedulerScenario {
    final ScenarioStore store = new ScenarioStore();
    final Map<String, JobRecord> jobs = store.jobs;
    final Map<String, WorkerRecord> workers = store.workers;
    final Map<String, ArrayProgress> arrays = store.arrays;
    private List<PoolSettings> pools;
    private FairShareSettings fairShare = FairShareSettings.DEFAULT;
    private List<RouteSettings> routes = List.of();
    private Scheduler scheduler;
    private long now;
    private long wakeAt = Micros.NEVER;

    private SchedulerScenario(PoolBuilder... builders) {
        pools = Stream.of(builders).map(pool -> pool.build()).toList();
        for (int i = 0; i < builders.length; i++) {
            for (int n = 0; n < builders[i].ready; n++) {
                long number = workers.size() + 1;
                WorkerCause cause = new WorkerCause(WorkerCause.Reason.MIN_WORKERS, "");
                WorkerRecord worker = WorkerRecord.requested(number, number, pools.get(i), WorkerKind.PLAIN, cause, 0)
                        .with(contact())
                        .ready(0);
                workers.put(worker.id(), worker);
            }
        }
        restore(new Counters(0, workers.size(), 0));
    }

    static SchedulerScenario given(PoolBuilder... pools) {
        return new SchedulerScenario(pools);
    }

    /** Takes the queues and the sharing from a settings file. */
    SchedulerScenario sharing(String yaml) {
        fairShare = sharingOf(yaml);
        return restart();
    }

    /** Adds a route named "route" over all the pools. */
    SchedulerScenario route(RouteRule rule, Integer buffer) {
        routes = List.of(new RouteSettings(
                "route", pools.stream().map(PoolSettings::name).toList(), rule, buffer));
        return restart();
    }

    SchedulerScenario migratingRoute() {
        routes = List.of(new RouteSettings(
                "route", pools.stream().map(PoolSettings::name).toList(), RouteRule.FIRST_FREE, null, true));
        return restart();
    }

    /** The machine joins, and its agent calls in. */
    SchedulerScenario join(String pool, String machine) {
        return join(pool, machine, Resources.NONE);
    }

    SchedulerScenario join(String pool, String machine, Resources hardware) {
        return then(scheduler -> scheduler.workerUp(
                scheduler
                        .joinMachine(pool, new JoinRequest(machine, null, hardware))
                        .worker(),
                contact()));
    }

    SchedulerScenario expectIn(String pool, String... ids) {
        assertThat(in(JobState.RUNNING))
                .filteredOn(id -> jobs.get(id).pool().equals(pool))
                .containsExactlyInAnyOrder(ids);
        return this;
    }

    /** Checks the images of the ready and leasing workers. "own" stands for the pool's image. */
    SchedulerScenario expectImages(String... images) {
        assertThat(workers.values())
                .filteredOn(worker -> worker.state() != WorkerState.RELEASING)
                .extracting(worker -> requireNonNullElse(worker.kind().image(), "own"))
                .containsExactlyInAnyOrder(images);
        return this;
    }

    /** Checks the shapes of the ready and leasing workers. */
    SchedulerScenario expectShapes(String... shapes) {
        assertThat(workers.values())
                .filteredOn(worker -> worker.state() != WorkerState.RELEASING)
                .extracting(worker -> worker.kind().shape())
                .containsExactlyInAnyOrder(shapes);
        return this;
    }

    SchedulerScenario expectAttempt(String id, int width, String shape) {
        assertThat(jobs.get(id).state()).isEqualTo(JobState.RUNNING);
        assertThat(jobs.get(id).lastAttempt().placements()).hasSize(width);
        assertThat(jobs.get(id).lastAttempt().shape()).isEqualTo(shape);
        return this;
    }

    Optional<String> deadlineRefusal(JobSpec.Builder job) {
        scheduler.advanceTo(now);
        return scheduler.deadlineRefusal(List.of(job.build()));
    }

    SchedulerScenario submit(JobSpec.Builder... specs) {
        return then(
                scheduler -> Stream.of(specs).forEach(spec -> scheduler.submit(spec.build(), "ada", this::hasFailed)));
    }

    SchedulerScenario cancel(String id) {
        return then(scheduler -> scheduler.cancel(id, "ada"));
    }

    SchedulerScenario finish(String id) {
        return endRanks(id, TaskResult.exited(0, now), allRanks(id));
    }

    SchedulerScenario exit(String id, int rank, int code) {
        return endRanks(id, TaskResult.exited(code, now), rank);
    }

    /** Every task that still runs obeys the order to stop. */
    SchedulerScenario stop(String id) {
        assertThat(jobs.get(id).lastAttempt().outcome()).as("the order to stop").isNotNull();
        return endRanks(id, new TaskResult(TaskResult.Ending.STOPPED, 143, now, null), allRanks(id));
    }

    SchedulerScenario endRanks(String id, TaskResult result, int... ranks) {
        int attempt = jobs.get(id).lastAttempt().number();
        return then(scheduler -> IntStream.of(ranks).forEach(rank -> scheduler.taskEnded(id, attempt, rank, result)));
    }

    SchedulerScenario up(String... ids) {
        return then(scheduler -> Stream.of(ids).forEach(id -> scheduler.workerUp(id, contact())));
    }

    SchedulerScenario allUp() {
        return up(in(WorkerState.LEASING).toArray(String[]::new));
    }

    SchedulerScenario refuse(String... ids) {
        return then(scheduler -> Stream.of(ids).forEach(id -> scheduler.workerRefused(id, "quota exceeded")));
    }

    SchedulerScenario delay(String... ids) {
        return then(scheduler -> Stream.of(ids).forEach(id -> scheduler.workerDelayed(id, "no node")));
    }

    SchedulerScenario lose(String id) {
        return then(scheduler -> scheduler.workerGone(id, "evicted", now));
    }

    /** Lets time pass, deciding whenever the scheduler asked to. */
    SchedulerScenario after(long seconds) {
        long until = now + seconds * Micros.SECOND;
        while (wakeAt < until) {
            now = wakeAt;
            then(scheduler -> {});
        }
        now = until;
        return wakeAt == until ? then(scheduler -> {}) : this;
    }

    /** Moves the clock without a decision, so that the next step meets whatever falls due. */
    SchedulerScenario at(long seconds) {
        now = seconds * Micros.SECOND;
        return this;
    }

    SchedulerScenario restartWith(PoolBuilder pool) {
        pools = List.of(pool.build());
        return restart();
    }

    SchedulerScenario restart() {
        restore(scheduler.counters());
        store.pending.clear();
        return then(scheduler -> {});
    }

    SchedulerScenario then(Consumer<Scheduler> news) {
        scheduler.advanceTo(now);
        news.accept(scheduler);
        Decisions decisions = scheduler.decide();
        wakeAt = decisions.wakeAt();
        store.record(decisions);
        return wakeAt == now ? then(scheduler -> {}) : this;
    }

    SchedulerScenario expectRunning(String... ids) {
        assertThat(in(JobState.RUNNING)).containsExactlyInAnyOrder(ids);
        return this;
    }

    SchedulerScenario expectStopping(String... ids) {
        assertThat(in(JobState.RUNNING))
                .filteredOn(id -> jobs.get(id).lastAttempt().outcome() != null)
                .containsExactlyInAnyOrder(ids);
        return this;
    }

    SchedulerScenario expectOn(String id, String... on) {
        assertThat(jobs.get(id).lastAttempt().placements())
                .extracting(TaskPlacement::worker)
                .containsExactlyInAnyOrder(on);
        return this;
    }

    SchedulerScenario expectWaiting(String... ids) {
        assertThat(in(JobState.QUEUED)).containsExactlyInAnyOrder(ids);
        return this;
    }

    SchedulerScenario expectWorkers(int ready, int leasing) {
        assertThat(List.of(in(WorkerState.READY).size(), in(WorkerState.LEASING).size()))
                .as("ready and leasing")
                .containsExactly(ready, leasing);
        return this;
    }

    SchedulerScenario expectReady(String... ids) {
        assertThat(in(WorkerState.READY)).containsExactlyInAnyOrder(ids);
        return this;
    }

    SchedulerScenario expectPlaced(String id, String... on) {
        assertThat(pendingStatusOf(id).workers()).containsExactlyInAnyOrder(on);
        return this;
    }

    SchedulerScenario expectWait(String id, PoolStatus.Reason reason, String message) {
        PoolStatus.Wait wait = waitOf(id);
        assertThat(wait.reason()).isEqualTo(reason);
        assertThat(wait.message()).contains(message);
        return this;
    }

    PoolStatus.Wait waitOf(String id) {
        Set<String> busy = in(JobState.RUNNING).stream()
                .flatMap(job -> jobs.get(job).lastAttempt().placements().stream())
                .map(TaskPlacement::worker)
                .collect(toSet());
        String pool = store.routings.get(id) == null
                ? jobs.get(id).pool()
                : store.routings.get(id).pool();
        return pool.equals("route")
                ? pendingStatusOf(id).hold()
                : scheduler.poolStatus(pool).explain(jobs.get(id).submission(), pendingStatusOf(id), busy::contains);
    }

    SchedulerScenario expectEnd(String id, Outcome.Reason reason, Integer exitCode, Integer failedRank, int attempts) {
        JobRecord job = jobs.get(id);
        assertThat(job.outcome())
                .extracting(Outcome::reason, Outcome::exitCode, Outcome::failedRank)
                .containsExactly(reason, exitCode, failedRank);
        assertThat(job.attempts()).hasSize(attempts);
        return this;
    }

    List<String> in(JobState state) {
        return jobs.values().stream()
                .filter(job -> job.state() == state)
                .map(JobRecord::id)
                .toList();
    }

    List<String> in(WorkerState state) {
        return workers.values().stream()
                .filter(worker -> !worker.hasGone() && worker.state() == state)
                .map(WorkerRecord::id)
                .toList();
    }

    private void restore(Counters counters) {
        scheduler = new Scheduler(SchedulerSettings.of(pools, routes, fairShare), store.snapshot(counters, fairShare));
        scheduler.setFinishedElements(arrival -> jobs.values().stream()
                .filter(job ->
                        job.submission().arrival() == arrival && job.state().isFinal())
                .findFirst());
    }

    private boolean hasFailed(String id) {
        return jobs.containsKey(id)
                && jobs.get(id).state().isFinal()
                && jobs.get(id).state() != JobState.SUCCEEDED;
    }

    private PendingStatus pendingStatusOf(String id) {
        return store.pending.getOrDefault(
                id, PendingStatus.onArrival(jobs.get(id).spec().fewestTasks()));
    }

    private int[] allRanks(String id) {
        return IntStream.range(0, jobs.get(id).lastAttempt().placements().size())
                .toArray();
    }
}
