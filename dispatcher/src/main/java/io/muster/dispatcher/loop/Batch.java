package io.muster.dispatcher.loop;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.event.Rejection;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobSpec;
import io.muster.api.report.BudgetView;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.admission.DependencyOrder;
import io.muster.dispatcher.admission.ElementIds;
import io.muster.dispatcher.admission.FileAdmission;
import io.muster.dispatcher.admission.IdConflict;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.commit.CommitBuilder;
import io.muster.dispatcher.commit.FeatureLevelControl;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.HeapEstimate;
import io.muster.dispatcher.state.JobNumberCounter;
import io.muster.dispatcher.state.Jobs;
import io.muster.dispatcher.state.State;
import io.muster.policies.JobAmender;
import io.muster.policies.JoinResult;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.model.ElementAllowance;
import io.muster.policies.status.Change;
import io.muster.protocol.JoinRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Applies the inputs of one decision to the scheduler, and collects what they add to the commit. Only the scheduler
 * thread uses it. An operation that throws {@link InvalidInputException} has changed nothing.
 */
public final class Batch {
    private static final long MAX_BYTES = 4 << 20;
    private static final int SMALL_INPUT_BYTES = 500;

    /**
     * Each change of a gang holds a list of its workers until the commit, so losing them all takes quadratic memory.
     */
    private static final long MAX_CHANGED_TASKS = 2_000_000;

    private final long begunAt = System.nanoTime();
    private final Scheduler scheduler;
    private final CommitBuilder builder;
    private final JobLimits jobLimits;
    private final Admission admission;
    private final FeatureLevelControl featureLevels;
    private final Map<String, JobSpec> accepted = new HashMap<>();
    private final ElementIds elementIds = new ElementIds();
    private final List<Rejection> rejections = new ArrayList<>();
    private final Map<String, Entry.Position> positions = new LinkedHashMap<>();
    private final List<BudgetView> budgetAnnouncements = new ArrayList<>();
    private final LatestJobs latestJobs;
    private Jobs.Total unfinished;
    private long bytes;
    private int countedChanges;
    private long changedTasks;
    private int indivisibleChanges;
    private boolean isCommitForced;

    Batch(
            Scheduler scheduler,
            CommitBuilder builder,
            JobLimits jobLimits,
            FeatureLevelControl featureLevels,
            Admission admission) {
        this.admission = admission;
        this.scheduler = scheduler;
        this.builder = builder;
        this.jobLimits = jobLimits;
        this.featureLevels = featureLevels;
        this.latestJobs = new LatestJobs(scheduler, builder.state().jobs());
        this.unfinished = builder.state().jobs().unfinished();
    }

    /** Accepts all of these admitted jobs or none, and returns how many were new. */
    public int submit(List<JobSpec> jobs, String user) {
        Map<String, JobSpec> newJobs = new LinkedHashMap<>();
        Map<String, JobSpec> sent = new HashMap<>();
        for (JobSpec job : jobs) {
            if (job.array() != null) {
                sent.putIfAbsent(job.id(), job);
            }
        }
        for (JobSpec given : jobs) {
            String id = requireNonNull(given.id());
            JobSpec job = given.reservation() == null ? given : reservations().admit(given, find(id).orElse(null));
            ElementIds.checkJob(id, array -> find(array).or(() -> Optional.ofNullable(sent.get(array))));
            JobSpec earlier = find(id).orElseGet(() -> newJobs.computeIfAbsent(id, same -> job));
            if (!earlier.equals(job)) {
                throw IdConflict.between(earlier, job);
            }
        }
        // The settings may have been reloaded since the caller's thread admitted the jobs.
        newJobs.values().forEach(admission::checkAgain);
        newJobs.values().forEach(job -> elementIds.checkArray(job, state().jobs()));
        List<JobSpec> inOrder = List.copyOf(DependencyOrder.sort(newJobs, id -> find(id).isPresent()));
        long heapBytes = 0;
        for (JobSpec job : inOrder) {
            FileAdmission.check(job, state().files(), id -> newJobs.containsKey(id) ? newJobs.get(id) : get(id));
            heapBytes += HeapEstimate.of(job);
        }
        if (!newJobs.isEmpty()) {
            jobLimits.checkRoomFor(unfinished.plus(newJobs.size(), heapBytes));
        }
        scheduler.deadlineRefusal(inOrder).ifPresent(objection -> {
            throw new InvalidInputException(Refusal.DEADLINE, objection);
        });
        featureLevels.requireLevelFor(builder, inOrder);
        unfinished = unfinished.plus(newJobs.size(), heapBytes);
        bytes += heapBytes;
        accepted.putAll(newJobs);
        newJobs.keySet().forEach(elementIds::addAccepted);
        inOrder.forEach(job -> scheduler.submit(job, user, this::hasFailed));
        indivisibleChanges = scheduler.pendingChanges().size();
        return newJobs.size();
    }

    /** Reserves consecutive job numbers, and returns the first. */
    public long reserveNumbers(int count) {
        long first = JobNumberCounter.firstFree(state(), accepted.keySet(), count);
        add(JobNumberCounter.givenUpTo(first + count - 1));
        return first;
    }

    /** Returns false while a running dispatcher is too old for the job. */
    public boolean hasLevelFor(JobSpec job) {
        return featureLevels.canReach(builder, FeatureLevel.neededBy(job));
    }

    /**
     * Raises the stored feature level unless an older dispatcher is running. Returns whether the store has the level.
     */
    public boolean tryRaiseLevel(int level) {
        return featureLevels.tryRaise(builder, level);
    }

    /** The committed state with this batch's entries. The scheduler's changes, such as new jobs, come only later. */
    public State state() {
        return builder.state();
    }

    public Collection<JobSpec> acceptedJobs() {
        return accepted.values();
    }

    /** Adds an entry that the scheduler need not know of. */
    public void add(Entry entry) {
        add(entry, 0);
    }

    /** Like {@link #add(Entry)}, for an entry that holds this many bytes besides its few fields. */
    public void add(Entry entry, long moreBytes) {
        builder.add(entry);
        bytes += SMALL_INPUT_BYTES + moreBytes;
    }

    /** The job as it was submitted. */
    public JobSpec get(String id) {
        return find(id).orElseThrow(() -> Jobs.unknown(id));
    }

    public void cancel(JobSpec job, String user) {
        scheduler.cancel(requireNonNull(job.id()), user);
        bytes += HeapEstimate.of(job);
    }

    /** Returns false while a running dispatcher is too old for updates, holds and retries. */
    public boolean hasLevelForChanges() {
        return featureLevels.canReach(builder, FeatureLevel.SECOND);
    }

    /** Changes an unfinished job. {@link BulkChange} has checked the change. */
    void amend(JobRecord changed) {
        featureLevels.require(builder, FeatureLevel.SECOND, "changing job " + changed.id());
        scheduler.amender().apply(changed);
        bytes += HeapEstimate.of(changed);
    }

    /** Queues a retried job, in the same commit as every change before it. */
    void reopen(JobRecord retried) {
        reopen(retried, amender -> amender.apply(retried));
    }

    void reopen(JobRecord retried, Consumer<JobAmender> how) {
        checkRoomFor(1, retried);
        featureLevels.require(builder, FeatureLevel.SECOND, "changing job " + retried.id());
        how.accept(scheduler.amender());
        bytes += HeapEstimate.of(retried);
        unfinished = unfinished.plus(1, HeapEstimate.of(retried));
        keepInOneCommit();
    }

    void checkRoomFor(int count, JobRecord each) {
        jobLimits.checkRoomFor(unfinished.plus(count, count * HeapEstimate.of(each)));
    }

    /** No commit ends between any two of the changes so far. */
    void keepInOneCommit() {
        indivisibleChanges = scheduler.pendingChanges().size();
    }

    JobAmender amender() {
        return scheduler.amender();
    }

    LatestJobs latestJobs() {
        return latestJobs;
    }

    long now() {
        return scheduler.counters().time();
    }

    public JoinResult join(String pool, JoinRequest joining) {
        admission.checkJoinable(pool);
        bytes += SMALL_INPUT_BYTES;
        return scheduler.joinMachine(pool, joining);
    }

    /** Returns whether anything changed. */
    public boolean setDrained(String pool, boolean drained) {
        admission.checkPool(pool);
        boolean changes = builder.state().drainsAndBudgets().drainedPools().contains(pool) != drained;
        if (changes) {
            builder.add(new Entry.Pool(pool, drained));
            scheduler.setDrained(pool, drained);
        }
        return changes;
    }

    public ReservationChanges reservations() {
        return new ReservationChanges(this, scheduler.reservations(), admission.settings(), featureLevels);
    }

    public void setBudget(Entry.Budget budget) {
        builder.add(budget);
        scheduler.setOverBudget(budget.queue(), budget.holdsJobs());
    }

    public void announceBudget(BudgetView budget) {
        if (builder.state().drainsAndBudgets().budgetOf(budget.queue()).level() != budget.level()) {
            budgetAnnouncements.add(budget);
        }
        setBudget(Entry.Budget.of(budget));
    }

    public void reject(Rejection rejection) {
        rejections.add(rejection);
        bytes += Json.write(rejection).length;
    }

    public void advancePosition(Entry.Position after) {
        positions.put(after.topicId() + "/" + after.partition(), after);
        indivisibleChanges = scheduler.pendingChanges().size();
    }

    /** When the batch is full, further inputs wait for the next one. */
    public boolean isFull() {
        List<Change> changes = scheduler.pendingChanges();
        for (; countedChanges < changes.size(); countedChanges++) {
            changedTasks +=
                    changes.get(countedChanges) instanceof Change.OfJob ofJob && ofJob.step() == Change.JobStep.UPDATED
                            ? ofJob.job().spec().tasks()
                            : 0;
        }
        return bytes >= MAX_BYTES || changedTasks >= MAX_CHANGED_TASKS;
    }

    /**
     * How many of the first changes must share a commit. A request's jobs stay together, as do a record and its
     * position.
     */
    int indivisibleChanges() {
        return indivisibleChanges;
    }

    ElementAllowance elementAllowance() {
        return jobLimits.allowanceForElements(unfinished, builder.state().jobs().unfinishedElements());
    }

    Duration age() {
        return Duration.ofNanos(System.nanoTime() - begunAt);
    }

    void forceCommit() {
        isCommitForced = true;
    }

    /** A forced commit is written even if it changes nothing. */
    boolean isCommitForced() {
        return isCommitForced;
    }

    CommitBuilder commitBuilder() {
        return builder;
    }

    public void updateScheduler(Consumer<Scheduler> update) {
        update.accept(scheduler);
        bytes += SMALL_INPUT_BYTES;
    }

    List<BudgetView> budgetAnnouncements() {
        return budgetAnnouncements;
    }

    List<Rejection> rejections() {
        return rejections;
    }

    Collection<Entry.Position> positions() {
        return positions.values();
    }

    private boolean hasFailed(String id) {
        return builder.state().jobs().find(id).filter(CommittedJob::hasFailed).isPresent();
    }

    private Optional<JobSpec> find(String id) {
        return Optional.ofNullable(accepted.get(id))
                .or(() -> ElementIds.find(id, accepted))
                .or(() -> builder.state()
                        .jobs()
                        .find(id)
                        .map(job -> job.record().submission().submitted()));
    }
}
