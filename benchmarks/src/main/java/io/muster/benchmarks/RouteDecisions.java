package io.muster.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.policies.Scheduler;
import io.muster.policies.SchedulerSnapshot;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.SchedulingHistory;
import io.muster.settings.RouteRule;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.SettingsReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * Prints the processor time of a decision while many jobs wait at a route. One pool is free, but so dear and so slow to
 * lease from that no job gains by going there. That is the worst case, because a rule stops once all pools are full.
 */
final class RouteDecisions {
    private static final int DECISIONS = 50;
    private static final String SETTINGS = """
            pools:
              near: {policy: backfill, maxWorkers: 64, pricePerHour: 1}
              far: {policy: backfill, maxWorkers: 64, pricePerHour: 100}
            routes: {route: {pools: [near, far], rule: %s}}
            """;

    private RouteDecisions() {}

    static void measure() {
        for (RouteRule rule : RouteRule.values()) {
            System.out.printf(
                    Locale.ROOT,
                    "a decision under %s: %.2f ms with 2,000 waiting jobs, %.2f ms with 100,000%n",
                    rule,
                    millisPerDecision(rule, 2000),
                    millisPerDecision(rule, 100_000));
        }
    }

    private static double millisPerDecision(RouteRule rule, int jobs) {
        Scheduler scheduler = withSlowLeases(
                SettingsReader.readSchedulerSettings(SETTINGS.formatted(rule).getBytes(UTF_8)));
        SplittableRandom random = new SplittableRandom(1);
        for (int number = 0; number < jobs; number++) {
            JobSpec spec = JobSpec.builder(JobCommand.shell("work"))
                    .id("j" + number)
                    .pool("route")
                    .queue("default")
                    .tasks(1 << random.nextInt(4))
                    .estimate(Duration.ofSeconds(random.nextInt(1, 600)))
                    .build();
            scheduler.submit(spec, "benchmark", id -> false);
        }
        // The first round warms the JVM up.
        timeDecisions(scheduler);
        return timeDecisions(scheduler) / 1e6 / DECISIONS;
    }

    private static long timeDecisions(Scheduler scheduler) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadCpuTime();
        for (int decision = 0; decision < DECISIONS; decision++) {
            scheduler.decide();
        }
        return threads.getCurrentThreadCpuTime() - before;
    }

    private static Scheduler withSlowLeases(SchedulerSettings settings) {
        SchedulingHistory history = new SchedulingHistory(settings.sharing());
        WorkerCause cause = new WorkerCause(WorkerCause.Reason.JOBS_WAITING, "");
        history.workerReady(WorkerRecord.requested(1, 1, settings.pool("far"), WorkerKind.PLAIN, cause, 0)
                .ready(10_000 * Micros.HOUR));
        return new Scheduler(settings, new SchedulerSnapshot(Counters.START, List.of(), List.of(), history));
    }
}
