package io.muster.dispatcher.history;

import static java.util.Objects.requireNonNullElse;

import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Turns;
import io.muster.policies.ledger.Charge;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/**
 * Workers of one price that an attempt held for the same time.
 *
 * @param shape empty in a pool that lists none
 * @param loss the kind of loss that this is, or {@link CostPart#BUSY} if it is none
 * @param lostShare the fraction of it that is that loss
 */
record JobCharge(
        String pool, String shape, BigDecimal price, long from, long to, int workers, CostPart loss, double lostShare) {
    static List<JobCharge> of(JobRecord job) {
        List<JobCharge> charges = new ArrayList<>(job.attempts().size());
        for (AttemptRecord attempt : job.attempts()) {
            // An attempt that ended its time slice resumes from its checkpoint, so its work is not lost.
            CostPart loss = job.spec().checkpoint() && Turns.isTurn(attempt) ? CostPart.BUSY : lossOf(attempt);
            double share = loss == CostPart.UNUSED ? UnusedShare.of(job.spec().taskResources(), attempt) : 1;
            for (Charge charge : Charge.of(job.submission(), attempt, List.of())) {
                charges.add(new JobCharge(
                        attempt.pool(),
                        requireNonNullElse(attempt.shape(), ""),
                        charge.account().pricePerHour(),
                        charge.from(),
                        charge.to(),
                        charge.workers(),
                        loss,
                        share));
            }
        }
        return charges;
    }

    /** The worker time of this part that falls in [start, end). */
    long micros(CostPart part, long start, long end) {
        long busy = Math.max(0, Math.min(to, end) - Math.max(from, start)) * workers;
        if (part == CostPart.BUSY) {
            return busy;
        }
        return part == loss ? (long) Math.floor(busy * lostShare) : 0;
    }

    /** A user who cancels or requeues may well have what they wanted, and one who asks for copies pays for time, so that is no loss. */
    private static CostPart lossOf(AttemptRecord attempt) {
        Outcome outcome = attempt.outcome();
        if (outcome == null || !attempt.hasEnded()) {
            return CostPart.BUSY;
        }
        return switch (outcome.reason()) {
            case COMPLETED -> CostPart.UNUSED;
            case PREEMPTED -> CostPart.PREEMPTED;
            case TASK_FAILED, TIME_LIMIT, SILENCE_LIMIT, WORKER_LOST, NO_QUORUM -> CostPart.FAILED;
            case CANCELLED, DEPENDENCY_FAILED, REQUEUED, SUPERSEDED -> CostPart.BUSY;
        };
    }
}
