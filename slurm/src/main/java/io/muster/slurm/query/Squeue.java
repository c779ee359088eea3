package io.muster.slurm.query;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.muster.api.job.JobState;
import io.muster.client.Console;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.OptionTable;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.HostRanges;
import io.muster.slurm.job.JobId;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.job.SlurmState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** {@code squeue}: lists the jobs that are unfinished, or that have ended in the last few minutes. */
public final class Squeue {
    public static final OptionTable OPTIONS = OptionTable.failingWith(1)
            .honour("-A --account --accounts=", "-j --jobs[=]", "-n --name --names=", "-p --partition --partitions=")
            .honour("-t --states=", "-u --user --users=", "--me", "-w --nodelist --nodes=", "-M --clusters --cluster=")
            .honour("-o --format=", "-O --Format=", "-l --long", "-h --noheader", "-r --array", "-S --sort=")
            .honour("-R --reservation=", "--start", "-i --iterate=", "--noconvert", "--help", "--usage", "-V --version")
            // No partition is hidden, no job has several, and elements that differ are never put in one row.
            .honour("-a --all", "--hide", "--local", "-P --priority", "--array-unique")
            .warnOf(CommonFlags.ONE_CLUSTER, "--federation", "--sibling")
            .warnOf("'muster status ID' says more about a job", "-v --verbose")
            .refuse(CommonFlags.NO_SUCH_PROPERTY, "-L --licenses=", "-q --qos=")
            .refuse("steps are not recorded; list the jobs instead", "-s --steps[=]")
            .refuse("use 'muster jobs --json'", "--json", "--yaml");

    private static final String[] VARIABLES = {
        "SLURM_CLUSTERS clusters", "SQUEUE_ACCOUNT account", "SQUEUE_ARRAY array", "SQUEUE_NAMES name",
        "SQUEUE_FORMAT2 Format", "SQUEUE_FORMAT format", "SQUEUE_LICENSES licenses", "SQUEUE_PARTITION partition",
        "SQUEUE_QOS qos", "SQUEUE_SORT sort", "SQUEUE_STATES states", "SQUEUE_USERS user"
    };
    private static final String DEFAULT_FORMAT = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
    private static final String LONG_FORMAT = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";
    private static final String START_FORMAT = "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
    private static final String ALL_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

    /** Slurm gives an older job a higher priority, and a held one the lowest. */
    private static final Comparator<SlurmJob> QUEUE_ORDER = Comparator.comparing(SlurmJob::isHeld)
            .thenComparing(job -> requireNonNullElse(job.array(), job.view()).submittedAt())
            .thenComparing(SlurmJob::arrayId, HostRanges.NATURAL_ORDER)
            .thenComparing(job -> job.range() == null)
            .thenComparingInt(SlurmJob::index);

    private final Invocation invocation;
    private final Arguments arguments;
    private final Set<SlurmState> states;
    private final List<JobId> ids;

    private Squeue(Invocation invocation, Arguments arguments) {
        this.invocation = invocation;
        this.arguments = arguments;
        states = statesIn(arguments);
        ids = idsIn(arguments);
    }

    public static int run(Invocation invocation) throws InterruptedException {
        Arguments typed = OPTIONS.parse(invocation.arguments());
        if (CommonFlags.printHelpOrVersion(typed, OPTIONS, "squeue [OPTIONS]")) {
            return 0;
        }
        if (typed.has("format") && typed.has("Format")) {
            throw new SlurmFailure("-O (--Format) is incompatible with -o (--format)");
        }
        Arguments arguments = typed.over(OPTIONS.fromVariables(invocation.environment(), VARIABLES));
        CommonFlags.check(arguments, invocation);
        return CommonFlags.iterate(arguments, invocation, new Squeue(invocation, arguments)::print);
    }

    private int print(ListingOutput out) {
        Notation notation = Notation.of(invocation, arguments);
        List<Field<SlurmJob>> fields = QueueFields.of(notation);
        LineFormat<SlurmJob> layout = layoutOf(fields);
        Comparator<SlurmJob> order =
                Field.order(fields, arguments.get("sort").orElse(arguments.has("start") ? "S" : "P,t,-p"));
        JobFinder finder = new JobFinder(new ServiceClient(invocation.client()));
        Instant now = notation.times().instant();
        if (ids.size() == 1
                && finder.resolve(ids.get(0))
                        .filter(job -> JobFinder.isRecent(job, now))
                        .isEmpty()
                && ids.get(0).isNumbered()) {
            Console.printErr("slurm_load_jobs error: Invalid job id specified");
            return 1;
        }
        List<SlurmJob> jobs =
                select(finder, now).sorted(order.thenComparing(QUEUE_ORDER)).toList();
        if (!arguments.has("noheader")) {
            arguments.get("clusters").ifPresent(any -> out.line("CLUSTER: " + Notation.CLUSTER));
            out.line(layout.header());
        }
        jobs.stream()
                .flatMap(job -> arguments.has("array") ? job.elements() : Stream.of(job))
                .forEach(job -> out.line(layout.row(job)));
        return 0;
    }

    private Stream<SlurmJob> select(JobFinder finder, Instant now) {
        // An unset variable must not choose everybody's jobs, which a script may go on to cancel.
        if ((arguments.has("jobs") && !arguments.operands().isEmpty() && ids.isEmpty())
                || Stream.of("user", "account", "name", "partition", "reservation")
                        .anyMatch(flag -> arguments.has(flag)
                                && CommonFlags.list(arguments, flag).isEmpty())) {
            return Stream.empty();
        }
        boolean isMe = arguments
                .lastOf("me", "user")
                .filter(flag -> flag.option().name().equals("me"))
                .isPresent();
        UserFilter users =
                UserFilter.of(invocation, isMe ? List.of(invocation.login()) : CommonFlags.list(arguments, "user"));
        Set<JobState> wanted = SlurmState.onMuster(states);
        Stream<SlurmJob> jobs = ids.isEmpty()
                ? finder.current(users, wanted, now)
                : finder.findAll(
                        ids,
                        wanted,
                        now.minus(JobFinder.MIN_JOB_AGE),
                        id -> new SlurmFailure("Invalid job id: " + id.text()));
        return jobs.filter(
                        job -> states.contains(job.state()) && users.test(job.view()) && JobFinder.isRecent(job, now))
                .filter(JobPredicates.oneOf(CommonFlags.list(arguments, "account"), SlurmJob::account))
                .filter(JobPredicates.oneOf(CommonFlags.list(arguments, "name"), SlurmJob::name))
                .filter(JobPredicates.oneOf(CommonFlags.list(arguments, "reservation"), SlurmJob::reservation))
                .filter(JobPredicates.inPartitions(CommonFlags.list(arguments, "partition")))
                .filter(JobPredicates.onNodes(arguments.get("nodelist")));
    }

    private LineFormat<SlurmJob> layoutOf(List<Field<SlurmJob>> fields) {
        Consumer<String> unknown = name -> invocation.error("Invalid job format specification: " + name);
        Arguments.Flag flag = arguments.lastOf("format", "Format").orElse(null);
        if (flag == null) {
            String format = arguments.has("long") ? LONG_FORMAT : DEFAULT_FORMAT;
            return LineFormat.ofLetters(arguments.has("start") ? START_FORMAT : format, fields, unknown);
        }
        if (flag.option().name().equals("Format")) {
            return LineFormat.ofNames(flag.value(), fields, unknown);
        }
        String all = ALL_LETTERS.replaceAll("[A-Za-z]", "|%$0").substring(1);
        return LineFormat.ofLetters(flag.value().equals("%all") ? all : flag.value(), fields, unknown);
    }

    private static Set<SlurmState> statesIn(Arguments arguments) {
        List<String> names = CommonFlags.list(arguments, "states");
        if (names.isEmpty()) {
            return arguments.has("start")
                    ? Set.of(SlurmState.PENDING)
                    : Set.of(SlurmState.PENDING, SlurmState.RUNNING, SlurmState.COMPLETING);
        }
        if (names.stream().anyMatch("all"::equalsIgnoreCase)) {
            return Set.of(SlurmState.values());
        }
        return names.stream()
                .map(name -> SlurmState.parse(name)
                        .orElseThrow(() -> new SlurmFailure("Invalid job state specified: " + name)))
                .collect(toSet());
    }

    /** The value of {@code -j} is optional, so Slurm takes the first other word for it. */
    private static List<JobId> idsIn(Arguments arguments) {
        List<String> words = new ArrayList<>(arguments.operands());
        List<String> lists = new ArrayList<>(arguments.get("jobs").stream().toList());
        if (arguments.has("jobs") && !words.isEmpty()) {
            lists.add(words.remove(0));
        }
        if (!words.isEmpty()) {
            throw new SlurmFailure("Unrecognized option: " + words.get(0));
        }
        return JobId.split(lists).stream()
                .map(text -> JobId.parse(text).orElseThrow(() -> new SlurmFailure("Invalid job id: " + text)))
                .toList();
    }
}
