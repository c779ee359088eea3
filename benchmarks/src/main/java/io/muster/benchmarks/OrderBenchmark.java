package io.muster.benchmarks;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.Names;
import io.muster.api.report.Measures;
import io.muster.settings.FairShareSettings;
import io.muster.settings.JobOrder;
import io.muster.settings.PoolSettings;
import io.muster.simulator.comparison.Scenario;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.trace.Trace;
import io.muster.simulator.trace.TraceHints;
import io.muster.simulator.trace.Traces;
import io.muster.simulator.workload.Workload;
import io.muster.simulator.workload.WorkloadJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Prints the waits on real traces under each {@code order}, and what users gain by understating their run times. */
public final class OrderBenchmark {
    /** One user in this many lies. */
    private static final int LIARS = 5;

    private static final Map<String, UnaryOperator<WorkloadJob>> LIES = lies();

    private OrderBenchmark() {}

    /** Each argument is a trace, its pool sizes, and the names of its columns if it has no header, joined by colons. */
    public static void main(String[] args) {
        for (String argument : args) {
            String[] parts = argument.split(":", -1);
            List<String> columns = parts.length > 2 ? List.of(parts[2].split(",", -1)) : List.of();
            Trace trace = Traces.read(Path.of(parts[0]), new TraceHints(columns, null, null, false));
            int[] sizes = Stream.of(parts[1].split(",", -1))
                    .mapToInt(Integer::parseInt)
                    .toArray();
            for (int workers : sizes) {
                compareOrders(
                        Path.of(parts[0]).getFileName() + ", " + workers + " workers",
                        trace.withoutJobsWiderThan(job -> workers).jobs(),
                        workers);
            }
            List<WorkloadJob> jobs = trace.withoutJobsWiderThan(job -> sizes[0]).jobs();
            if (jobs.stream().anyMatch(OrderBenchmark::isOfALiar)) {
                compareLies(jobs, sizes[0]);
            }
        }
    }

    private static void compareOrders(String title, List<WorkloadJob> jobs, int workers) {
        for (JobOrder order : JobOrder.values()) {
            Measures measures = simulate(jobs, workers, order, SimulationObserver.NONE);
            System.out.printf(
                    Locale.ROOT,
                    "%s, %s: mean wait %,.0f s, bounded slowdown %.1f, longest wait %.2f days%n",
                    title,
                    order,
                    measures.meanWaitSeconds(),
                    measures.meanBoundedSlowdown(),
                    measures.maxWaitSeconds() / Duration.ofDays(1).toSeconds());
        }
    }

    private static void compareLies(List<WorkloadJob> jobs, int workers) {
        LIES.forEach((title, lie) -> {
            LongSummaryStatistics waits = new LongSummaryStatistics();
            List<WorkloadJob> declared = jobs.stream()
                    .map(job -> isOfALiar(job) ? lie.apply(job) : job)
                    .toList();
            simulate(declared, workers, JobOrder.SHORTEST, new SimulationObserver() {
                @Override
                public void jobEnded(WorkloadJob job, Completion completion) {
                    if (isOfALiar(job)) {
                        waits.accept(completion.firstStart() - job.submitTime());
                    }
                }
            });
            System.out.printf(
                    Locale.ROOT,
                    "  one user in %d declares %s: their mean wait %,.0f s%n",
                    LIARS,
                    title,
                    waits.getAverage() / Micros.SECOND);
        });
    }

    private static Map<String, UnaryOperator<WorkloadJob>> lies() {
        long minute = 60 * Micros.SECOND;
        Map<String, UnaryOperator<WorkloadJob>> lies = new LinkedHashMap<>();
        lies.put("what the trace has", job -> job);
        lies.put(
                "a tenth of that",
                job -> declaring(job, Micros.of(requireNonNull(job.spec().estimate())) / 10));
        lies.put("a minute for every job", job -> declaring(job, minute));
        lies.put("a minute for one job in five", job -> job.id().hashCode() % 5 == 0 ? declaring(job, minute) : job);
        return lies;
    }

    private static WorkloadJob declaring(WorkloadJob job, long estimate) {
        return job.withEstimate(estimate, job.spec().name());
    }

    /** The readers of traces name a job after its user. */
    private static boolean isOfALiar(WorkloadJob job) {
        String user = job.spec().name();
        return user != null && job.spec().estimate() != null && user.hashCode() % LIARS == 0;
    }

    private static Measures simulate(List<WorkloadJob> jobs, int workers, JobOrder order, SimulationObserver observer) {
        String size = Integer.toString(workers);
        PoolSettings pool = PoolSettings.of(
                Names.DEFAULT,
                Map.of("policy", "backfill", "order", order.toString(), "minWorkers", size, "maxWorkers", size));
        return Scenario.of(pool, FairShareSettings.DEFAULT, Duration.ZERO, Duration.ZERO, Map.of())
                .simulate(Workload.of(jobs), 0, observer);
    }
}
