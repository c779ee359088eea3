package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobState;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.WorkerRecord;
import io.muster.settings.SchedulerSettings;
import java.util.Collection;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks each order to stop that ends a time slice or moves a gang. */
final class TurnInvariants {
    private TurnInvariants() {}

    static void check(
            JobRecord before,
            JobRecord job,
            long now,
            SchedulerSettings settings,
            Collection<JobRecord> jobs,
            Supplier<Stream<WorkerRecord>> idle) {
        AttemptRecord attempt = job.lastAttempt();
        Outcome outcome = attempt.outcome();
        if (outcome == null || !outcome.endsTurn() || before.lastAttempt().outcome() != null) {
            return;
        }
        assertThat(job.spec().preemptible())
                .as("only a preemptible gang takes turns")
                .isTrue();
        if (outcome.movesTo() == null) {
            assertThat(now - attempt.startedAt())
                    .as("a gang gets a whole slice")
                    .isGreaterThanOrEqualTo(
                            Micros.of(settings.pool(attempt.pool()).backfill().timeSlice()));
            assertThat(jobs)
                    .as("a slice ends for a waiting job of another queue, of no lower priority")
                    // A further replica waits while its job runs.
                    .anyMatch(other ->
                            (other.state() == JobState.QUEUED || other.spec().replicas() != null)
                                    && outcome.message().contains("job " + other.id() + " ")
                                    && !other.submission()
                                            .queue()
                                            .equals(job.submission().queue())
                                    && other.spec().priority() >= job.spec().priority());
        } else {
            assertThat(job.spec().checkpoint())
                    .as("a gang moves through its checkpoint")
                    .isTrue();
            assertThat(idle.get())
                    .as("a gang stops to move only once cheaper workers are idle")
                    .filteredOn(worker -> worker.pool().equals(outcome.movesTo())
                            && worker.pricePerHour()
                                            .compareTo(
                                                    attempt.placements().get(0).pricePerHour())
                                    < 0)
                    .hasSizeGreaterThanOrEqualTo(attempt.placements().size());
        }
    }
}
