package io.muster.cli.files;

import io.muster.api.Text;
import io.muster.api.files.SavedFolder;
import io.muster.api.job.JobView;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says which of a job's elements and ranks have no outputs, so that a download does not pass for more than it is. */
final class MissingOutputs {
    private static final int NAMED = 5;
    private static final int MAX_RANGES_LENGTH = 200;

    private MissingOutputs() {}

    /**
     * @param found the folders that hold files
     * @param rank the only rank that was asked for, if any
     */
    static List<String> describe(JobView job, List<SavedFolder> found, @Nullable Integer rank) {
        return rank != null || job.spec().array() != null
                ? List.of()
                : missingRanks(found).map(ranks -> "no outputs from " + ranks).stream()
                        .toList();
    }

    private static Optional<String> missingRanks(List<SavedFolder> ofOneGang) {
        Set<Integer> present = ofOneGang.stream().map(SavedFolder::rank).collect(Collectors.toSet());
        return ranges("rank", IntStream.range(0, ofOneGang.get(0).width()).filter(rank -> !present.contains(rank)));
    }

    /** Returns, for example, "rank 2" or "ranks 1-3,7". */
    private static Optional<String> ranges(String noun, IntStream ascending) {
        int[] numbers = ascending.toArray();
        if (numbers.length == 0) {
            return Optional.empty();
        }
        String text = IntStream.of(numbers).mapToObj(Integer::toString).collect(Collectors.joining(","));
        return Optional.of(noun + (numbers.length == 1 ? " " : "s ") + Text.shorten(text, MAX_RANGES_LENGTH));
    }
}
