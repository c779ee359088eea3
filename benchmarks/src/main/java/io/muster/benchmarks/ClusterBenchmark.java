package io.muster.benchmarks;

import io.muster.api.Micros;
import io.muster.benchmarks.harness.Rounds;
import io.muster.benchmarks.harness.Samples;
import io.muster.harness.ApiClient;
import io.muster.harness.Await;
import io.muster.harness.Cluster;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** Prints how soon a gang of eight runs on a cluster, on new pods and on warm ones, beside an Indexed Job. */
public final class ClusterBenchmark {
    private static final int RANKS = 8;
    private static final int COLD_SAMPLES = 7;
    private static final String INDEXED_JOB = "an Indexed Job";
    private static final int WARM_SAMPLES = 60;

    private ClusterBenchmark() {}

    public static void main(String[] args) throws IOException {
        Path home = Files.createTempDirectory("muster-benchmark-");
        try (Cluster cluster = new Cluster(home)) {
            // Like the Indexed Job's pods, these request nothing. Eight of the default shape do not fit on two cores.
            ApiClient api = cluster.install("""
                    defaultShapes: null
                    pools:
                      default: {image: '%s', idleTimeout: 3s}
                      prepared: {image: '%s', idleTimeout: 3s, agentInImage: true, pricePerHour: 1}
                    """.formatted(Cluster.WORKER_IMAGE, Cluster.WORKER_WITH_AGENT_IMAGE));
            Rounds cold = new Rounds("Submission to all ranks running on new pods, in ms");
            for (int round = 0; round < COLD_SAMPLES; round++) {
                Await.until(cluster::workerPods, List::isEmpty);
                cold.add(INDEXED_JOB, indexedJobStartMicros(cluster, "plain-" + round) / 1e3);
                cold.add("Muster, with agentInImage", gangStartMicros(api, "prepared") / 1e3);
                Await.until(cluster::workerPods, List::isEmpty);
                cold.add("Muster", gangStartMicros(api, "default") / 1e3);
            }
            cold.print(INDEXED_JOB);
            for (String which : List.of("first", "next")) {
                Samples.printPercentiles(
                        "Muster, warm, " + which + " " + WARM_SAMPLES + " gangs",
                        IntStream.range(0, WARM_SAMPLES)
                                .mapToLong(n -> gangStartMicros(api, "default"))
                                .toArray());
            }
        } finally {
            Folders.delete(home);
        }
    }

    private static long gangStartMicros(ApiClient api, String pool) {
        long sent = Micros.of(Instant.now());
        return latestTimestamp(api.logs(
                        api.run("{pool: %s, tasks: %d, command: [/bin/date, '+%%s%%6N']}".formatted(pool, RANKS))
                                .id(),
                        ""))
                - sent;
    }

    private static long indexedJobStartMicros(Cluster cluster, String name) {
        long sent = Micros.of(Instant.now());
        cluster.create("""
                apiVersion: batch/v1
                kind: Job
                metadata: {name: %s}
                spec:
                  completionMode: Indexed
                  completions: %d
                  parallelism: %<d
                  template:
                    spec:
                      restartPolicy: Never
                      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
                      containers:
                        - name: task
                          image: %s
                          command: [/bin/date, "+%%s%%6N"]
                          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                """.formatted(name, RANKS, Cluster.WORKER_IMAGE));
        cluster.kubectl("wait", "--for=condition=complete", "--timeout=120s", "job/" + name);
        return latestTimestamp(cluster.kubectl("logs", "-l", "job-name=" + name)) - sent;
    }

    /** Each rank prints the time at which it started, in microseconds. */
    private static long latestTimestamp(String output) {
        if (output.lines().count() != RANKS) {
            throw new IllegalStateException("not every rank ran: " + output);
        }
        return output.lines()
                .mapToLong(line -> Long.parseLong(line.replaceFirst(".* ", "")))
                .max()
                .orElseThrow();
    }
}
