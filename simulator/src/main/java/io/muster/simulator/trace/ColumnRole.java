package io.muster.simulator.trace;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a column means to the simulator. Each role lists patterns for its column names, the most reliable first. */
enum ColumnRole {
    ID("id|jobid", "job(number|no|nr|idraw)?|number|no|nr|uuid", "(job)?name"),
    SUBMIT(
            "submit",
            "(job|time)?(submit|submitted|submission|sub|arrival|arrive|arrived)(time|date|datetime|timestamp|ts|at|on)?",
            "(queued|enqueued?|created|creation|released?)(time|date|timestamp|at|on)?|qtime",
            "time|timestamp|date|datetime|eligible|ctime|t"),
    RUNTIME(
            "runtime",
            "elapsedraw",
            "(job|actual)?(runtime|runningtime|run|duration|elapsed(time)?|exec(ution)?time|servicetime)",
            "(resources)?usedwalltime|walltimeused|ruwallclock",
            SharedPatterns.WALL_TIME),
    TASKS(
            "tasks",
            SharedPatterns.counting("task|rank|worker|replica|instance|inst|pod|vm")
                    + "|(job|gang|world)?(size|width)|parallelism",
            SharedPatterns.NODES,
            SharedPatterns.TRES,
            SharedPatterns.counting("gpu"),
            SharedPatterns.counting("proc|processor|process|processe|cpu|core|slot") + "|np",
            "req(uested)?(node|gpu|proc|processor|cpu|core)s?|(node|gpu|proc|processor|cpu|core)s?req(uested)?"),
    START("(job|time)?(start|started|begin)(time|date|timestamp|at|on)?"),
    END("(job|time)?(end|ended|finish|finished|completion|completed)(time|date|timestamp|at|on)?"),
    STATE("state"),
    ESTIMATE(
            "estimate",
            "(estimated|est|req|requested)(time|runtime|duration|walltime)|(runtime|time)estimate",
            "timelimit"),
    CPUS("(v?cpus?|cores?)" + SharedPatterns.FOR_EACH),
    MEMORY(SharedPatterns.MEMORY),
    GPUS("gpus?" + SharedPatterns.FOR_EACH),
    GPUTYPE("gpu(type|model)"),
    MINTASKS("mintasks"),
    UPLOAD("upload"),
    UPLOADSIZE(SharedPatterns.UPLOAD_SIZE);

    static final List<ColumnRole> RESOURCES = List.of(CPUS, MEMORY, GPUS, GPUTYPE);

    @SuppressWarnings("ImmutableEnumChecker") // Stream.toList is immutable.
    private final List<Pattern> names;

    ColumnRole(String... names) {
        this.names = Stream.of(names).map(Pattern::compile).toList();
    }

    /** Whether the column says what a job asks for, beyond its width. Such a column may be empty or absent. */
    boolean isRequest() {
        return this == MINTASKS || this == UPLOAD || this == UPLOADSIZE || RESOURCES.contains(this);
    }

    List<Pattern> names() {
        return names;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Name patterns that other classes also need. */
    static final class SharedPatterns {
        /** These names mean the requested time as often as the used time, so start and end columns are preferred. */
        static final String WALL_TIME = "wall(time|clock(time)?)|length";

        static final String NODES = counting("node|host|machine");
        static final String TRES = "alloctres";

        /** A name such as {@code ncpus} or {@code total_gpus} may count the whole job's, so it has no pattern. */
        static final String FOR_EACH = "(?:per(?:task|node|worker))?";

        /** The group is the unit, as in {@code memory_gb}. */
        static final String MEMORY = "(?:mem|memory|ram)" + FOR_EACH + "(bytes|[kmgt]i?b?)?" + FOR_EACH;

        /** The group is the unit, as in {@code upload_mib}. */
        static final String UPLOAD_SIZE = "upload(?=.)(?:size)?(bytes|[kmgt]i?b)?";

        private SharedPatterns() {}

        static String counting(String things) {
            return "(n|num|nb|nr|no|(number|num|no)of|total)?(alloc|allocated)?(" + things
                    + ")s?(count|num|alloc|allocated|used)?";
        }
    }
}
