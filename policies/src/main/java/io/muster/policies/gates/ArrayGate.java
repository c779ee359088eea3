package io.muster.policies.gates;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.Outcome;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.ElementAllowance;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.SchedulerSettings;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Expands arrays into elements, and keeps each array within its limit.
 *
 * <p>An array itself never passes this gate. Once it has come this far it is <i>open</i>, and the gate keeps an
 * {@link ElementWindow} of its elements waiting. They are ordinary jobs, so the later gates and the pools apply to each.
 * An element is held here while its array is not open, and while a lowered limit leaves no room for it.
 */
final class ArrayGate implements Gate {
    /** This bounds the work of one decision, so that a large array does not delay the answer to its submission. */
    private static final int MAX_CREATED_PER_DECISION = 500;

    private final JobArrays arrays;
    private final ElementWindow window;
    private final SchedulingContext context;
    private final ChangeLog changes;
    private final Set<UnfinishedArray> toReview = new LinkedHashSet<>();

    /** The arrays that want more elements than the service has room for, in the order in which they get their turn. */
    private final Set<UnfinishedArray> waitingForRoom = new LinkedHashSet<>();

    private ElementAllowance allowance = ElementAllowance.unlimited();
    private int openArrays;
    private int created;

    ArrayGate(JobArrays arrays, SchedulerSettings settings, SchedulingContext context, ChangeLog changes) {
        this.arrays = arrays;
        this.window = new ElementWindow(settings);
        this.context = context;
        this.changes = changes;
    }

    void setAllowance(ElementAllowance forNextDecision) {
        allowance = forNextDecision;
    }

    @Override
    public boolean hold(Job job) {
        UnfinishedArray array = arrays.of(job);
        if (array == null) {
            return false;
        }
        if (job.equals(array.job)) {
            setOpen(array, array.stop() == null);
            return true;
        }
        if (array.isOpen && array.room() > 0) {
            array.admitted.add(job);
            return false;
        }
        array.held.add(job);
        changes.addHold(
                job,
                PoolStatus.Reason.ARRAY,
                array.isOpen
                        ? "array " + array.job.id() + " runs at most " + Text.count(array.limit(), "element")
                                + " at once"
                        : "waits until array " + array.job.id() + " may start");
        return true;
    }

    @Override
    public void review(Control control) {
        if (toReview.isEmpty() && arrays.newlyEnded().isEmpty() && waitingForRoom.isEmpty()) {
            return;
        }
        arrays.newlyEnded().forEach(element -> allowance.giveBack(element.spec()));
        created = 0;
        // Those that have waited for room go first. Else an array would take back what each of its elements frees.
        for (int turns = waitingForRoom.size(); turns > 0 && !allowance.isFull() && hasTimeLeft(); turns--) {
            review(takeFirst(waitingForRoom), control);
        }
        while (!toReview.isEmpty() && hasTimeLeft()) {
            review(takeFirst(toReview), control);
        }
        arrays.newlyEnded().clear();
    }

    @Override
    public long wakeAt() {
        return toReview.isEmpty() && !arrays.mustSettle() ? Micros.NEVER : context.now();
    }

    @Override
    public void jobWithdrawn(Job job) {
        UnfinishedArray array = arrays.of(job);
        if (array != null && job.equals(array.job)) {
            setOpen(array, false);
        } else if (array != null && (array.admitted.remove(job) || array.held.remove(job))) {
            toReview.add(array);
        }
    }

    @Override
    public void attemptStarted(Job job) {
        UnfinishedArray array = arrays.of(job);
        if (array != null) {
            array.admitted.remove(job.original());
            array.running.add(job.original());
            if (!array.hasStarted()) {
                array.start(context.now());
            }
            if (2 * array.admitted.size() < array.window && array.room() > 0 && array.hasPending()) {
                toReview.add(array);
            }
        }
    }

    @Override
    public void attemptEnded(Job job) {
        UnfinishedArray array = arrays.of(job);
        if (array != null) {
            // An element counts as running until the last of its copies has ended.
            if (job.original().runners().size() == 1) {
                array.running.remove(job.original());
            }
            toReview.add(array);
        }
    }

    private void setOpen(UnfinishedArray array, boolean open) {
        openArrays += (open ? 1 : 0) - (array.isOpen ? 1 : 0);
        array.isOpen = open;
        toReview.add(array);
        if (!open) {
            waitingForRoom.remove(array);
            context.arrayBacklog().set(array.job, 0);
        }
    }

    private void review(UnfinishedArray array, Control control) {
        while (!array.admitted.isEmpty() && (!array.isOpen || array.room() < 0)) {
            control.recheck(array.admitted.last());
        }
        while (array.isOpen && array.room() > 0 && !array.held.isEmpty()) {
            control.recheck(array.held.first());
        }
        // The calls above have asked for another review, which has nothing left to do.
        toReview.remove(array);
        if (array.isOpen) {
            expand(array, control);
            context.arrayBacklog()
                    .set(array.job, (long) array.progress().count(ElementState.PENDING) * array.job.width());
        }
    }

    private void expand(UnfinishedArray array, Control control) {
        array.window = window.sizeFor(array.job, array.running.size(), openArrays);
        while (array.admitted.size() < array.window && array.room() > 0 && array.hasPending()) {
            if (!hasTimeLeft()) {
                toReview.add(array);
                return;
            }
            // An array may always have one element. Jobs that wait for it could otherwise fill the service for good.
            if (allowance.isFull() && !(array.admitted.isEmpty() && array.running.isEmpty())) {
                waitingForRoom.add(array);
                return;
            }
            Job element = arrays.create(array, array.nextPending());
            allowance.take(element.spec());
            created++;
            int attempts = element.record().attempts().size();
            if (attempts < element.record().lastAllowedAttempt()) {
                control.recheck(element);
            } else {
                control.end(
                        element,
                        new Outcome(
                                Outcome.Reason.CANCELLED,
                                "it has had " + attempts + " attempts, and may have no more",
                                null,
                                null));
            }
        }
    }

    private boolean hasTimeLeft() {
        return created < MAX_CREATED_PER_DECISION;
    }

    private static UnfinishedArray takeFirst(Set<UnfinishedArray> set) {
        Iterator<UnfinishedArray> inOrder = set.iterator();
        UnfinishedArray first = inOrder.next();
        inOrder.remove();
        return first;
    }
}
