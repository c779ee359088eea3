package io.muster.dispatcher.metrics;

import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import java.util.stream.Stream;

/** Says which jobs count toward the metrics of the longest wait, and since when. */
final class JobWaits {
    static final String HELP = "Of the jobs that are yet to start, unless they name a reservation or wait for a hold, "
            + "startAfter, a budget, a drain or a dependency";

    private JobWaits() {}

    /** The jobs that are yet to start, unless their user, a budget, a drain, a reservation of their own or a dependency holds them. */
    static Stream<Submission> yetToStart(State state) {
        return state.jobs()
                .queued()
                .filter(job -> job.isNew() && !job.spec().hold() && job.spec().reservation() == null)
                .filter(job -> !state.softState().isWaitingForDependency(job.id()))
                .map(JobRecord::submission)
                .filter(job -> !job.isArray()
                        && !state.drainsAndBudgets().drainedPools().contains(job.pool())
                        && !state.drainsAndBudgets().budgetOf(job.queue()).holdsJobs());
    }

    static long since(Submission job) {
        return Math.max(job.waitsFrom(), job.createdAt());
    }
}
