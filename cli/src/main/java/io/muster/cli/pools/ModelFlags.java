package io.muster.cli.pools;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.simulator.PaperModel;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of a generated workload. */
final class ModelFlags {
    private static final int JOBS = 64_000;

    @Option(
            names = "--model",
            paramLabel = "paper",
            description = "The published workload, with --alf-threshold 10 and --idle-timeout 0 by default.")
    @Nullable
    String model;

    @Option(names = "--rate", paramLabel = "X", description = "The model's jobs a second.")
    @Nullable
    Double rate;

    @Option(
            names = "--q",
            paramLabel = "X",
            description = "The model's share of jobs with 1 to 16 tasks; the rest have 17 to 32.")
    @Nullable
    Double narrowShare;

    @Option(names = "--jobs", paramLabel = "N", description = "The model's jobs in a run (default: 64000).")
    @Nullable
    Integer jobs;

    @Option(names = "--runs", paramLabel = "N", description = "Runs of the model to average (default: 1).")
    @Nullable
    Integer runs;

    @Option(names = "--seed", paramLabel = "N", description = "The same seed gives the same result (default: 1).")
    @Nullable
    Long seed;

    Optional<PaperModel> paper() {
        if (model == null) {
            InvalidInputException.check(
                    Stream.of(rate, narrowShare, jobs, runs, seed).allMatch(Objects::isNull),
                    "--model paper",
                    "is needed for --rate, --q, --jobs, --runs and --seed");
            return Optional.empty();
        }
        InvalidInputException.check(
                model.equals("paper"), "--model", Text.quote(model) + " is not known; the only model is paper");
        InvalidInputException.check(runs() >= 1, "--runs", "must be at least 1");
        if (rate == null || narrowShare == null) {
            throw new InvalidInputException("--model paper needs --rate and --q, such as --rate 2.5 --q 0.5");
        }
        return Optional.of(new PaperModel(rate, narrowShare, requireNonNullElse(jobs, JOBS)));
    }

    int runs() {
        return requireNonNullElse(runs, 1);
    }

    List<Long> seeds() {
        return new SplittableRandom(requireNonNullElse(seed, 1L))
                .longs(runs())
                .boxed()
                .toList();
    }
}
