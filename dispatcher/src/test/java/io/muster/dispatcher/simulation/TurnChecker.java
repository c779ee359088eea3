package io.muster.dispatcher.simulation;

import static io.muster.dispatcher.simulation.InvariantChecker.check;

import io.muster.api.Micros;
import io.muster.api.job.JobView;
import io.muster.api.pool.WorkerState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks each order to stop that ends a time slice or moves a gang, in the first commit that has it. */
final class TurnChecker {
    private final SimulationRun run;
    private final Set<List<Object>> seen = new HashSet<>();

    TurnChecker(SimulationRun run) {
        this.run = run;
    }

    static long turnsOf(JobView job) {
        return job.attempts().stream()
                .filter(attempt -> "PREEMPTED".equals(attempt.reason())
                        && attempt.message().matches("(?s)(its time slice ended|stopped to move).*"))
                .count();
    }

    void committed(State state) {
        for (JobRecord job : state.jobs().started()) {
            for (AttemptRecord attempt : job.runningAttempts()) {
                Outcome outcome = attempt.outcome();
                if (outcome != null && outcome.endsTurn() && seen.add(List.of(job.id(), attempt.startedAt()))) {
                    check(job.spec().preemptible(), "only a preemptible gang takes turns", job.id());
                    if (outcome.movesTo() == null) {
                        checkSlice(job, attempt, state);
                    } else {
                        checkMove(job, attempt, state);
                    }
                }
            }
        }
    }

    private void checkSlice(JobRecord job, AttemptRecord attempt, State state) {
        long slice =
                Micros.of(run.settings.pools().get(attempt.pool()).backfill().timeSlice());
        long ran = state.progress().counters().time() - attempt.startedAt();
        check(ran >= slice, "a gang gets a whole time slice", job.id() + " ran for " + ran);
        check(
                state.jobs()
                        .queued()
                        .anyMatch(other -> !other.submission()
                                        .queue()
                                        .equals(job.submission().queue())
                                && other.spec().priority() >= job.spec().priority()),
                "a time slice ends only for another queue's job of no lower priority",
                job.id());
        run.checker.reasons.add("time slice");
    }

    private void checkMove(JobRecord job, AttemptRecord attempt, State state) {
        long idle = state.workers()
                .leasedIn(attempt.outcome().movesTo())
                .filter(worker -> worker.state() == WorkerState.READY
                        && state.jobs().taskOn(worker.id()).isEmpty())
                .count();
        check(idle >= attempt.placements().size(), "a gang stops to move only once its new workers are idle", job.id());
        run.checker.reasons.add("moved");
    }
}
