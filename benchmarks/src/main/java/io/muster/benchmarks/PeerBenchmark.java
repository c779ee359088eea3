package io.muster.benchmarks;

import io.muster.api.Json;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.benchmarks.harness.GangLauncher;
import io.muster.benchmarks.harness.LaunchTimer;
import io.muster.benchmarks.harness.MusterLauncher;
import io.muster.benchmarks.harness.RayLauncher;
import io.muster.benchmarks.harness.Rounds;
import io.muster.benchmarks.harness.SlurmLauncher;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;

/**
 * Runs the same work with bare processes, tuned Slurm, Ray and Muster in turn, and prints the ratios. It needs root. The
 * one argument is the number of rounds.
 */
public final class PeerBenchmark {
    private static final int WARM_UP = 1500;
    private static final int SLURM_GANGS = 50;
    private static final int RAY_GANGS = 150;
    private static final int GANGS = 500;
    private static final int ELEMENTS = 2000;
    private static final String BASELINE_TOPIC = "floor";

    private static final String BARE = "bare loop";
    private static final String SRUN = "srun";
    private static final String RAY = "Ray";
    private static final String HTTP = "Muster over HTTP";
    private static final String KAFKA = "Muster through Kafka";

    private final Rounds starts = new Rounds("Submission to all ranks running, in ms");
    private final Rounds skews = new Rounds("First rank to last rank starting, in ms");
    private final Rounds gaps = new Rounds("One gang's end to the next running, in ms");
    private final Rounds rates = new Rounds("Gangs of /bin/true a second");
    private final Rounds elements = new Rounds("Elements of /bin/true a second");

    private final GangLauncher bare =
            command -> GangLauncher.spawn(Collections.nCopies(GangLauncher.RANKS, command), Map.of());
    private final LaunchTimer timer;
    private final Service service;
    private final Producer<String, byte[]> producer;
    private final GangLauncher http;
    private final GangLauncher kafka;
    private final List<String> musterRun;

    private PeerBenchmark(Path home, Launcher muster, Service service, Producer<String, byte[]> producer) {
        this.timer = new LaunchTimer(home);
        this.service = service;
        this.producer = producer;
        this.http = MusterLauncher.overHttp(service.api());
        this.kafka = MusterLauncher.throughKafka(service.api(), producer);
        this.musterRun = List.of(
                muster.installation().resolve("bin/muster").toString(),
                "run",
                "--data=" + service.data().root(),
                "-n" + GangLauncher.RANKS,
                "--");
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        // This is the JDK's quickest way to start the bare loop's processes.
        System.setProperty("jdk.lang.Process.launchMechanism", "VFORK");
        String rayFolder = Objects.requireNonNull(System.getenv("MUSTER_TEST_RAY"), "MUSTER_TEST_RAY is not set");
        Path home = Files.createTempDirectory("muster-benchmark-");
        // Munge refuses a socket that not everyone can reach.
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxr-xr-x"));
        Launcher muster = Launcher.ofThisBuild(home);
        try (SlurmLauncher slurm = new SlurmLauncher(home.resolve("slurm"));
                RayLauncher ray = new RayLauncher(rayFolder + "/bin/python");
                Service service = Service.start(
                        muster, "", "--min-workers=" + GangLauncher.WORKERS, "--max-workers=" + GangLauncher.WORKERS);
                Producer<String, byte[]> producer = MusterLauncher.producerFor(service)) {
            System.out.printf(
                    "%d cores, Java %s, Ray %s%n",
                    Runtime.getRuntime().availableProcessors(), Runtime.version(), ray.version());
            PeerBenchmark benchmark = new PeerBenchmark(home, muster, service, producer);
            benchmark.warmUp(ray);
            for (int round = args.length == 0 ? 5 : Integer.parseInt(args[0]); round > 0; round--) {
                benchmark.runRound(slurm, ray);
            }
            benchmark.print();
        } finally {
            Folders.delete(home);
        }
    }

    private void warmUp(GangLauncher ray) {
        try (Admin admin = Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, service.bootstrap()))) {
            admin.createTopics(List.of(new NewTopic(BASELINE_TOPIC, 1, (short) 1)))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
        System.out.printf(
                "Muster just after its start: %d gangs a second%n",
                Math.round(LaunchTimer.measureRate(http, WARM_UP, 1)));
        for (int gang = 0; gang < WARM_UP / 10; gang++) {
            List.of(bare, ray, http, kafka).forEach(launcher -> launcher.run(List.of("/bin/true")));
        }
    }

    private void runRound(GangLauncher slurm, GangLauncher ray) throws IOException, InterruptedException {
        measureStarts(BARE, bare);
        measureStarts("bare loop, after Kafka has stored one record", command -> {
            MusterLauncher.send(producer, BASELINE_TOPIC, Json.write(command));
            producer.flush();
            bare.run(command);
        });
        measureStarts(SRUN, slurm);
        measureStarts(
                "muster run",
                command -> GangLauncher.spawn(List.of(GangLauncher.concat(musterRun, command)), Map.of()));
        measureStarts(RAY, ray);
        measureStarts(HTTP, http);
        measureStarts(KAFKA, kafka);

        gaps.add(SRUN, timer.measureGap(slurm));
        gaps.add(HTTP, timer.measureGap(http));

        rates.add(BARE, betterRate(bare, GANGS));
        rates.add(SRUN, betterRate(slurm, SLURM_GANGS));
        rates.add(RAY, betterRate(ray, RAY_GANGS));
        rates.add(HTTP, LaunchTimer.measureRate(http, GANGS, 1));
        rates.add(KAFKA, LaunchTimer.measureRate(kafka, GANGS, 1));

        elements.add(BARE, betterRate(command -> GangLauncher.spawn(List.of(command), Map.of()), ELEMENTS));
        elements.add(HTTP, elementsPerSecond());
    }

    private void measureStarts(String system, GangLauncher launcher) throws IOException, InterruptedException {
        LaunchTimer.StartTimes times = timer.measureStarts(launcher);
        starts.add(system, times.latency());
        skews.add(system, times.skew());
    }

    /** Tries both as many callers as gangs fit, and enough to keep a queue. */
    private static double betterRate(GangLauncher launcher, int gangs) {
        return Math.max(LaunchTimer.measureRate(launcher, gangs, 2), LaunchTimer.measureRate(launcher, gangs, 8));
    }

    private double elementsPerSecond() {
        long startNanos = System.nanoTime();
        JobView array = service.api().run("{array: 1-%d, command: [/bin/true]}".formatted(ELEMENTS));
        if (array.state() != JobState.SUCCEEDED) {
            throw new IllegalStateException(array.message());
        }
        return ELEMENTS * 1e9 / (System.nanoTime() - startNanos);
    }

    private void print() {
        starts.print(SRUN, RAY);
        skews.print(SRUN, RAY);
        gaps.print(SRUN);
        rates.print(SRUN, RAY, BARE);
        elements.print(BARE);
    }
}
