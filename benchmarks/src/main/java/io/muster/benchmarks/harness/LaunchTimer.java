package io.muster.benchmarks.harness;

import io.muster.api.Micros;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Times the same workloads on any {@link GangLauncher}. Each rank reads the clock itself and appends the time to a file
 * in {@code folder}.
 */
public record LaunchTimer(Path folder) {
    private static final int SAMPLES = 15;
    private static final int GAPS = 11;

    /**
     * Medians in milliseconds. Latency is from submission until the last rank runs, and skew is from the first rank's
     * start to the last's.
     */
    public record StartTimes(double latency, double skew) {}

    public StartTimes measureStarts(GangLauncher launcher) throws IOException, InterruptedException {
        double[] latencies = new double[SAMPLES];
        double[] skews = new double[SAMPLES];
        for (int sample = 0; sample < SAMPLES; sample++) {
            // The random pause lets the previous gang be cleaned up, and keeps submissions out of step with any timer.
            Thread.sleep(ThreadLocalRandom.current().nextLong(100, 300));
            Path timestamps = newFile();
            long sent = Micros.of(Instant.now());
            launcher.run(shell(appendTimeTo(timestamps)));
            LongSummaryStatistics ranks = read(timestamps);
            latencies[sample] = (ranks.getMax() - sent) / 1e3;
            skews[sample] = (ranks.getMax() - ranks.getMin()) / 1e3;
        }
        return new StartTimes(Samples.median(latencies), Samples.median(skews));
    }

    /** Returns the median milliseconds from the end of a gang's last rank until all ranks of the next gang run. */
    public double measureGap(GangLauncher launcher) throws IOException {
        Map<Path, Path> endsByStart = new LinkedHashMap<>();
        for (int gang = 0; gang < GAPS + 6; gang++) {
            endsByStart.put(newFile(), newFile());
        }
        launcher.runAll(
                endsByStart.entrySet().stream()
                        .map(files -> shell(appendTimeTo(files.getKey()) + "; sleep 0."
                                + ThreadLocalRandom.current().nextInt(200, 500) + "; "
                                + appendTimeTo(files.getValue())))
                        .toList(),
                GAPS + 6);
        List<Long> starts = new ArrayList<>();
        List<Long> ends = new ArrayList<>();
        for (Map.Entry<Path, Path> gang : endsByStart.entrySet()) {
            starts.add(read(gang.getKey()).getMax());
            ends.add(read(gang.getValue()).getMax());
        }
        Stream.of(starts, ends).forEach(Collections::sort);
        // Two gangs run at once, so the first end lets the third gang start. The last few are left out, because they
        // may find half of the pool already idle.
        return Samples.median(IntStream.range(0, GAPS)
                .mapToDouble(gang -> (starts.get(gang + 2) - ends.get(gang)) / 1e3)
                .toArray());
    }

    /** Returns gangs of {@code /bin/true} a second, from the first submission to the last end. */
    public static double measureRate(GangLauncher launcher, int gangs, int callers) {
        long startNanos = System.nanoTime();
        launcher.runAll(Collections.nCopies(gangs, List.of("/bin/true")), callers);
        return gangs / ((System.nanoTime() - startNanos) / 1e9);
    }

    private Path newFile() throws IOException {
        return Files.createTempFile(folder, "stamps-", "");
    }

    private static List<String> shell(String script) {
        return List.of("/bin/sh", "-c", script);
    }

    private static String appendTimeTo(Path file) {
        return "date +%s%6N >>" + file;
    }

    private static LongSummaryStatistics read(Path timestamps) throws IOException {
        LongSummaryStatistics ranks = Files.readAllLines(timestamps).stream()
                .mapToLong(Long::parseLong)
                .summaryStatistics();
        if (ranks.getCount() != GangLauncher.RANKS) {
            throw new IllegalStateException(ranks.getCount() + " ranks ran");
        }
        return ranks;
    }
}
