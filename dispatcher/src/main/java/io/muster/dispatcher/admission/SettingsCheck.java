package io.muster.dispatcher.admission;

import static java.util.stream.Collectors.toMap;

import io.muster.api.job.JobState;
import io.muster.api.job.Replication;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.state.PoolLocations;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.settings.PoolSettings;
import io.muster.settings.Settings;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Checks that the settings still have a suitable pool for every unfinished job and leased worker. */
public record SettingsCheck(Settings settings) {
    public void check(State state) {
        Map<String, List<PoolSettings>> poolsBehind =
                settings.scheduler().names().stream().collect(toMap(name -> name, this::poolsAsWritten));
        Consumer<JobRecord> checkJob = job -> {
            List<PoolSettings> pools = poolsBehind.get(job.submission().pool());
            if (pools == null) {
                throw missing(job.submission().pool());
            }
            boolean waits = job.state() == JobState.QUEUED;
            // A replicated job sends further replicas to its pool while it runs.
            if (waits || (job.state() == JobState.RUNNING && Replication.isAskedBy(job.spec()))) {
                Admission.whyNoPoolCanRun(job.spec(), pools).ifPresent(why -> {
                    throw new FatalException("job " + job.id() + " still " + (waits ? "waits" : "runs") + ", and " + why
                            + "; keep the old setting until it has ended");
                });
            }
        };
        state.jobs().started().forEach(checkJob);
        state.jobs().queued().forEach(checkJob);
        state.workers().leased().forEach(this::checkPoolOf);
        settings.pools().values().forEach(pool -> checkLocationOf(pool, state));
    }

    /** Like {@link #check}, but it also knows the settings before, and so can refuse more. */
    public void checkReload(Settings before, State state) {
        checkRemovedQueues(before, state);
        checkReservations(before, state);
        if (settings.pools().equals(before.pools())
                && settings.scheduler().routes().equals(before.scheduler().routes())) {
            return;
        }
        check(state);
        SettingsCheck earlier = new SettingsCheck(before);
        for (JobRecord job : state.jobs().started()) {
            // A running job may have to run again.
            whyNoPoolCanRun(job)
                    .filter(why -> earlier.whyNoPoolCanRun(job).isEmpty())
                    .ifPresent(why -> {
                        throw new FatalException("job " + job.id() + " still runs, and " + why
                                + "; keep the old setting until it has ended");
                    });
        }
    }

    /**
     * A leader cannot find a pool's workers under another provider. A standby must not ask this, because the workers that
     * it sees may be those that the leader has leased from the new one.
     */
    public void checkProviders(Settings before, State state) {
        for (WorkerRecord worker : state.workers().leased()) {
            PoolSettings was = before.pools().get(worker.pool());
            if (was != null
                    && was.provider()
                            != settings.scheduler().pool(worker.pool()).provider()) {
                throw otherProvider(worker.pool());
            }
        }
    }

    /** Without its queue, a job would lose its secrets, and be free of the queue's quota and budget. */
    private void checkRemovedQueues(Settings before, State state) {
        Set<String> removed = new HashSet<>(before.queues().keySet());
        removed.removeAll(settings.queues().keySet());
        if (removed.isEmpty()) {
            return;
        }
        Stream.concat(state.jobs().started().stream(), state.jobs().queued())
                .filter(job -> removed.contains(job.submission().queue()))
                .findFirst()
                .ifPresent(job -> {
                    throw new FatalException("queue " + job.submission().queue() + " still has jobs, such as "
                            + job.id() + "; keep it until they have ended, or cancel them");
                });
    }

    /** A start never refuses this, because only a running service can cancel the reservation. */
    private void checkReservations(Settings before, State state) {
        for (ReservationRecord reservation : state.reservations().liveRecords()) {
            new ReservationAdmission(settings)
                    .whatIsMissing(reservation)
                    .filter(what -> new ReservationAdmission(before)
                            .whatIsMissing(reservation)
                            .isEmpty())
                    .ifPresent(what -> {
                        throw new FatalException(reservation.describe() + " still needs " + what
                                + "; keep the old setting until it is over, or cancel it");
                    });
        }
    }

    private Optional<String> whyNoPoolCanRun(JobRecord job) {
        return Admission.whyNoPoolCanRun(
                job.spec(), poolsAsWritten(job.submission().pool()));
    }

    /**
     * Hardware is no setting that the operator could put back. A job that is too large for today's machine must not keep
     * the service from starting, or nobody could cancel it.
     */
    private List<PoolSettings> poolsAsWritten(String name) {
        return settings.scheduler().poolsOf(name).stream()
                .map(pool -> pool.onLocalMachine(null))
                .toList();
    }

    private void checkPoolOf(WorkerRecord worker) {
        PoolSettings pool = settings.pools().get(worker.pool());
        if (pool == null) {
            throw missing(worker.pool());
        }
        if (pool.isExternal() == (worker.machine() == null)) {
            throw otherProvider(worker.pool());
        }
    }

    private void checkLocationOf(PoolSettings pool, State state) {
        if (PoolLocations.hasMoved(pool, settings, state)
                && state.workers().leasedIn(pool.name()).findAny().isPresent()) {
            throw new FatalException("pool " + pool.name()
                    + " still has workers in the namespace, cluster or provider that it had before, where these settings"
                    + " would not find them; keep the old settings until the pool is drained");
        }
    }

    private static FatalException missing(String pool) {
        return new FatalException("pool " + pool
                + " still has jobs or workers, but is not in the settings; put it back until they have ended");
    }

    private static FatalException otherProvider(String pool) {
        return new FatalException(
                "pool " + pool + " still has workers of another provider; drain it before changing that");
    }
}
