package io.muster.dispatcher.view;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Routing;
import io.muster.policies.facts.Submission;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Why a job waits, where it runs, or how it ended. */
record JobStatus(String reason, String message) {
    static final String OLDER_DISPATCHER =
            "shapes need feature level 2, but a dispatcher runs an older release; upgrade or stop it";

    /** The scheduler's loop drains a pool with shapes by itself while it cannot raise the stored feature level. */
    static boolean isHeldForUpgrade(String pool, State state) {
        return state.featureLevel() < FeatureLevel.SECOND
                && state.softState().poolStatus(pool).drained()
                && !state.drainsAndBudgets().drainedPools().contains(pool);
    }

    static JobStatus of(JobRecord job, State state, long now) {
        Outcome outcome = job.outcome();
        if (outcome != null) {
            return new JobStatus(outcome.reason().name(), outcome.message());
        }
        Outcome lastOutcome =
                job.attempts().isEmpty() ? null : job.lastAttempt().outcome();
        if (job.state() == JobState.RUNNING) {
            Duration limit = job.spec().timeLimit();
            if (lastOutcome == null && limit != null && now - job.lastAttempt().startedAt() > Micros.of(limit)) {
                // Agents enforce the time limit themselves, and report it only after the grace period.
                return new JobStatus(
                        "STOPPING",
                        "its tasks are being stopped: they reached the time limit of " + Durations.format(limit));
            }
            return lastOutcome == null
                    ? new JobStatus(
                            "RUNNING",
                            "attempt " + job.lastAttempt().number() + " runs on " + workersOf(job)
                                    + copiesSuffix(job)
                                    + routingSuffix(job.lastAttempt().routedBecause())
                                    + (job.spec().hold() ? "; the job is held, so no further attempt would start" : ""))
                    : new JobStatus("STOPPING", "its tasks are being stopped: " + lastOutcome.message());
        }
        Submission.Element element = job.submission().element();
        if (element != null
                && state.jobs().array(job).filter(array -> array.isPending(job)).isPresent()) {
            return new JobStatus(PoolStatus.Reason.ARRAY.name(), "waits for its turn in array " + element.array());
        }
        if (job.isNew()
                && !job.spec().hold()
                && state.drainsAndBudgets().budgetOf(job.submission().queue()).holdsJobs()) {
            return new JobStatus(
                    "BUDGET_SPENT",
                    "queue " + job.submission().queue()
                            + " has spent this month's budget; the job waits for the next month, or a larger budget");
        }
        PoolStatus.Wait wait = waitOf(job, state);
        String previousAttempt = lastOutcome == null
                ? ""
                : " (attempt " + job.lastAttempt().number() + " ended: " + lastOutcome.message() + ")";
        return new JobStatus(
                wait.reason().name(),
                wait.message()
                        + routingSuffix(state.softState()
                                .routedJobs()
                                .of(job.id())
                                .map(Routing::reason)
                                .orElse(null))
                        + previousAttempt);
    }

    private static PoolStatus.Wait waitOf(JobRecord job, State state) {
        if (state.jobs()
                .latest(job)
                .filter(latest -> latest.record().state() == JobState.QUEUED)
                .isEmpty()) {
            // An event shows the job as it was at that change. This job stopped waiting later in the same decision.
            return new PoolStatus.Wait(
                    PoolStatus.Reason.SCHEDULING,
                    "needs " + Text.count(job.spec().fewestTasks(), "worker"));
        }
        PendingStatus pending = state.softState()
                .pendingJobs()
                .getOrDefault(job.id(), PendingStatus.onArrival(job.spec().fewestTasks()));
        String pool = state.softState()
                .routedJobs()
                .of(job.id())
                .map(Routing::pool)
                .orElse(job.submission().pool());
        if (!state.softState().poolStatuses().containsKey(pool)) {
            return requireNonNullElse(
                    pending.hold(),
                    new PoolStatus.Wait(PoolStatus.Reason.SCHEDULING, "route " + pool + " has not chosen a pool"));
        }
        if (isHeldForUpgrade(pool, state)) {
            return new PoolStatus.Wait(
                    PoolStatus.Reason.POOL_DRAINED, "pool " + pool + " starts no gangs: " + OLDER_DISPATCHER);
        }
        return state.softState()
                .poolStatus(pool)
                .explain(
                        job.submission(),
                        pending,
                        worker -> state.jobs().taskOn(worker).isPresent());
    }

    private static String workersOf(JobRecord job) {
        AttemptRecord attempt = job.lastAttempt();
        int width = attempt.placements().size();
        return (width < job.spec().tasks()
                        ? width + " of up to " + job.spec().tasks() + " workers"
                        : Text.count(width, "worker"))
                + (attempt.shape() == null ? "" : " of shape " + attempt.shape());
    }

    private static String copiesSuffix(JobRecord job) {
        List<String> others = job.runningAttempts().stream()
                .filter(attempt -> attempt.outcome() == null)
                .skip(1)
                .map(attempt -> Integer.toString(attempt.number()))
                .toList();
        if (others.isEmpty()) {
            return "";
        }
        boolean isReplicated = job.lastAttempt().replica() != null;
        return others.size() == 1
                ? "; attempt " + others.get(0) + ", a " + (isReplicated ? "replica" : "copy") + ", runs beside it"
                : "; attempts " + String.join(", ", others) + " are " + (isReplicated ? "replicas" : "copies")
                        + " that run beside it";
    }

    private static String routingSuffix(@Nullable String reason) {
        return reason == null ? "" : "; " + reason;
    }
}
