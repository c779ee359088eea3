package io.muster.benchmarks;

import static java.util.stream.Collectors.joining;

import io.muster.api.Json;
import io.muster.api.Names;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.pool.PoolList;
import io.muster.api.pool.PoolView;
import io.muster.benchmarks.harness.FakeAgent;
import io.muster.benchmarks.harness.LiveHeap;
import io.muster.benchmarks.harness.MusterLauncher;
import io.muster.benchmarks.harness.Samples;
import io.muster.harness.Await;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;

/** Prints how the service does with a heap of 2 GB as its queue, its workers and its history grow. */
public final class ScaleBenchmark {
    private static final int QUEUE = 1_000_000;
    private static final int WORKERS = 5000;
    private static final int BATCH = 20_000;
    private static final int SAMPLES = 200;
    private static final JobCommand COMMAND = JobCommand.of(List.of("/bin/true"));

    private final String settings;
    private final LongAdder tasksDone = new LongAdder();
    private Service service;

    private ScaleBenchmark(Path home, String policy) {
        settings = "pools: {default: {provider: external, policy: %1$s, maxWorkers: %2$d}}".formatted(policy, WORKERS);
        service = Service.start(
                Launcher.ofThisBuild(home)
                        .withVariable(
                                "MUSTER_JAVA_OPTS", "-Xmx2g " + System.getenv().getOrDefault("MUSTER_JAVA_OPTS", "")),
                settings);
    }

    public static void main(String[] args) throws IOException {
        for (String policy : args.length == 0 ? List.of("afcfs", "backfill") : List.of(args)) {
            System.out.println(policy);
            onFreshService(policy, ScaleBenchmark::growWorkersAndHistory);
            onFreshService(policy, ScaleBenchmark::growQueue);
        }
    }

    private static void onFreshService(String policy, Consumer<ScaleBenchmark> part) throws IOException {
        Path home = Files.createTempDirectory("muster-benchmark-");
        ScaleBenchmark benchmark = new ScaleBenchmark(home, policy);
        try {
            part.accept(benchmark);
        } finally {
            benchmark.service.close();
            Folders.delete(home);
        }
    }

    private void growWorkersAndHistory() {
        join(WORKERS / 10);
        double[] rates = IntStream.range(0, 11)
                .mapToDouble(batch -> runToTheEnd(BATCH, 1))
                .toArray();
        print(
                "%d workers, 11 batches of %,d single tasks: %s a second",
                WORKERS / 10,
                BATCH,
                DoubleStream.of(rates)
                        .mapToObj(rate -> Long.toString(Math.round(rate)))
                        .collect(joining(", ")));
        long before = liveMegabytes();
        print("gangs of four: %.0f a second", runToTheEnd(BATCH / 2, 4));
        join(WORKERS - WORKERS / 10);
        print("%,d workers: %.0f single tasks a second", WORKERS, runToTheEnd(BATCH, 1));
        print(
                "a gang of 1,000, from submission to its end: %.0f ms",
                Samples.median(IntStream.range(0, 9)
                        .mapToDouble(gang -> millis(() -> service.api().run("{tasks: 1000, command: x}")))
                        .toArray()));
        print(
                "live heap with 200,000 finished jobs: %d MB, and %d MB after those further jobs and workers",
                before, liveMegabytes());
    }

    private void growQueue() {
        // Warm up the JIT compiler before the first figure. These rounds leave the queue empty.
        IntStream.range(0, 5).forEach(round -> submissionMillis());
        print("submission to an empty queue: %.1f ms", submissionMillis());
        for (int size : List.of(QUEUE / 10, QUEUE)) {
            int more = size - queued();
            double seconds = millis(() -> {
                        send(more, 1);
                        await(() -> queued() >= size);
                    })
                    / 1e3;
            print(
                    "up to %,d queued: %,.0f jobs a second from Kafka; submission %.1f ms; live heap %d MB",
                    size, more / seconds, submissionMillis(), liveMegabytes());
        }
        service.process().signal("KILL").awaitExit();
        print(
                "restart after SIGKILL, broker included: %.1f s",
                millis(() -> {
                            service = service.restart(settings);
                            await(() -> queued() == QUEUE);
                        })
                        / 1e3);
        double seconds = millis(() -> {
                    join(WORKERS / 100);
                    await(() -> tasksDone.sum() >= 3 * BATCH);
                })
                / 1e3;
        print("working that queue off on %d workers: %.0f a second", WORKERS / 100, tasksDone.sum() / seconds);
    }

    /** Returns gangs a second, from sending the first to Kafka until the last has ended. */
    private double runToTheEnd(int gangs, int width) {
        long target = tasksDone.sum() + (long) gangs * width;
        return 1e3
                * gangs
                / millis(() -> {
                    send(gangs, width);
                    await(() -> tasksDone.sum() >= target);
                });
    }

    private void send(int jobs, int width) {
        try (Producer<String, byte[]> producer = MusterLauncher.producerFor(service)) {
            byte[] job = Json.write(JobSpec.builder(COMMAND).tasks(width).build());
            IntStream.range(0, jobs).forEach(number -> MusterLauncher.send(producer, MusterLauncher.JOBS_TOPIC, job));
        }
    }

    private double submissionMillis() {
        return Samples.median(IntStream.range(0, SAMPLES)
                .mapToDouble(sample -> {
                    String id = Names.newJobId();
                    double taken = millis(() -> service.api()
                            .post("jobs", "{\"id\": \"" + id + "\", \"command\": \"x\"}")
                            .expect(201));
                    service.api().post("jobs/" + id + "/cancel", "").expect(200);
                    return taken;
                })
                .toArray());
    }

    private void join(int count) {
        int ready = pool().readyWorkers() + count;
        FakeAgent.join(service.api(), "default", count, tasksDone);
        await(() -> pool().readyWorkers() == ready);
    }

    private int queued() {
        return pool().queuedJobs();
    }

    private PoolView pool() {
        return service.api().get("pools").expect(200).as(PoolList.class).items().get(0);
    }

    private long liveMegabytes() {
        return LiveHeap.bytesOf(service) / 1_000_000;
    }

    private static void await(BooleanSupplier condition) {
        Await.until(() -> "the service to catch up", Duration.ofMinutes(5), condition);
    }

    private static double millis(Runnable work) {
        long startNanos = System.nanoTime();
        work.run();
        return (System.nanoTime() - startNanos) / 1e6;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void print(String format, Object... figures) {
        System.out.println("  " + String.format(Locale.ROOT, format, figures));
    }
}
