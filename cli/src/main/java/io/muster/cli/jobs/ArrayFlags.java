package io.muster.cli.jobs;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.job.JobArray;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code muster run} that make a job an array. */
final class ArrayFlags {
    /** Even the shortest sets would make a larger job than the service takes. */
    private static final int MAX_COMBINATIONS = 30_000;

    @Option(
            names = "--array",
            paramLabel = "INDEXES",
            description = "Run it once for each index, such as 0-199, 0-90:10 or 1,4,7; 0-199%%4 runs 4 at a time.")
    @Nullable
    String indexes;

    @Option(
            names = "--parameter",
            paramLabel = "NAME=A,B",
            description = "Run it once for each value of this variable; with several, for each combination.")
    List<String> parameters = new ArrayList<>();

    @Option(names = "--array-limit", paramLabel = "N", description = "The most elements that run at once.")
    @Nullable
    Integer limit;

    @Option(
            names = "--speculate",
            paramLabel = "SHARE",
            description = "Give slow elements a second copy, for at most this much more worker time, such as 10%%.")
    @Nullable
    String speculate;

    @Nullable
    JobArray toArray() {
        InvalidInputException.check(
                indexes == null || parameters.isEmpty(),
                "--array",
                "cannot go with --parameter, whose elements are numbered from 0; --array-limit limits them");
        JobArray array = parameters.isEmpty() ? parseIndexes() : JobArray.ofParameters(combinations());
        if (limit == null) {
            return array;
        }
        if (array == null) {
            throw new InvalidInputException("--array-limit needs --array or --parameter");
        }
        InvalidInputException.check(
                array.limit() == null, "--array-limit", "cannot go with a limit after % in --array");
        return array.withLimit(limit);
    }

    private @Nullable JobArray parseIndexes() {
        try {
            return indexes == null ? null : JobArray.parse(indexes);
        } catch (InvalidInputException e) {
            throw e.at("--array");
        }
    }

    /** The last parameter changes fastest, as in nested loops. */
    private List<Map<String, String>> combinations() {
        List<Map<String, String>> sets = List.of(Map.of());
        for (String parameter : parameters) {
            String[] pair = parameter.split("=", 2);
            String name = Text.quote(pair[0]);
            InvalidInputException.check(pair.length == 2, "--parameter", name + " has no values; write NAME=A,B");
            InvalidInputException.check(
                    !sets.get(0).containsKey(pair[0]),
                    "--parameter",
                    name + " is given twice; write its values with commas between them");
            String[] values = pair[1].split(",", -1);
            InvalidInputException.check(
                    (long) sets.size() * values.length <= MAX_COMBINATIONS,
                    "--parameter",
                    "gives more than 30,000 combinations; use --array, and work the values out from MUSTER_ARRAY_INDEX");
            List<Map<String, String>> longer = new ArrayList<>();
            for (Map<String, String> set : sets) {
                for (String value : values) {
                    Map<String, String> next = new HashMap<>(set);
                    next.put(pair[0], value);
                    longer.add(next);
                }
            }
            sets = longer;
        }
        return sets;
    }
}
