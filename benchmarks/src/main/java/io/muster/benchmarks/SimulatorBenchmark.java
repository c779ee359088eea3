package io.muster.benchmarks;

import io.muster.api.report.SimulationResult;
import io.muster.benchmarks.harness.Rounds;
import io.muster.harness.Launcher;
import io.muster.protocol.process.Folders;
import io.muster.settings.PolicyName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Prints how long the whole command takes to simulate the published workload, on one core and a small heap. The one
 * argument is the number of jobs.
 */
public final class SimulatorBenchmark {
    private static final int ROUNDS = 3;

    private SimulatorBenchmark() {}

    public static void main(String[] args) throws IOException {
        int jobs = args.length == 0 ? 1_000_000 : Integer.parseInt(args[0]);
        Path home = Files.createTempDirectory("muster-benchmark-");
        Launcher muster = Launcher.ofThisBuild(home).withVariable("MUSTER_JAVA_OPTS", "-Xmx512m");
        try {
            Rounds seconds = new Rounds(String.format(Locale.ROOT, "Simulating %,d jobs, in seconds", jobs));
            for (int round = 0; round < ROUNDS; round++) {
                for (PolicyName policy : PolicyName.values()) {
                    seconds.add(policy.toString(), secondsFor(muster, policy, jobs));
                }
            }
            seconds.print(PolicyName.AFCFS.toString());
        } finally {
            Folders.delete(home);
        }
    }

    private static double secondsFor(Launcher muster, PolicyName policy, int jobs) {
        long startNanos = System.nanoTime();
        SimulationResult result = muster.startCommand(List.of(
                        "taskset",
                        "--cpu-list",
                        "0",
                        muster.installation().resolve("bin/muster").toString(),
                        "simulate",
                        "--model=paper",
                        "--rate=2.5",
                        "--q=0.5",
                        "--policy=" + policy,
                        "--jobs=" + jobs,
                        "--json"))
                .awaitJson(SimulationResult.class);
        if (result.results().get(0).measures().jobs() != jobs) {
            throw new IllegalStateException("not every job ran under " + policy);
        }
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
