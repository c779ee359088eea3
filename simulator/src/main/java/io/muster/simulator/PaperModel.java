package io.muster.simulator;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import java.util.Iterator;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The workload of Moschakis and Karatza (2012), with our assumptions where their summary is silent.
 *
 * @param rate jobs a second
 * @param q the share of jobs whose width is in 1..16 and not in 17..32
 */
public record PaperModel(double rate, double q, int jobs) {
    public static final int WIDEST = 32;
    public static final long MEAN_DELAY = Micros.SECOND / 10;

    /** The pool settings that the study used. */
    public static final Map<String, String> POOL = Map.of("alfThreshold", "10", "idleTimeout", "0");

    public PaperModel {
        InvalidInputException.check(rate >= 1e-3 && rate <= 1e6, "--rate", "must be from 0.001 to 1,000,000");
        InvalidInputException.check(q >= 0 && q <= 1, "--q", "must be from 0 to 1");
        InvalidInputException.check(jobs >= 1, "--jobs", "must be at least 1");
    }

    /** A lease or release delay, uniform around {@link #MEAN_DELAY}. */
    public static LongSupplier delay(SplittableRandom random) {
        return () -> random.nextLong(2 * MEAN_DELAY + 1);
    }

    public Iterator<Arrival> arrivals(SplittableRandom random) {
        return Stream.iterate(next(1, 0, random), job -> next(Integer.parseInt(job.id()) + 1, job.submit(), random))
                .limit(jobs)
                .iterator();
    }

    private Arrival next(int number, long after, SplittableRandom random) {
        int width = random.nextDouble() < q ? random.nextInt(1, 17) : random.nextInt(17, WIDEST + 1);
        return new Arrival(
                Integer.toString(number), after + exponential(1 / rate, random), exponential(1, random), width);
    }

    /** StrictMath gives the same workload on every machine. */
    private static long exponential(double meanSeconds, SplittableRandom random) {
        return Math.round(-StrictMath.log(1 - random.nextDouble()) * meanSeconds * Micros.SECOND);
    }
}
