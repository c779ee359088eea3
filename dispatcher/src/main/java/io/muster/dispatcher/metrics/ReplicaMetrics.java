package io.muster.dispatcher.metrics;

import io.muster.api.event.Rejection;
import io.muster.api.job.Replication;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Replica;
import io.muster.policies.status.Change;
import io.muster.settings.LiveSettings;
import io.muster.settings.PoolSettings;
import io.muster.settings.Settings;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The leader's metrics of the replicas and the resting machines of each external pool. */
public final class ReplicaMetrics implements CommitListener {
    private final MusterMetrics metrics;
    private final LiveSettings settings;
    private final CommittedState committed;
    private final Clock clock;
    private boolean isRegistered;

    public ReplicaMetrics(MusterMetrics metrics, LiveSettings settings, CommittedState committed, Clock clock) {
        this.metrics = metrics;
        this.settings = settings;
        this.committed = committed;
        this.clock = clock;
    }

    /** {@link MusterMetrics} removes the metrics. */
    @Override
    public void unloading() {
        isRegistered = false;
    }

    /** {@link PoolMetrics} removes the metrics of a pool that is gone. */
    @Override
    public void reloaded(Settings before, Settings after, @Nullable State state) {
        isRegistered = false;
    }

    @Override
    public void committed(State state, List<Change> changes, List<Rejection> rejections) {
        if (!isRegistered) {
            isRegistered = true;
            settings.get().pools().values().stream()
                    .filter(PoolSettings::isExternal)
                    .forEach(pool -> register(pool.name()));
        }
        for (Change change : changes) {
            if (change instanceof Change.OfJob ofJob
                    && ofJob.step() == Change.JobStep.ENDED
                    && Replication.isAskedBy(ofJob.job().spec())) {
                count(ofJob.job());
            }
        }
    }

    private void count(JobRecord job) {
        for (AttemptRecord attempt : job.attemptsOfRun()) {
            Replica replica = attempt.replica();
            if (replica != null && replica.verdict() != null) {
                replicas(job.pool(), replica.verdict()).accept(1);
            }
        }
        if (!job.submission().isArray() && Objects.requireNonNull(job.outcome()).reason() == Outcome.Reason.NO_QUORUM) {
            jobsWithoutQuorum(job.pool()).accept(1);
        }
    }

    private void register(String pool) {
        Stream.of(Replica.Verdict.values()).forEach(verdict -> replicas(pool, verdict));
        jobsWithoutQuorum(pool);
        metrics.gauge(
                "muster_resting_machines",
                "Machines that rest after being outvoted",
                () -> restingIn(pool),
                Map.of("pool", pool));
    }

    private LongConsumer replicas(String pool, Replica.Verdict verdict) {
        return metrics.counter(
                "muster_replicas", "Replicas that were judged", Map.of("pool", pool, "verdict", verdict.name()));
    }

    private LongConsumer jobsWithoutQuorum(String pool) {
        return metrics.counter("muster_jobs_without_quorum", "Jobs whose replicas did not agree", Map.of("pool", pool));
    }

    private long restingIn(String pool) {
        State state = committed.get();
        long now = state.now(clock);
        return state.workers().reputations().stream()
                .filter(reputation -> reputation.pool().equals(pool) && reputation.isResting(now))
                .count();
    }
}
