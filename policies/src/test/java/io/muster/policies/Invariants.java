package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobState;
import io.muster.api.job.Resources;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.GangRequest;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.Turns;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.Ledger;
import io.muster.policies.ledger.UsageByPrice;
import io.muster.policies.status.Change;
import io.muster.policies.status.Decisions;
import io.muster.settings.PoolSettings;
import io.muster.settings.QueueSettings;
import io.muster.settings.Resource;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.Shape;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows a scheduler's changes, and checks what must always hold. It keeps its own clock of what each worker does. */
final class Invariants {
    final Map<String, JobRecord> jobs = new LinkedHashMap<>();
    final Map<String, WorkerRecord> workers = new LinkedHashMap<>();
    final Set<String> held = new LinkedHashSet<>();
    final ArrayInvariants arrays = new ArrayInvariants();
    private final ReplicaInvariants replicas = new ReplicaInvariants();
    private final Map<String, PoolSettings> pools;
    private final Map<String, String> running = new HashMap<>();
    private final Map<String, List<String>> placed = new HashMap<>();
    private final Map<String, JobState> ended = new HashMap<>();
    private final SchedulerSettings settings;
    private Ledger ledger = Ledger.EMPTY;
    private long now;
    private long busy;
    private long idle;
    private long overhead;

    Invariants(SchedulerSettings settings) {
        this.settings = settings;
        this.pools = settings.pools();
    }

    void elapse(long micros) {
        now += micros;
        for (WorkerRecord worker : workers.values()) {
            if (worker.state() != WorkerState.READY) {
                overhead += micros;
            } else if (running.containsKey(worker.id())) {
                busy += micros;
            } else {
                idle += micros;
            }
        }
    }

    boolean hasFailed(String id) {
        ElementState element = arrays.stateOf(id);
        return element == null ? ended.getOrDefault(id, JobState.SUCCEEDED) != JobState.SUCCEEDED : element.hasFailed();
    }

    void restarted() {
        placed.clear();
    }

    void follow(Decisions decisions) {
        for (Change change : decisions.changes()) {
            arrays.follow(change);
            replicas.follow(change, workers);
            if (change instanceof Change.OfJob ofJob) {
                follow(ofJob.step(), ofJob.job());
            } else if (change instanceof Change.OfWorker ofWorker) {
                follow(ofWorker.step(), ofWorker.worker());
            } else if (change instanceof Change.OfPending ofPending) {
                placed.put(ofPending.job(), ofPending.status().workers());
            }
        }
        pools.values().forEach(this::aPoolStaysWithinItsMaximum);
        placed.values().forEach(this::noGangWaitsOnFreeWorkersAlone);
    }

    void everyJobEndedExactlyOnce(int submitted) {
        assertThat(jobs).as("unfinished jobs").isEmpty();
        assertThat(ended.keySet()).filteredOn(id -> arrays.stateOf(id) == null).hasSize(submitted);
    }

    void busyIdleAndOverheadAreTheLeaseTime() {
        assertThat(workers).as("leaked workers").isEmpty();
        UsageByPrice usage = new UsageByPrice();
        ledger.between(0, Micros.NEVER)
                .forEach(bucket -> usage.add(bucket.account().pricePerHour(), bucket.usage()));
        Bill bill = Bill.of(usage);
        assertThat(List.of(
                        bill.usage().busy(),
                        bill.idleTime(),
                        bill.usage().overhead(),
                        bill.usage().lease()))
                .containsExactly(busy, idle, overhead, busy + idle + overhead);
    }

    private void follow(Change.JobStep step, JobRecord job) {
        assertThat(ended).as("jobs that have ended").doesNotContainKey(job.id());
        JobRecord before = jobs.put(job.id(), job);
        placed.remove(job.id());
        followChanges(step, before, job);
        if (step == Change.JobStep.UPDATED) {
            TurnInvariants.check(before, job, now, settings, jobs.values(), this::idleWorkers);
        }
        for (AttemptRecord attempt : before == null ? List.<AttemptRecord>of() : before.runningAttempts()) {
            AttemptRecord latest = job.attempts().get(attempt.number() - 1);
            if (latest.hasEnded()) {
                latest.placements().forEach(placement -> running.remove(placement.worker(), job.id()));
                post(Charge.of(job.submission(), latest, List.of()));
            }
        }
        if (step == Change.JobStep.STARTED || step == Change.JobStep.COPY_STARTED) {
            aGangStartsWhole(job);
            itsDependenciesAreMet(job);
            itsUserDoesNotKeepItBack(job);
            itsQueueStaysWithinItsMaximum(job.submission().queue());
            job.newestAttempt()
                    .placements()
                    .forEach(placement -> assertThat(running.put(placement.worker(), job.id()))
                            .as("a worker runs one task")
                            .isNull());
        } else if (before != null && before.state() == JobState.RUNNING && job.state() != JobState.RUNNING) {
            onlyACancellationEndsARequeuedJob(before, job);
        }
        if (step == Change.JobStep.ENDED) {
            ended.put(job.id(), job.state());
            assertThat(job.outcome().reason())
                    .as("no job is lost to preemption")
                    .isNotEqualTo(Outcome.Reason.PREEMPTED);
            jobs.remove(job.id());
        }
    }

    private void follow(Change.WorkerStep step, WorkerRecord worker) {
        workers.put(worker.id(), worker);
        if (step == Change.WorkerStep.RELEASING) {
            assertThat(running).as("no worker with work is released").doesNotContainKey(worker.id());
            assertThat(placed.values()).as("no worker with work is released").noneMatch(on -> on.contains(worker.id()));
        } else if (step == Change.WorkerStep.GONE) {
            workers.remove(worker.id());
            post(Charge.of(worker));
        }
    }

    private void followChanges(Change.JobStep step, JobRecord before, JobRecord job) {
        if (step != Change.JobStep.QUEUED && step != Change.JobStep.AMENDED) {
            assertThat(job.submission()).as("only a user changes a job").isEqualTo(before.submission());
        }
        if (job.spec().hold() && step != Change.JobStep.ENDED) {
            held.add(job.id());
        } else {
            held.remove(job.id());
        }
    }

    static boolean isStoppedByUser(JobRecord running) {
        Outcome.Reason reason = reasonOf(running.lastAttempt());
        return reason == Outcome.Reason.CANCELLED || reason == Outcome.Reason.REQUEUED;
    }

    private static Outcome.@Nullable Reason reasonOf(AttemptRecord attempt) {
        return attempt.outcome() == null ? null : attempt.outcome().reason();
    }

    private static void onlyACancellationEndsARequeuedJob(JobRecord before, JobRecord job) {
        if (reasonOf(before.lastAttempt()) == Outcome.Reason.REQUEUED) {
            assertThat(job.state()).as("a requeued job").isIn(JobState.QUEUED, JobState.CANCELLED);
        }
    }

    private void itsUserDoesNotKeepItBack(JobRecord job) {
        Submission.Element element = job.submission().element();
        JobRecord whole = element == null ? job : jobs.get(element.array());
        assertThat(held).as("a held job never starts").doesNotContain(job.id(), whole.id());
        assertThat(job.newestAttempt().startedAt())
                .isGreaterThanOrEqualTo(whole.submission().startsAfter());
    }

    private void aGangStartsWhole(JobRecord job) {
        assertThat(job.attempts())
                .filteredOn(attempt ->
                        !attempt.isCopy() && reasonOf(attempt) != Outcome.Reason.REQUEUED && !Turns.isTurn(attempt))
                .hasSizeLessThanOrEqualTo(job.spec().maxAttempts());
        assertThat(job.newestAttempt().placements().stream().map(placement -> workers.get(placement.worker())))
                .hasSizeBetween(job.spec().fewestTasks(), job.spec().tasks())
                .doesNotHaveDuplicates()
                .allMatch(worker -> worker.state() == WorkerState.READY
                        && worker.pool().equals(job.pool())
                        && worker.agentLevel() >= FeatureLevel.agentLevelFor(job.spec())
                        && GangRequest.of(job.submission())
                                .workerKindsIn(pools.get(job.pool()))
                                .contains(worker.kind()));
        aGangHasOneShapeThatFits(job);
        assertThat(job.submission().pool()).isIn(job.pool(), "route");
        assertThat(pools.get(job.pool()).whyUnsupported(job.spec())).isEmpty();
    }

    private void itsDependenciesAreMet(JobRecord job) {
        assertThat(job.spec().after()).allMatch(id -> ended.get(id) == JobState.SUCCEEDED);
        assertThat(job.spec().afterAny()).allMatch(id -> ended.containsKey(id) || hasFailed(id));
    }

    private void aGangHasOneShapeThatFits(JobRecord job) {
        PoolSettings pool = pools.get(job.pool());
        Resources asked = job.spec().taskResources();
        List<WorkerRecord> gang = job.newestAttempt().placements().stream()
                .map(placement -> workers.get(placement.worker()))
                .toList();
        assertThat(gang.stream().map(WorkerRecord::kind).distinct()).hasSize(1);
        assertThat(gang).allMatch(worker -> worker.resources().covers(asked));
        Shape shape = pool.shape(job.newestAttempt().shape());
        assertThat(gang).allMatch(worker -> worker.pricePerHour().equals(shape.pricePerHour()));
        if (asked.gpus() == 0 && shape.resources().gpus() > 0) {
            assertThat(pool.shapes().listed())
                    .as("shapes without GPUs")
                    .noneMatch(other ->
                            other.resources().gpus() == 0 && other.resources().covers(asked));
        }
    }

    private void itsQueueStaysWithinItsMaximum(String name) {
        QueueSettings queue = settings.sharing().queue(name);
        List<Resources> tasks = jobs.values().stream()
                .filter(job -> job.state() == JobState.RUNNING
                        && job.submission().queue().equals(name))
                .flatMap(job -> job.runningAttempts().stream()
                        .flatMap(attempt -> attempt.placements().stream())
                        .map(task -> job.spec().taskResources()))
                .toList();
        assertThat(tasks).hasSizeLessThanOrEqualTo(queue.maxWorkers());
        queue.maxResources()
                .forEach((resource, most) ->
                        assertThat(tasks.stream().mapToLong(resource::of).sum()).isLessThanOrEqualTo(most));
    }

    private void aPoolStaysWithinItsMaximum(PoolSettings pool) {
        List<WorkerRecord> leased = workers.values().stream()
                .filter(worker -> worker.pool().equals(pool.name()) && worker.state() != WorkerState.RELEASING)
                .toList();
        assertThat(leased).hasSizeLessThanOrEqualTo(pool.maxWorkers());
        for (Shape shape : pool.shapes().listed()) {
            assertThat(leased)
                    .filteredOn(worker -> shape.name().equals(worker.kind().shape()))
                    .hasSizeLessThanOrEqualTo(shape.maxWorkers());
        }
        pool.shapes()
                .maxResources()
                .forEach((resource, most) -> assertThat(leased.stream()
                                .map(WorkerRecord::resources)
                                .mapToLong(resource::of)
                                .sum())
                        .isLessThanOrEqualTo(most));
        Resources machine = pool.shapes().machine();
        for (Resource resource : machine == null ? new Resource[0] : Resource.values()) {
            assertThat(leased.stream()
                            .map(WorkerRecord::resources)
                            .mapToLong(resource::of)
                            .sum())
                    .isLessThanOrEqualTo(resource.of(machine));
        }
    }

    private void noGangWaitsOnFreeWorkersAlone(List<String> on) {
        if (!on.isEmpty() && pools.get(workers.get(on.get(0)).pool()).starvationLimit() == null) {
            assertThat(on).anyMatch(running::containsKey);
        }
    }

    private Stream<WorkerRecord> idleWorkers() {
        return workers.values().stream()
                .filter(worker -> worker.state() == WorkerState.READY && !running.containsKey(worker.id()));
    }

    private void post(List<Charge> charges) {
        ledger.post(charges).forEach(bucket -> ledger = ledger.with(bucket));
    }
}
