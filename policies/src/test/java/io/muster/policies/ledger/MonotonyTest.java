package io.muster.policies.ledger;

import static io.muster.api.Micros.HOUR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MonotonyTest {
    private static final int STEPS = 60;

    private final Monotony monotony = new Monotony();

    @Test
    void itIsAbsentForOneQueueAndWhenJobsAreMissing() {
        monotony.addJob("a", 0, HOUR);
        assertThat(monotony.value()).isNull();

        monotony.addJob("b", 0, HOUR);
        assertThat(monotony.value()).isPositive();

        monotony.giveUp();
        assertThat(monotony.value()).isNull();
    }

    @Test
    void timeInWhichAQueueHasNoJobsDoesNotCount() {
        monotony.addJob("a", 0, HOUR);
        monotony.addAttempt("a", 0, HOUR);
        monotony.addJob("b", 100 * HOUR, 101 * HOUR);
        monotony.addAttempt("b", 100 * HOUR, 101 * HOUR);

        assertThat(monotony.value()).isZero();
    }

    static LongStream seeds() {
        return LongStream.range(0, 30);
    }

    /** Steps through time as BOINC's simulator does, with jobs that overlap and come in any order. */
    @ParameterizedTest
    @MethodSource("seeds")
    void itAgreesWithAStepwiseSum(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double sum = 0;
        for (String queue : new String[] {"a", "b", "c"}) {
            boolean[] unfinished = new boolean[STEPS];
            boolean[] running = new boolean[STEPS];
            for (int job = 0; job < 5; job++) {
                int submit = random.nextInt(40);
                int start = submit + random.nextInt(12);
                int end = start + random.nextInt(1, 5);
                monotony.addJob(queue, submit * HOUR, end * HOUR);
                monotony.addAttempt(queue, start * HOUR, end * HOUR);
                Arrays.fill(unfinished, submit, end, true);
                Arrays.fill(running, start, end, true);
            }
            sum += rootMeanSquare(unfinished, running);
        }
        double x = sum / 3 / 3;

        assertThat(monotony.value()).isCloseTo(x / (x + 1), within(1e-3));
    }

    private static double rootMeanSquare(boolean[] unfinished, boolean[] running) {
        int parts = 1000;
        double sinceRun = 0;
        double squares = 0;
        int samples = 0;
        for (int part = 0; part < STEPS * parts; part++) {
            sinceRun = unfinished[part / parts] && !running[part / parts] ? sinceRun + 1.0 / parts : 0;
            squares += sinceRun * sinceRun;
            samples += unfinished[part / parts] ? 1 : 0;
        }
        return Math.sqrt(squares / samples);
    }
}
