package io.muster.benchmarks;

import io.muster.api.Micros;
import io.muster.benchmarks.harness.Samples;
import io.muster.harness.ChildProcess;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Prints how long after {@code muster run} a task starts in a folder of 100 MB, on a warm worker. The folder has 1,000
 * files of 10 kB and 9 of 10 MB, all random. The one argument is the number of rounds.
 */
public final class FilesBenchmark {
    private final Launcher muster;
    private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

    private FilesBenchmark(Launcher muster) {
        this.muster = muster;
    }

    public static void main(String[] args) throws IOException {
        int rounds = args.length == 0 ? 7 : Integer.parseInt(args[0]);
        Path home = Files.createTempDirectory("muster-benchmark-");
        FilesBenchmark benchmark = new FilesBenchmark(Launcher.ofThisBuild(home));
        System.out.printf("%d cores, Java %s%n", Runtime.getRuntime().availableProcessors(), Runtime.version());
        try (Service service = Service.start(benchmark.muster, "", "--min-workers=1", "--max-workers=1")) {
            service.api().run("command: 'true'");
            for (int round = 0; round < rounds; round++) {
                benchmark.runRound(home.resolve("project"), new Random(round));
            }
        } finally {
            Folders.delete(home);
        }
        benchmark.seconds.forEach((what, all) -> System.out.printf(
                Locale.ROOT,
                "%s: median %.2f s, first round %.2f s%n",
                what,
                Samples.median(all.stream().mapToDouble(Double::doubleValue).toArray()),
                all.get(0)));
    }

    private void runRound(Path project, Random random) throws IOException {
        Files.createDirectories(project);
        for (int i = 0; i < 1009; i++) {
            byte[] content = new byte[i < 1000 ? 10_000 : 10_000_000];
            random.nextBytes(content);
            Files.write(project.resolve("file-" + i), content);
        }
        measure("without a folder");
        measure("a new folder", "--upload=" + project);
        measure("the same folder again", "--upload=" + project);
        Files.writeString(project.resolve("file-500"), "edited");
        measure("after editing a small file", "--upload=" + project);
        measure("by its digest", "--upload=" + run("upload", project.toString()));
    }

    /** Measures from just before the command starts until the task reads the clock. */
    private void measure(String what, String... flags) {
        String[] arguments = Stream.of(Stream.of("run"), Stream.of(flags), Stream.of("--", "date", "+%s%6N"))
                .flatMap(words -> words)
                .toArray(String[]::new);
        long began = Micros.of(Instant.now());
        long started = Long.parseLong(run(arguments));
        seconds.computeIfAbsent(what, absent -> new ArrayList<>()).add((started - began) / 1e6);
    }

    private String run(String... arguments) {
        ChildProcess command = muster.run(arguments);
        if (command.exitCode() != 0) {
            throw new IllegalStateException(command.toString());
        }
        return command.out().strip();
    }
}
