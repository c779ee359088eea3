package io.muster.policies.gates;

import io.muster.api.Micros;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobChange;
import io.muster.policies.facts.Submission;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import io.muster.policies.status.PoolStatus;
import java.time.temporal.ChronoUnit;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Keeps back a job that a user has held, or whose {@code startAfter} has not come. A held job needs no review, because
 * its release sends it through the gates again.
 */
final class HoldGate implements Gate {
    private final SchedulingContext context;
    private final ChangeLog changes;
    private final NavigableSet<Job> early =
            new TreeSet<>(StartOrder.by(job -> job.submission().startsAfter()));

    HoldGate(SchedulingContext context, ChangeLog changes) {
        this.context = context;
        this.changes = changes;
    }

    @Override
    public boolean hold(Job job) {
        Submission submission = job.submission();
        if (submission.spec().hold()) {
            changes.addHold(
                    job,
                    PoolStatus.Reason.HELD,
                    "held" + byWhom(submission) + "; it waits for: muster release " + job.id());
            return true;
        }
        if (submission.spec().startAfter() == null || submission.startsAfter() <= context.now()) {
            return false;
        }
        early.add(job);
        changes.addHold(
                job,
                PoolStatus.Reason.START_AFTER,
                "may not start before "
                        + Micros.toInstant(submission.startsAfter()).truncatedTo(ChronoUnit.SECONDS));
        return true;
    }

    @Override
    public void review(Control control) {
        while (wakeAt() <= context.now()) {
            control.recheck(early.first());
        }
    }

    @Override
    public long wakeAt() {
        return early.isEmpty() ? Micros.NEVER : early.first().submission().startsAfter();
    }

    @Override
    public void jobWithdrawn(Job job) {
        if (!early.isEmpty()) {
            early.remove(job);
        }
    }

    /** The history is bounded, so it may have lost the hold. */
    private static String byWhom(Submission job) {
        return job.changes().stream()
                .filter(change -> change.action() == JobAction.HOLD)
                .map(JobChange::user)
                .reduce((earlier, later) -> later)
                .map(user -> " by " + user)
                .orElse(job.submitted().hold() ? " since its submission" : "");
    }
}
