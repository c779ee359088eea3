package io.muster.dispatcher.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** {@code -Dseeds=N} runs more seeds, and {@code -Dseed=S} replays one and prints all that happened. */
class FaultSimulationTest {
    private static final Logger LOG = Logger.getLogger("io.muster");

    @BeforeAll
    static void silence() {
        LOG.setLevel(Level.OFF);
    }

    @Test
    void thePromisesHoldWhateverGoesWrong() {
        Long only = Long.getLong("seed");
        Set<String> reasons = ConcurrentHashMap.newKeySet();
        Map<World.Fault, Integer> struck = new ConcurrentSkipListMap<>();

        (only == null ? LongStream.rangeClosed(1, Long.getLong("seeds", 400)) : LongStream.of(only))
                .parallel()
                .forEach(seed -> {
                    Run run = new Run(seed);
                    try {
                        run.toTheEnd().world.struck.forEach((fault, times) -> struck.merge(fault, times, Integer::sum));
                        reasons.addAll(run.audit.reasons);
                    } catch (AssertionError | RuntimeException e) {
                        throw new AssertionError(
                                "-Dseed=" + seed + " with " + run.world.mix + ": " + e.getMessage(), e);
                    } finally {
                        if (only != null) {
                            run.audit.history.forEach(System.out::println);
                        }
                    }
                });

        System.out.println("Faults struck: " + struck);
        assertThat(only != null || struck.size() == World.Fault.values().length)
                .as("every kind of fault struck")
                .isTrue();
        if (only == null) {
            assertThat(reasons)
                    .contains(
                            "PREEMPTED", "DEPENDENCY_FAILED", "QUEUE_LIMIT", "OTHERS_FIRST", "ROUTING", "routed again");
        }
    }

    @Test
    void aSeedAlwaysGivesTheSameHistory() {
        for (long seed = 1; seed <= 10; seed++) {
            assertThat(new Run(seed).toTheEnd().audit.history)
                    .hasSizeGreaterThan(50)
                    .isEqualTo(new Run(seed).toTheEnd().audit.history);
        }
    }
}
