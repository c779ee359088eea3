package io.muster.policies.gates;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobState;
import io.muster.api.job.Replication;
import io.muster.policies.attempts.AttemptLifecycle;
import io.muster.policies.attempts.AttemptListener;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.ElementAllowance;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.ResultValidator;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.pool.JobTarget;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.status.Change;
import io.muster.policies.status.PendingStatus;
import io.muster.settings.SchedulerSettings;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Keeps a job out of its pool until it has passed every {@link Gate}, in order.
 *
 * <p>A job passes through the gates when it is submitted, and again before each retry. A policy never sees a job that
 * a gate holds, so such a job neither causes a lease nor keeps a worker from being released.
 */
public final class SchedulingGates implements AttemptListener, Gate.Control {
    private final SchedulingContext context;
    private final Registry registry;
    private final ChangeLog changes;
    private final Function<Job, JobTarget> targetOf;
    private final Function<Job, AttemptLifecycle> attemptsOf;
    private final DependencyGate dependencies;
    private final JobArrays arrays;
    private final ArrayGate arrayGate;
    private final BudgetGate budgets;
    private final SuitableWorkersGate suitableWorkers;
    private final JobCopies copies;
    private final QuotaGate quotas;
    private final Speculation speculation;
    private final StalledReplicas stalledReplicas;
    private final List<Gate> gates;

    public SchedulingGates(
            SchedulerSettings settings,
            SchedulingContext context,
            Registry registry,
            ChangeLog changes,
            Function<Job, JobTarget> targetOf,
            Function<Job, AttemptLifecycle> attemptsOf,
            Map<String, ReservationCalendar> calendars) {
        this.context = context;
        this.registry = registry;
        this.changes = changes;
        this.targetOf = targetOf;
        this.attemptsOf = attemptsOf;
        this.arrays = new JobArrays(context, registry, changes);
        this.arrayGate = new ArrayGate(arrays, settings, context, changes);
        this.dependencies = new DependencyGate(registry, arrays, changes);
        this.budgets = new BudgetGate(registry);
        this.suitableWorkers = new SuitableWorkersGate(changes, targetOf);
        ResultValidator quorum = new QuorumValidator(
                context, changes, job -> targetOf.apply(job).shortageFor(job).isEmpty());
        this.stalledReplicas = new StalledReplicas(context);
        this.copies = new JobCopies(this, context, changes, job -> Replication.isAskedBy(job.spec()) ? quorum : null);
        this.quotas = new QuotaGate(settings, context, changes);
        this.speculation = new Speculation(
                context, arrays, attemptsOf, copy -> !budgets.isOverBudget(copy) && quotas.hasRoomFor(copy));
        // The quota stays last, because a job that it lets through uses up quota even while it waits.
        this.gates = List.of(
                new HoldGate(context, changes),
                dependencies,
                arrayGate,
                budgets,
                copies,
                suitableWorkers,
                new ReservationGate(calendars, settings, context, registry, changes),
                speculation,
                stalledReplicas,
                quotas);
    }

    /**
     * Takes a job that was just submitted, or that a new leader found waiting.
     *
     * @param hasFailed whether the job with a given id ended without success before this decision
     */
    public void submit(Job job, Predicate<String> hasFailed) {
        arrays.register(job);
        if (copies.endIfWon(job)) {
            return;
        }
        dependencies.register(job, hasFailed).ifPresentOrElse(failure -> end(job, failure), () -> enqueue(job));
    }

    /** The array's elements that failed or were cancelled are to run again. */
    public void retryFailedElements(Job array) {
        arrays.retryFailed(array);
        dependencies.elementsReopened(array);
        recheck(array);
    }

    public JobArrays arrays() {
        return arrays;
    }

    public Speculation speculation() {
        return speculation;
    }

    public StalledReplicas stalledReplicas() {
        return stalledReplicas;
    }

    public void setElementAllowance(ElementAllowance allowance) {
        arrayGate.setAllowance(allowance);
    }

    /** Ends a waiting job, or tells the tasks of a running one to stop. */
    public void cancel(Job job, Outcome outcome) {
        if (job.runners().isEmpty()) {
            end(job, outcome);
        } else {
            copies.cancel(job, outcome);
        }
    }

    /** Takes a running job that a user has changed, or that a new leader has found. It may need more copies, or fewer. */
    public void reconsider(Job running) {
        copies.reconsider(running);
    }

    /** Fails a waiting job that cannot start. Its array's other elements would fare no better, unless some are running. */
    public void failToStart(Job waiting, Outcome outcome) {
        Job job = waiting.original();
        if (job.record().state() != JobState.QUEUED) {
            // Another copy of the job runs, or has just failed it.
            return;
        }
        UnfinishedArray array = arrays.of(job);
        end(job, outcome);
        if (array != null && array.running.isEmpty() && array.hasPending()) {
            end(array.job, outcome);
        }
    }

    /** Takes a job that a user has retried. */
    public void reopen(Job job) {
        dependencies.jobReopened(job);
        submit(job, id -> false);
    }

    /** Changes a waiting job, which then passes the gates again. */
    public void amend(Job job, Submission changed) {
        withdraw(job);
        job.amend(changed);
        changes.add(Change.JobStep.AMENDED, job);
        enqueue(job);
        if (changed.isArray() && Replication.isAskedBy(changed.spec())) {
            // A hold of the array also keeps back the further replicas of its running elements.
            List.copyOf(requireNonNull(arrays.of(job)).running).forEach(copies::reconsider);
        }
    }

    /** Lets each gate release, hold or end jobs after the inputs since the previous decision. */
    public void review() {
        // An array that ends may cancel a dependant that is an array too, and so on.
        while (!arrays.isEmpty()) {
            dependencies.review(this);
            if (!arrays.mustSettle()) {
                break;
            }
            arrays.settle(this);
        }
        for (Gate gate : gates) {
            gate.review(this);
        }
    }

    /** The earliest time at which a gate must be reviewed. */
    public long wakeAt() {
        long wakeAt = Micros.NEVER;
        for (Gate gate : gates) {
            wakeAt = Math.min(wakeAt, gate.wakeAt());
        }
        return wakeAt;
    }

    /** Arrays and quotas may act in any review. The other gates act only on news, or at their wake time. */
    public boolean areSettled() {
        return arrays.isEmpty() && !quotas.hasLimits();
    }

    /** Whether a running job would lose its queue's quota to waiting jobs if it stopped. */
    public boolean wouldWaitForQuota(Job job) {
        return quotas.holdsJobsOf(job.queue());
    }

    public void setOverBudget(String queue, boolean overBudget) {
        budgets.setOverBudget(queue, overBudget).forEach(this::recheck);
    }

    /** The agents or the machines of some pool have changed in a way that may hold or release jobs. */
    public void workersChanged() {
        suitableWorkers.workersChanged();
    }

    @Override
    public void recheck(Job job) {
        withdraw(job);
        changes.add(job, PendingStatus.onArrival(job.width()));
        enqueue(job);
    }

    @Override
    public void end(Job job, Outcome outcome) {
        if (arrays.stop(job, outcome)) {
            dependencies.stopWaiting(job);
            withdraw(job);
        } else {
            endAtOnce(job, outcome);
        }
    }

    void endAtOnce(Job job, Outcome outcome) {
        withdraw(job);
        job.end(outcome, context.now());
        jobEnded(job);
    }

    @Override
    public void sendToTarget(Job job) {
        job.setWaitingSince(context.now());
        targetOf.apply(job).add(job);
    }

    @Override
    public void recallFromTarget(Job job) {
        targetOf.apply(job).remove(job);
    }

    @Override
    public void preempt(Job victim, Job preemptor) {
        attemptsOf.apply(victim).preempt(victim, preemptor);
    }

    @Override
    public void attemptStarted(Job job) {
        for (Gate gate : gates) {
            gate.attemptStarted(job);
        }
        targetOf.apply(job).started(job);
    }

    @Override
    public void attemptEnded(Job job) {
        for (Gate gate : gates) {
            gate.attemptEnded(job);
        }
    }

    @Override
    public void copyEnded(Job original, AttemptRecord ended) {
        copies.attemptEnded(original, ended);
    }

    @Override
    public void requeue(Job job) {
        enqueue(job);
    }

    @Override
    public void jobEnded(Job job) {
        arrays.jobEnded(job);
        changes.add(Change.JobStep.ENDED, job);
        registry.remove(job);
        for (Gate gate : gates) {
            gate.jobEnded(job);
        }
    }

    private void enqueue(Job job) {
        job.updateOrderKey(context.ageing());
        // A copy's original has passed the earlier gates for it.
        for (Gate gate : job.isCopy() ? gates.subList(gates.indexOf(copies) + 1, gates.size()) : gates) {
            if (gate.hold(job)) {
                return;
            }
        }
        sendToTarget(job);
    }

    void withdraw(Job job) {
        for (Gate gate : gates) {
            gate.jobWithdrawn(job);
        }
        recallFromTarget(job);
    }
}
