package io.muster.slurm.query;

import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.OptionTable;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.TimeFormat;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** What the commands that list and change jobs do alike with their flags. */
public final class CommonFlags {
    public static final String ONE_CLUSTER = "a Muster service is one cluster, and MUSTER_SERVER chooses it";
    public static final String NO_SUCH_PROPERTY =
            "Muster's jobs have no such property; choose jobs by name, account or partition";

    private CommonFlags() {}

    /** Returns true if the arguments asked for help or the version, which it has then printed. */
    public static boolean printHelpOrVersion(Arguments arguments, OptionTable options, String usage) {
        if (arguments.has("help")) {
            System.out.println(options.help(usage));
        } else if (arguments.has("usage")) {
            System.out.println("Usage: " + usage);
        } else if (arguments.has("version")) {
            System.out.println(Invocation.VERSION);
        }
        return Stream.of("help", "usage", "version").anyMatch(arguments::has);
    }

    /** Fails for a refused flag, and for any cluster but this one. */
    public static void check(Arguments arguments, Invocation invocation) {
        arguments.checkSupport(arguments.has("quiet") ? warning -> {} : invocation::warn);
        for (String cluster : list(arguments, "clusters")) {
            if (!Set.of("all", "-1", Notation.CLUSTER).contains(cluster)) {
                throw new SlurmFailure("No cluster '" + cluster + "' known: " + ONE_CLUSTER);
            }
        }
    }

    /** Splits the flag's last value at its commas. */
    static List<String> list(Arguments arguments, String name) {
        return split(arguments.get(name).stream().toList());
    }

    static List<String> split(List<String> lists) {
        return lists.stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** Prints a listing once, or again and again under {@code --iterate}. Returns the listing's exit code. */
    static int iterate(Arguments arguments, Invocation invocation, ToIntFunction<ListingOutput> listing)
            throws InterruptedException {
        String interval = arguments.get("iterate").orElse(null);
        if (interval != null && !interval.matches("0*[1-9][0-9]{0,8}")) {
            throw new SlurmFailure("--iterate=" + interval + " is not a number of seconds");
        }
        while (true) {
            try (ListingOutput out = new ListingOutput()) {
                if (!arguments.has("noheader") && (interval != null || arguments.has("long"))) {
                    out.line(TimeFormat.of(invocation).heading());
                }
                int code = listing.applyAsInt(out);
                if (interval == null || code != 0 || out.isBroken()) {
                    return code;
                }
                out.line("");
            }
            Thread.sleep(Duration.ofSeconds(Long.parseLong(interval)).toMillis());
        }
    }
}
