package io.muster.policies;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.api.job.ResourceUsage;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.gates.SchedulingGates;
import io.muster.policies.history.SchedulingHistory;
import io.muster.policies.model.Attempt;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.ElementAllowance;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulerClock;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.model.WorkerCaches;
import io.muster.policies.pool.Pool;
import io.muster.policies.pool.WorkerLifecycle;
import io.muster.policies.status.Change;
import io.muster.policies.status.Decisions;
import io.muster.policies.status.PoolStatus;
import io.muster.protocol.JoinRequest;
import io.muster.protocol.TaskResult;
import io.muster.settings.SchedulerSettings;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Places gangs on workers, and leases and releases the workers. The service and the simulator both run this class.
 *
 * <p>The scheduler is a deterministic state machine with no I/O, threads or clock of its own. Its caller works in
 * rounds. It calls {@link #advanceTo}, reports everything that has happened, and then calls {@link #decide} once. The
 * result lists what changed, and the caller stores those changes and acts on them. One thread must make all the calls.
 * The records and statuses that come back are immutable, so other threads may read them.
 *
 * <p>A gang starts on all its workers at once or not at all. A worker runs one task at a time, and no pool leases beyond
 * its maximum. A job ends at most once, unless a user retries it. News of workers and tasks may be late or repeated, and
 * news that no longer applies is ignored.
 */
public final class Scheduler {
    private final SchedulerClock clock;
    private final SchedulingContext context;
    private final Registry registry;
    private final ChangeLog changes = new ChangeLog();
    private final SchedulingGates gates;
    private final Pools pools = new Pools();
    private final Reservations reservations;

    public Scheduler(SchedulerSettings settings) {
        this(
                settings,
                new SchedulerSnapshot(Counters.START, List.of(), List.of(), new SchedulingHistory(settings.sharing())));
    }

    /** Carries on from a snapshot. Running jobs keep their workers, and waiting jobs are routed and placed afresh. */
    public Scheduler(SchedulerSettings settings, SchedulerSnapshot snapshot) {
        clock = new SchedulerClock(snapshot.counters().time());
        registry = new Registry(snapshot.counters());
        context = new SchedulingContext(
                clock, settings.sharing(), snapshot.history().copy(), registry);
        gates = new SchedulingGates(
                settings, context, registry, changes, pools::targetOf, pools::attemptsOf, pools.calendars());
        settings.pools()
                .forEach((name, pool) -> pools.add(
                        name,
                        new Pool(pool, context, registry, changes, gates, gates::workersChanged, Policies::create)));
        pools.addRoutes(settings, context, changes, gates::wouldWaitForQuota);
        reservations = new Reservations(settings, context, changes, pools, snapshot.reservations());
        TakeOver.adopt(snapshot, context, registry, pools, gates);
    }

    /**
     * Takes over what the previous scheduler knew of its workers and did not store: which are delayed or draining, and
     * since when each is idle. This scheduler must just have been restored from the state that the other one left.
     */
    public void continueFrom(Scheduler previous) {
        leaseTimes().continueFrom(previous.leaseTimes());
        reservations.continueFrom(previous.reservations);
        caches().continueFrom(previous.caches());
        previous.registry.workers().stream()
                .filter(earlier -> earlier.state() != WorkerState.RELEASING)
                .sorted(Comparator.comparingLong(earlier -> earlier.isIdle() ? earlier.changedAt() : Micros.NEVER))
                .forEach(earlier -> ifActive(
                        earlier.id(),
                        (lifecycle, worker) -> lifecycle.continueFrom(previous.lifecycleOf(earlier), earlier, worker)));
    }

    /** Acts on everything that was reported since the previous decision. */
    public Decisions decide() {
        gates.stalledReplicas().workersToGiveUp().forEach(id -> workerLost(id, "it did not end its replica in time"));
        gates.review();
        pools.maintainWorkers();
        pools.routeJobs();
        gates.speculation().keepWorkers();
        long wakeAt = Math.min(pools.schedule(), gates.speculation().schedule(pools::workersForCopiesOf));
        wakeAt = Math.min(wakeAt, reservations.finishDecision());
        return new Decisions(changes.drain(), Math.min(wakeAt, gates.wakeAt()));
    }

    /**
     * Whether deciding again before the wake time would change nothing, if the only news were that released workers are
     * gone. Ask before reporting anything. False is the answer in doubt.
     */
    public boolean isSettled() {
        return pools.areSettled() && gates.areSettled();
    }

    /** Stands in for a decision that {@link #isSettled} has shown to be needless. The wake time stays as it was. */
    public List<Change> skipDecision() {
        return changes.drain();
    }

    /** Sets the time, in microseconds. An earlier time than before is ignored. */
    public void advanceTo(long now) {
        clock.advanceTo(now);
    }

    /**
     * Queues a job. The caller has checked that its id is new, and that its queue and pool exist and can take it.
     *
     * @param hasFailed whether the job with a given id ended without success before this decision
     */
    public void submit(JobSpec spec, String user, Predicate<String> hasFailed) {
        Job job = new Job(JobRecord.of(new Submission(registry.nextArrival(spec), spec, user, context.now())));
        registry.add(job);
        changes.add(Change.JobStep.QUEUED, job);
        gates.submit(job, hasFailed);
    }

    /**
     * Says why these jobs should be refused, without submitting them. A job of a queue that refuses late jobs is refused
     * if it would miss its deadline, or would make another job miss one.
     */
    public Optional<String> deadlineRefusal(List<JobSpec> specs) {
        return pools.deadlineRefusal(specs, registry.lastArrival(), context.now());
    }

    /** Takes updates, holds, releases, requeues and retries. */
    public JobAmender amender() {
        return new JobAmender(context, registry, changes, gates, pools);
    }

    public Reservations reservations() {
        return reservations;
    }

    public ReplicaInputs replicas() {
        return new ReplicaInputs(context, registry, changes);
    }

    public WorkerCaches caches() {
        return context.caches();
    }

    public LeaseTimes leaseTimes() {
        return new LeaseTimes(context, registry, changes);
    }

    public void cancel(String id, String user) {
        Job pendingElement = gates.arrays().createIfPending(id);
        Job job = pendingElement == null ? registry.job(id) : pendingElement;
        if (job != null) {
            gates.cancel(job, new Outcome(Outcome.Reason.CANCELLED, "cancelled by " + user, null, null));
        }
    }

    /** Limits how many elements the arrays create in the next decision. Without this call there is no limit. */
    public void setElementAllowance(ElementAllowance allowance) {
        gates.setElementAllowance(allowance);
    }

    /** Says where to find an element that has ended and is still kept, by its arrival number, in case it is retried. */
    public void setFinishedElements(LongFunction<Optional<JobRecord>> byArrival) {
        gates.arrays().setFinishedElements(byArrival);
    }

    public void taskEnded(String id, int attemptNumber, int rank, TaskResult result) {
        ifRunning(id, attemptNumber, job -> pools.get(job.pool()).taskEnded(job, rank, result));
    }

    public void allTasksEnded(String id, int attemptNumber, TaskResult result) {
        ifRunning(id, attemptNumber, job -> pools.get(job.pool()).allTasksEnded(job, result));
    }

    /** What a running task has used so far. The attempt keeps it in case the task's worker never sends a result. */
    public void taskUsed(String id, int attemptNumber, int rank, ResourceUsage usage) {
        ifRunning(id, attemptNumber, job -> requireNonNull(job.attempt()).taskUsed(rank, usage));
    }

    /** No rank of this attempt has printed for the job's {@code silenceLimit}. */
    public void attemptSilent(String id, int attemptNumber) {
        ifRunning(id, attemptNumber, job -> pools.attemptsOf(job).update(job, Attempt::reachedSilenceLimit));
    }

    /** The worker's agent has connected for the first time, or has reserved a new port for its next gang. */
    public void workerUp(String id, AgentContact contact) {
        ifActive(id, (lifecycle, worker) -> lifecycle.agentConnected(worker, contact));
    }

    /** A machine asks to join an external pool. If it was a worker of that pool before, that worker is gone. */
    public JoinResult joinMachine(String pool, JoinRequest joining) {
        Worker previous = joining.previous() == null ? null : registry.worker(joining.previous());
        if (previous != null
                && previous.record().pool().equals(pool)
                && joining.machine().equals(previous.record().machine())) {
            workerGone(previous.id(), "its agent ended without a word", 0);
        }
        return MachineAdmission.admit(joining, pools.get(pool), context);
    }

    /** A machine that had joined leaves in good order. This does not count against its reliability. */
    public void machineLeft(String id) {
        ifActive(id, WorkerLifecycle::machineLeft);
    }

    /** The provider cannot start this worker for now, so the workers that were leased with it stop waiting for it. */
    public void workerDelayed(String id, String cause) {
        ifActive(id, (lifecycle, worker) -> lifecycle.delayed(worker, cause));
    }

    /** The provider has refused to create this worker. */
    public void workerRefused(String id, String cause) {
        ifActive(id, (lifecycle, worker) -> lifecycle.refused(worker, cause));
        workerGone(id, cause, context.now());
    }

    /** The worker cannot be used any more. Its lease goes on until the provider says that it is gone. */
    public void workerLost(String id, String cause) {
        ifActive(id, (lifecycle, worker) -> lifecycle.lost(worker, cause));
    }

    /** The worker is being shut down. Its gang is stopped, and its task has until the worker is lost to save its work. */
    public void workerTerminating(String id, String cause) {
        ifActive(id, (lifecycle, worker) -> lifecycle.terminating(worker, cause));
    }

    /** The worker's image cannot be pulled, or cannot run the agent. After a few tries, the jobs that name it fail. */
    public void workerImageFailed(String id, String cause, boolean mayPass) {
        ifActive(id, (lifecycle, worker) -> pools.of(worker).imageFailed(worker, cause, mayPass, gates::failToStart));
    }

    /** The worker was killed for exceeding its memory or storage limit. This counts as a failure of its task. */
    public void workerExhausted(String id, String cause) {
        ifActive(id, (lifecycle, worker) -> lifecycle.exhausted(worker, cause));
    }

    /** The worker was made from an earlier template. It takes no more tasks, and is released as soon as it is free. */
    public void workerOutdated(String id) {
        ifActive(id, WorkerLifecycle::outdated);
    }

    /** The worker is gone, and was last seen at this time, or 0 for never. Unless it was being released, it is lost. */
    public void workerGone(String id, String cause, long at) {
        Worker worker = registry.worker(id);
        if (worker != null) {
            lifecycleOf(worker).gone(worker, cause, at);
        }
    }

    /** Stops the pool's gangs, which run again under the next scheduler, and releases all its workers. */
    public void closePool(String pool) {
        pools.get(pool).close();
    }

    /** A drained pool lets its running gangs finish, starts no more, and releases each worker that is free. */
    public void setDrained(String pool, boolean drained) {
        pools.get(pool).setDrained(drained);
    }

    /** While a queue is over budget, its jobs that have never started wait. The others go on, retries included. */
    public void setOverBudget(String queue, boolean overBudget) {
        gates.setOverBudget(queue, overBudget);
    }

    /** Keeps new workers from getting this id, so that the caller can safely remove a stray that has it. */
    public void reserveWorkerId(String id) {
        registry.skipWorkerNumbersTo(WorkerRecord.numberOf(id));
    }

    /** A view of what the inputs have changed since the last decision. The next decision's changes begin with these. */
    public List<Change> pendingChanges() {
        return changes.pending();
    }

    /** The jobs that have not ended, in no order. */
    public Stream<JobRecord> unfinishedJobs() {
        return registry.jobs().stream().map(Job::record);
    }

    /** The workers that are not gone, in no order. */
    public Stream<WorkerRecord> leasedWorkers() {
        return registry.workers().stream().map(Worker::record);
    }

    public Counters counters() {
        return new Counters(registry.lastArrival(), registry.lastWorkerNumber(), clock.now());
    }

    /** Returns a copy, which another thread may read. */
    public SchedulingHistory history() {
        return context.history().copy();
    }

    public PoolStatus poolStatus(String pool) {
        return pools.get(pool).status();
    }

    private void ifRunning(String id, int attemptNumber, Consumer<Job> news) {
        Job job = registry.job(id);
        for (Job runner : job == null ? List.<Job>of() : job.runners()) {
            if (requireNonNull(runner.attempt()).record().number() == attemptNumber) {
                news.accept(runner);
                return;
            }
        }
    }

    /** Passes news on only if the worker is still leasing or ready. */
    private void ifActive(String id, BiConsumer<WorkerLifecycle, Worker> news) {
        Worker worker = registry.worker(id);
        if (worker != null && worker.state() != WorkerState.RELEASING) {
            news.accept(lifecycleOf(worker), worker);
        }
    }

    private WorkerLifecycle lifecycleOf(Worker worker) {
        return pools.of(worker).workerLifecycle();
    }
}
