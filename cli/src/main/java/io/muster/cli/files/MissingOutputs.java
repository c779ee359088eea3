package io.muster.cli.files;

import static java.util.stream.Collectors.groupingBy;

import io.muster.api.Text;
import io.muster.api.files.SavedFolder;
import io.muster.api.job.ArrayIndexes;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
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
        JobArray array = job.spec().array();
        if (array == null) {
            return rank != null
                    ? List.of()
                    : missingRanks(found).map(ranks -> "no outputs from " + ranks).stream()
                            .toList();
        }
        Map<Integer, List<SavedFolder>> byIndex =
                found.stream().collect(groupingBy(MissingOutputs::indexOf, TreeMap::new, Collectors.toList()));
        List<String> lines = new ArrayList<>();
        IntStream indexes = IntStream.range(0, array.size()).map(array.indexes()::indexAt);
        ranges("element", indexes.filter(index -> !byIndex.containsKey(index)))
                .ifPresent(elements -> lines.add("no outputs from " + elements));
        List<String> partial = new ArrayList<>();
        byIndex.forEach(
                (index, saved) -> missingRanks(saved).ifPresent(ranks -> partial.add(ranks + " of element " + index)));
        if (rank == null && !partial.isEmpty()) {
            lines.add("no outputs from " + Text.list(partial, NAMED));
        }
        return lines;
    }

    private static int indexOf(SavedFolder saved) {
        return saved.index() == null ? 0 : saved.index();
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
        String text = ArrayIndexes.of(IntStream.of(numbers)).toString();
        return Optional.of(noun + (numbers.length == 1 ? " " : "s ") + Text.shorten(text, MAX_RANGES_LENGTH));
    }
}
