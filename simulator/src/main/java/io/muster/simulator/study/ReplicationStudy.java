package io.muster.simulator.study;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Replication;
import io.muster.api.report.Measures;
import io.muster.api.report.ReplicationResult;
import io.muster.settings.PoolSettings;
import io.muster.settings.SchedulerSettings;
import io.muster.simulator.engine.Simulation;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.workload.ProviderDelays;
import io.muster.simulator.workload.WorkloadJob;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Runs the same jobs on one external pool under several ways of replication, and counts the wrong results that pass.
 *
 * @param jobs the jobs for each seed, which must all have one task
 */
public record ReplicationStudy(
        SchedulerSettings settings, String pool, LongFunction<List<WorkloadJob>> jobs, int runs, long firstSeed) {
    public static final String NONE = "none";

    private static final String ADAPTIVE = "adaptive";
    private static final Pattern FORM = Pattern.compile("(\\d{1,2})of(\\d{1,2})(-adaptive)?");

    public ReplicationStudy {
        check(runs >= 1 && runs <= 1000, "--runs", "must be from 1 to 1,000");
        check(
                settings.pools().containsKey(pool)
                        && settings.pool(pool).isExternal()
                        && !settings.pool(pool).policy().isEarlyBinding(),
                "--replication",
                "needs a pool with provider external and policy backfill, which " + pool + " is not");
    }

    /** Independent jobs that are all submitted at once, and take from 30 to 90 minutes. */
    public static LongFunction<List<WorkloadJob>> bagOf(int count) {
        check(count >= 1 && count <= 1_000_000, "--jobs", "must be from 1 to 1,000,000");
        return seed -> {
            SplittableRandom random = new SplittableRandom(seed);
            return IntStream.rangeClosed(1, count)
                    .mapToObj(number -> new WorkloadJob(
                            Integer.toString(number), 0, random.nextLong(Micros.HOUR / 2, Micros.HOUR * 3 / 2), 1))
                    .toList();
        };
    }

    /** Each name is {@code none}, {@code adaptive}, or such as {@code 2of3} or {@code 3of3-adaptive}. */
    public ReplicationResult run(List<String> names) {
        names.forEach(name -> checkFits(name, settings.pool(pool)));
        List<Run> once = runsOf(NONE);
        List<ReplicationResult.Row> rows = new ArrayList<>();
        for (String name : names) {
            List<Run> all = name.equals(NONE) ? once : runsOf(name);
            rows.add(new ReplicationResult.Row(
                    name,
                    all.stream().mapToLong(run -> run.counts.jobs).sum(),
                    all.stream().mapToLong(run -> run.counts.wrong).sum(),
                    all.stream().mapToLong(run -> run.counts.failed).sum(),
                    100 * (busyOf(all) / Math.max(Double.MIN_NORMAL, busyOf(once)) - 1),
                    all.stream()
                                    .mapToDouble(run -> run.measures.makespanSeconds())
                                    .sum()
                            / runs));
        }
        return new ReplicationResult(rows);
    }

    private record Run(Counts counts, Measures measures) {}

    private static final class Counts implements SimulationObserver {
        long jobs;
        long wrong;
        long failed;

        @Override
        public void resultGiven(Result result) {
            jobs++;
            wrong += result == Result.WRONG ? 1 : 0;
            failed += result == Result.NO_QUORUM ? 1 : 0;
        }
    }

    private List<Run> runsOf(String name) {
        return LongStream.range(0, runs)
                .mapToObj(run -> simulate(name, firstSeed + run))
                .toList();
    }

    private Run simulate(String name, long seed) {
        List<WorkloadJob> replicated = jobs.apply(seed).stream()
                .map(job -> new WorkloadJob(
                        job.id(),
                        job.submitTime(),
                        job.runTime(),
                        job.tasks(),
                        replicated(job.spec(), name).buildUnchecked(),
                        job.element(),
                        job.uploadBytes()))
                .toList();
        Counts counts = new Counts();
        return new Run(
                counts, Simulation.run(settings, pool, replicated, new ProviderDelays(() -> 0, () -> 0, seed), counts));
    }

    private static void checkFits(String name, PoolSettings pool) {
        try {
            JobSpec job = replicated(new WorkloadJob("", 0, 0, 1).spec(), name).build();
            check(
                    !Replication.isAskedBy(job) || Replication.of(job).maxReplicas() <= pool.maxWorkers(),
                    name,
                    "may need " + Replication.of(job).maxReplicas() + " machines, but maxWorkers is "
                            + pool.maxWorkers());
        } catch (InvalidInputException e) {
            throw e.at("--replication");
        }
    }

    private static JobSpec.Builder replicated(JobSpec job, String name) {
        JobSpec.Builder plain =
                job.toBuilder().replicas(null).quorum(null).maxReplicas(null).adaptive(name.endsWith(ADAPTIVE));
        if (name.equals(NONE) || name.equals(ADAPTIVE)) {
            return plain;
        }
        Matcher counts = FORM.matcher(name);
        if (!counts.matches()) {
            throw new InvalidInputException(
                    Text.quote(name) + " is not known; write none, adaptive, or such as 2of3 or 3of3-adaptive");
        }
        return plain.quorum(Integer.valueOf(counts.group(1))).replicas(Integer.valueOf(counts.group(2)));
    }

    private static double busyOf(List<Run> all) {
        return all.stream().mapToDouble(run -> run.measures.busySeconds()).sum();
    }
}
