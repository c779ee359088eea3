package io.muster.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** One measure of several systems that take turns. A ratio compares only figures of the same round. */
public final class Rounds {
    private final String measure;
    private final Map<String, List<Double>> figures = new LinkedHashMap<>();

    public Rounds(String measure) {
        this.measure = measure;
    }

    public void add(String system, double figure) {
        figures.computeIfAbsent(system, first -> new ArrayList<>()).add(figure);
    }

    /** Prints each system's figure, and its ratio to each of these peers. */
    public void print(String... peers) {
        System.out.println(measure + ": the median, with the lowest and the highest");
        figures.forEach((system, own) -> {
            StringBuilder line = new StringBuilder("  " + system + ": ")
                    .append(summary("%.1f", own.stream().mapToDouble(Double::doubleValue)));
            for (String peer : peers) {
                List<Double> theirs = requireNonNull(figures.get(peer));
                if (!peer.equals(system)) {
                    DoubleStream ratios =
                            IntStream.range(0, own.size()).mapToDouble(round -> own.get(round) / theirs.get(round));
                    line.append("; against ").append(peer).append(' ').append(summary("%.2f", ratios));
                }
            }
            System.out.println(line);
        });
    }

    private static String summary(String number, DoubleStream samples) {
        double[] sorted = samples.sorted().toArray();
        return String.format(
                Locale.ROOT,
                number + " (" + number + " to " + number + ")",
                Samples.median(sorted),
                sorted[0],
                sorted[sorted.length - 1]);
    }
}
