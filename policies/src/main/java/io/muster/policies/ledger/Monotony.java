package io.muster.policies.ledger;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Measures how long queues go without running, by the formula of BOINC's client simulator.
 *
 * <p>For each queue, take the root mean square, over time, of the time since it last ran. X is the mean of those,
 * divided by the number of queues and by a scheduling period. Monotony is X ÷ (X + 1). A BOINC project always has work,
 * but a queue may have none, so only the time in which it has unfinished jobs counts.
 */
public final class Monotony {
    /** It is the same for every pool, so that different time slices can be compared. */
    private static final double PERIOD = Micros.HOUR;

    /** Beyond this many spans of time, which take 16 bytes each, the measure is given up. */
    private static final int MAX_SPANS = 1_000_000;

    private record Times(Spans unfinished, Spans running) {}

    private final Map<String, Times> byQueue = new TreeMap<>();
    private int spans;

    public void add(JobRecord job) {
        String queue = job.submission().queue();
        addJob(queue, job.submission().waitsFrom(), job.endedAt());
        for (AttemptRecord attempt : job.attempts()) {
            addAttempt(queue, attempt.startedAt(), attempt.endedAt());
        }
    }

    /** Takes the time from when a job began to wait until it ended. */
    public void addJob(String queue, long from, long to) {
        if (spans <= MAX_SPANS) {
            spans += timesOf(queue).unfinished.add(from, to);
        }
    }

    public void addAttempt(String queue, long from, long to) {
        if (spans <= MAX_SPANS) {
            spans += timesOf(queue).running.add(from, to);
        }
    }

    /** Some jobs are missing, so there will be no value. */
    public void giveUp() {
        spans = MAX_SPANS + 1;
    }

    /** Returns null if there were fewer than two queues to take turns, or too many jobs. */
    public @Nullable Double value() {
        int queues = byQueue.size();
        if (queues < 2 || spans > MAX_SPANS) {
            return null;
        }
        double sum =
                byQueue.values().stream().mapToDouble(Monotony::rootMeanSquare).sum();
        double x = sum / queues / (queues * PERIOD);
        return Math.rint(x / (x + 1) * 1e6) / 1e6;
    }

    /** In a gap of length g the time since the last run rises from 0 to g, so the integral of its square is g³ ÷ 3. */
    private static double rootMeanSquare(Times queue) {
        long[] unfinished = queue.unfinished.union();
        long[] running = queue.running.union();
        double total = 0;
        double squares = 0;
        int run = 0;
        for (int span = 0; span < unfinished.length; span += 2) {
            long at = unfinished[span];
            long end = unfinished[span + 1];
            total += (double) (end - at);
            while (at < end) {
                while (run < running.length && running[run + 1] <= at) {
                    run += 2;
                }
                double gap = (double) Math.max(0, (run < running.length ? Math.min(end, running[run]) : end) - at);
                squares += gap * gap * gap / 3;
                at = run < running.length ? running[run + 1] : end;
            }
        }
        return total == 0 ? 0 : Math.sqrt(squares / total);
    }

    private Times timesOf(String queue) {
        return byQueue.computeIfAbsent(queue, absent -> new Times(new Spans(), new Spans()));
    }

    /** Spans of time, which may overlap and come in any order. */
    private static final class Spans {
        private long[] starts = new long[4];
        private long[] ends = new long[4];
        private int size;

        /** Returns how many more spans are kept. Jobs mostly come in order of their ends, so many can be merged. */
        int add(long from, long to) {
            int before = size;
            long start = from;
            long end = Math.max(from, to);
            for (; size > 0 && starts[size - 1] <= end && start <= ends[size - 1]; size--) {
                start = Math.min(start, starts[size - 1]);
                end = Math.max(end, ends[size - 1]);
            }
            if (size == starts.length) {
                starts = Arrays.copyOf(starts, 2 * size);
                ends = Arrays.copyOf(ends, 2 * size);
            }
            starts[size] = start;
            ends[size++] = end;
            return size - before;
        }

        /** The start and end of each part of the union, in order. */
        long[] union() {
            Arrays.sort(starts, 0, size);
            Arrays.sort(ends, 0, size);
            long[] union = new long[2 * size];
            int length = 0;
            for (int index = 0; index < size; index++) {
                if (length == 0 || union[length - 1] < starts[index]) {
                    union[length] = starts[index];
                    length += 2;
                }
                union[length - 1] = ends[index];
            }
            return Arrays.copyOf(union, length);
        }
    }
}
