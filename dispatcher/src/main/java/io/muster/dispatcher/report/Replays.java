package io.muster.dispatcher.report;

import io.muster.api.Micros;
import io.muster.api.report.PolicyResult;
import io.muster.api.settings.PolicyName;
import io.muster.api.settings.PoolSettings;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.simulator.Arrival;
import io.muster.simulator.Candidate;
import io.muster.simulator.Comparison;
import io.muster.simulator.Workload;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Replays a pool's real jobs under each policy: one replay at a time, of bounded size, and each only once. */
public final class Replays {
    private static final int MOST_JOBS = 20_000;
    private static final long MOST_TASKS = 500_000;
    private static final int REMEMBERED = 64;

    /** Finished jobs never change, so which jobs they are says all about them. */
    private record Key(String pool, int jobs, long arrivalsDigest, long leaseDelay, long releaseDelay) {}

    private final Map<Key, List<PolicyResult>> remembered = new LinkedHashMap<>();

    public List<PolicyResult> compareLastDay(State state, PoolSettings pool, long now) {
        return compare(state, pool, Period.lastDay(now));
    }

    /** The pool's own policy first, as the baseline; nothing if no job ran. */
    List<PolicyResult> compare(State state, PoolSettings pool, Period period) {
        Deque<JobRecord> jobs = latestJobs(state, pool, period);
        if (jobs.isEmpty()) {
            return List.of();
        }
        List<WorkerRecord> workers = Stream.concat(
                        state.workers().leased().stream(), state.workers().goneSince(period.from()).stream())
                .filter(worker -> worker.pool().equals(pool.name()) && worker.readyAt() < period.to())
                .toList();
        long leaseDelay =
                meanToTheMillisecond(workers.stream().mapToLong(worker -> worker.readyAt() - worker.askedAt()));
        long releaseDelay = meanToTheMillisecond(workers.stream()
                .filter(WorkerRecord::hasGone)
                .mapToLong(worker -> worker.goneAt() - worker.releasedAt()));
        long digest = jobs.stream()
                .mapToLong(job -> job.submission().arrival())
                .reduce(0, (sum, arrival) -> 1_000_003 * sum + arrival);
        return replay(
                new Key(
                        pool.name(),
                        jobs.size(),
                        digest,
                        Math.min(leaseDelay, Micros.of(pool.leaseTimeout())),
                        releaseDelay),
                pool,
                jobs);
    }

    private synchronized List<PolicyResult> replay(Key key, PoolSettings pool, Collection<JobRecord> jobs) {
        List<PolicyResult> results = remembered.computeIfAbsent(key, missing -> {
            List<Arrival> arrivals = jobs.stream()
                    .sorted(Comparator.comparingLong(job -> job.submission().arrival()))
                    .map(job -> new Arrival(
                            job.id(),
                            job.submission().at(),
                            job.runTime(),
                            job.spec().tasks()))
                    .toList();
            List<Candidate> candidates = Stream.concat(Stream.of(pool.policy()), Stream.of(PolicyName.values()))
                    .distinct()
                    .map(policy -> new Candidate(
                            pool.withPolicy(policy),
                            Micros.toDuration(key.leaseDelay()),
                            Micros.toDuration(key.releaseDelay()),
                            Map.of()))
                    .toList();
            return new Comparison(pool.name(), Workload.of(arrivals), candidates).runInOrder(Comparison.Observers.NONE);
        });
        if (remembered.size() > REMEMBERED) {
            remembered.remove(remembered.keySet().iterator().next());
        }
        return results;
    }

    private static Deque<JobRecord> latestJobs(State state, PoolSettings pool, Period period) {
        Deque<JobRecord> latest = new ArrayDeque<>();
        long tasks = 0;
        for (JobRecord job : Reports.ran(state, period).toList()) {
            if (job.submission().pool().equals(pool.name()) && job.spec().tasks() <= pool.maxWorkers()) {
                latest.add(job);
                tasks += job.spec().tasks();
            }
            while (latest.size() > MOST_JOBS || tasks > MOST_TASKS) {
                tasks -= latest.remove().spec().tasks();
            }
        }
        return latest;
    }

    private static long meanToTheMillisecond(LongStream micros) {
        return Math.round(micros.average().orElse(0) / 1000) * 1000;
    }
}
