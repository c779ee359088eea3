package io.muster.benchmarks;

import io.muster.api.job.JobState;
import io.muster.benchmarks.harness.LiveHeap;
import io.muster.benchmarks.harness.Samples;
import io.muster.harness.ApiClient;
import io.muster.harness.Await;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Prints what an array of a million elements costs while it waits. The one argument is the number of rounds.
 */
public final class ArraysBenchmark {
    private static final int WORKERS = 8;

    private final Service service;
    private final ApiClient api;
    private final int rounds;

    private ArraysBenchmark(Service service, int rounds) {
        this.service = service;
        this.api = service.api();
        this.rounds = rounds;
    }

    public static void main(String[] args) throws IOException {
        Path home = Files.createTempDirectory("muster-benchmark-");
        System.out.printf("%d cores, Java %s%n", Runtime.getRuntime().availableProcessors(), Runtime.version());
        String settings = "pools: {default: {policy: backfill, minWorkers: %d, maxWorkers: %<d}}".formatted(WORKERS);
        try (Service service = Service.start(Launcher.ofThisBuild(home), settings)) {
            ArraysBenchmark benchmark = new ArraysBenchmark(service, args.length == 0 ? 7 : Integer.parseInt(args[0]));
            benchmark.measureWaiting();
        } finally {
            Folders.delete(home);
        }
    }

    /** One gang holds every worker, so each array waits with the elements that it creates to keep the pool full. */
    private void measureWaiting() {
        api.submit("{id: blocker, tasks: %d, command: sleep 3600}".formatted(WORKERS));
        Await.until(() -> api.job("blocker").state(), JobState.RUNNING::equals);
        double[] acceptMillis = new double[rounds];
        double[] kilobytes = new double[rounds];
        double[] cancelMillis = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            long heapBefore = LiveHeap.bytesOf(service);
            long began = System.nanoTime();
            String id = api.submit("{array: 0-999999, command: 'true'}").id();
            acceptMillis[round] = (System.nanoTime() - began) / 1e6;
            kilobytes[round] = (LiveHeap.bytesOf(service) - heapBefore) / 1e3;
            began = System.nanoTime();
            cancel(id);
            cancelMillis[round] = (System.nanoTime() - began) / 1e6;
        }
        cancel("blocker");
        print("accepting 1,000,000 elements", acceptMillis, "ms");
        print("growth of the live heap while they wait", kilobytes, "kB");
        print("cancelling them", cancelMillis, "ms");
    }

    private void cancel(String id) {
        api.post("jobs/" + id + "/cancel", "").expect(200);
        api.awaitEnd(id);
    }

    private static void print(String what, double[] samples, String unit) {
        System.out.printf(
                Locale.ROOT,
                "%s: median %,.0f %s, first round %,.0f%n",
                what,
                Samples.median(samples),
                unit,
                samples[0]);
    }
}
