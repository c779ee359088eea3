package io.muster.benchmarks;

import io.muster.api.report.ReplicationResult;
import io.muster.harness.Launcher;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Prints the wrong results that pass, and the extra work, for each way of replication and each kind of liar. */
public final class ReplicationBenchmark {
    private static final int JOBS = 4000;
    private static final int SEEDS = 3;
    private static final List<String> LIARS = List.of(
            "share: 0",
            "share: 0.1",
            "share: 0.1, rate: 0.02",
            "share: 0.1, honestFirst: 30",
            "share: 0.1, collude: true",
            "share: 0.1, honestFirst: 30, collude: true");

    private ReplicationBenchmark() {}

    public static void main(String[] args) throws IOException {
        Path home = Files.createTempDirectory("muster-benchmark-");
        try {
            for (String liars : LIARS) {
                measure(home, liars);
            }
        } finally {
            Folders.delete(home);
        }
    }

    private static void measure(Path home, String liars) throws IOException {
        Path settings = Files.writeString(
                home.resolve("settings.yaml"),
                "pools: {default: {provider: external, policy: backfill, maxWorkers: 40, simulated: {liars: {" + liars
                        + "}}}}");
        Launcher.ofThisBuild(home)
                .run(
                        "simulate",
                        "--json",
                        "--config=" + settings,
                        "--replication=none,2of2,2of3,adaptive",
                        "--jobs=" + JOBS,
                        "--runs=" + SEEDS)
                .awaitJson(ReplicationResult.class)
                .results()
                .forEach(row -> System.out.printf(
                        Locale.ROOT,
                        "%s; %s: %,d wrong of %,d, %,d without a quorum, extra work %.1f%%, makespan %.0f h%n",
                        liars,
                        row.replication(),
                        row.wrong(),
                        row.jobs(),
                        row.failed(),
                        row.extraWorkPercent(),
                        row.makespanSeconds() / 3600));
    }
}
