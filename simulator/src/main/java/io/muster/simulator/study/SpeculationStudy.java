package io.muster.simulator.study;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Micros;
import io.muster.api.job.SpeculationShare;
import io.muster.api.report.Measures;
import io.muster.api.report.SpeculationResult;
import io.muster.policies.facts.AttemptRecord;
import io.muster.settings.SchedulerSettings;
import io.muster.simulator.engine.Simulation;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.workload.ProviderDelays;
import io.muster.simulator.workload.WorkloadJob;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the same arrays without speculative copies, and then with each share.
 *
 * @param jobs the jobs for each seed
 */
public record SpeculationStudy(
        SchedulerSettings settings, String target, LongFunction<List<WorkloadJob>> jobs, int runs, long firstSeed) {
    private static final long MINUTE = 60 * Micros.SECOND;

    public SpeculationStudy {
        check(runs >= 1 && runs <= 1000, "--runs", "must be from 1 to 1,000");
        check(
                settings.poolsOf(target).stream()
                        .anyMatch(pool -> !pool.policy().isEarlyBinding()),
                "--speculate",
                "needs policy backfill, which " + target + " does not have");
    }

    /** One array whose elements take from 9 to 11 minutes. */
    public static LongFunction<List<WorkloadJob>> evenArray(int size) {
        return arrayOf(size, 1, random -> random.nextLong(9 * MINUTE, 11 * MINUTE));
    }

    public static LongFunction<List<WorkloadJob>> arrayOf(
            int size, int tasks, ToLongFunction<SplittableRandom> runTime) {
        check(size >= 1 && size <= 1_000_000, "--jobs", "must be from 1 to 1,000,000");
        return seed -> {
            SplittableRandom random = new SplittableRandom(seed);
            return asOneArray(IntStream.range(0, size)
                    .mapToObj(index -> new WorkloadJob("array_" + index, 0, runTime.applyAsLong(random), tasks))
                    .toList());
        };
    }

    /** Makes elements of the jobs, which keep only their run times. They must be equally wide. */
    public static List<WorkloadJob> asOneArray(List<WorkloadJob> jobs) {
        check(
                jobs.stream().map(WorkloadJob::tasks).distinct().count() <= 1,
                "--speculate",
                "makes one array of a trace that has none, so its jobs must all have the same number of tasks");
        return IntStream.range(0, jobs.size())
                .mapToObj(index -> new WorkloadJob(
                                jobs.get(index).id(),
                                0,
                                jobs.get(index).runTime(),
                                jobs.get(index).tasks())
                        .asElement(new WorkloadJob.Element("array", index, null), 0))
                .toList();
    }

    public SpeculationResult run(List<String> shares) {
        shares.forEach(SpeculationShare::parse);
        return new SpeculationResult(
                Stream.concat(Stream.of(rowFor(null)), shares.stream().map(this::rowFor))
                        .toList());
    }

    private static final class CopyCounts implements SimulationObserver {
        long copies;
        long won;

        @Override
        public void copyEnded(AttemptRecord copy) {
            copies++;
            won += copy.hasWon() ? 1 : 0;
        }
    }

    private SpeculationResult.Row rowFor(@Nullable String share) {
        CopyCounts counts = new CopyCounts();
        List<Measures> all = IntStream.range(0, runs)
                .mapToObj(run -> Simulation.run(
                        settings,
                        target,
                        jobs.apply(firstSeed + run).stream()
                                .map(job -> job.withSpeculation(mayHaveCopies(job) ? share : null))
                                .toList(),
                        new ProviderDelays(() -> 0, () -> 0, firstSeed + run),
                        counts))
                .toList();
        return new SpeculationResult.Row(
                share == null ? "none" : share,
                all.stream().mapToDouble(Measures::makespanSeconds).sum() / runs,
                all.stream().mapToDouble(Measures::busySeconds).sum() / runs,
                all.stream().mapToDouble(run -> run.cost().doubleValue()).sum() / runs,
                (double) counts.copies / runs,
                (double) counts.won / runs);
    }

    private static boolean mayHaveCopies(WorkloadJob job) {
        return job.element() != null && SpeculationShare.conflictIn(job.spec()).isEmpty();
    }
}
