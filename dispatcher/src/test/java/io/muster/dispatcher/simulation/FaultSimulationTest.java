package io.muster.dispatcher.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobAction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** {@code -Dseeds=N} runs more seeds, from {@code -DfirstSeed} on, and {@code -Dseed=S} replays one and prints all that happened. */
class FaultSimulationTest {
    private static final Logger LOG = Logger.getLogger("io.muster");
    private static final List<String> CASES_TO_REACH = List.of(
            "PREEMPTED",
            "replica AGREED",
            "replica OUTVOTED",
            "DEPENDENCY_FAILED",
            "QUEUE_LIMIT",
            "OTHERS_FIRST",
            "ROUTING",
            "LOCALITY",
            "routed again",
            "backfilled by a route",
            "rule min-min",
            "rule max-min",
            "rule cheapest",
            "shape spot",
            "shape small",
            "shape large",
            "shorter first",
            "narrower",
            "grown",
            "time slice",
            "TIME_SLICE",
            "moved",
            "array at its limit",
            "a copy won",
            "an original won",
            "resent after a change",
            "reservation started",
            "reservation ended",
            "reservation cancelled",
            "started in its reservation",
            "unused reservation",
            "retried with dependants",
            "time limit of a running task");

    @BeforeAll
    static void silence() {
        LOG.setLevel(Level.OFF);
    }

    @Test
    void invariantsHoldUnderRandomFaults() {
        Long only = Long.getLong("seed");
        long first = Long.getLong("firstSeed", 1);
        Set<String> reasons = ConcurrentHashMap.newKeySet();
        Map<SimulatedEnvironment.Fault, Integer> injected = new ConcurrentSkipListMap<>();

        Map<Long, AssertionError> failures = new ConcurrentSkipListMap<>();
        Map<String, Integer> outcomes = new ConcurrentSkipListMap<>();
        (only == null ? LongStream.range(first, first + Long.getLong("seeds", 400)) : LongStream.of(only))
                .parallel()
                .forEach(seed -> {
                    SimulationRun run = new SimulationRun(seed);
                    try {
                        run.runToEnd()
                                .env
                                .injectedCounts
                                .forEach((fault, times) -> injected.merge(fault, times, Integer::sum));
                        reasons.addAll(run.checker.reasons);
                        outcomes.merge("resumed cascades", run.storeChecker.resumedCascades, Integer::sum);
                        if (run.broker.deletions > 0) {
                            outcomes.merge(
                                    run.stoppedForLoss ? "stopped for a loss" : "mended a loss", 1, Integer::sum);
                        }
                    } catch (AssertionError | RuntimeException e) {
                        failures.put(
                                seed,
                                new AssertionError(
                                        "-Dseed=" + seed + " with " + run.env.enabledFaults + ": " + e.getMessage(),
                                        e));
                    } finally {
                        if (only != null) {
                            run.checker.history.forEach(System.out::println);
                        }
                    }
                });

        System.out.println("Faults struck: " + injected + "; " + outcomes);
        failures.values().stream().limit(20).forEach(failure -> System.out.println(failure.getMessage()));
        failures.values().stream().findFirst().ifPresent(failure -> {
            throw new AssertionError(failures.size() + " seeds failed", failure);
        });
        if (only == null) {
            assertThat(injected).as("every kind of fault struck").hasSize(SimulatedEnvironment.Fault.values().length);
            assertThat(outcomes.get("resumed cascades")).isPositive();
            assertThat(outcomes).containsKey("mended a loss");
            assertThat(reasons).containsAll(CASES_TO_REACH);
            for (JobAction action : JobAction.values()) {
                Stream.of("job ", "array ", "element ")
                        .forEach(kind -> assertThat(reasons).contains(kind + action.pastTense()));
            }
        }
    }

    @Test
    void aSeedAlwaysGivesTheSameHistory() {
        for (long seed = 1; seed <= 10; seed++) {
            assertThat(new SimulationRun(seed).runToEnd().checker.history)
                    .hasSizeGreaterThan(50)
                    .isEqualTo(new SimulationRun(seed).runToEnd().checker.history);
        }
    }
}
