package io.muster.slurm.query;

import static java.util.Objects.requireNonNullElse;

import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.OptionTable;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.HostRanges;
import io.muster.slurm.job.JobId;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.job.SlurmTimes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code sacct}: lists the runs of jobs, including those of the history. */
public final class Sacct {
    public static final OptionTable OPTIONS = OptionTable.failingWith(1)
            .honour("-j --jobs=", "-A --accounts=", "-a --allusers", "-u --user --uid=", "--name=", "-r --partition=")
            .honour("-S --starttime=", "-E --endtime=", "-s --state=", "-N --nodelist=", "-i --nnodes=", "-I --ncpus=")
            .honour(
                    "-k --timelimit-min=",
                    "-K --timelimit-max=",
                    "-X --allocations",
                    "-D --duplicates",
                    "-T --truncate")
            .honour(
                    "-o --format --fields=",
                    "-b --brief",
                    "-l --long",
                    "-e --helpformat --help-fields",
                    "-n --noheader")
            .honour("-p --parsable", "-P --parsable2", "--delimiter=", "--units=", "--noconvert", "-W --wckeys=")
            .honour("-M --clusters --cluster=", "-L --allclusters", "--local", "-h --help", "--usage", "-V --version")
            .warnOf(CommonFlags.ONE_CLUSTER, "--federation")
            .warnOf("'muster status ID' says more about a job", "-v --verbose")
            .warnOf("Muster keeps users' names only; use the field User", "--use-local-uid")
            .warnOf("Muster has no heterogeneous jobs; name each job with -j", "--whole-hetjob[=]")
            .refuse(CommonFlags.NO_SUCH_PROPERTY, "-x --associations=", "-C --constraints=", "-F --flags=")
            .refuse(CommonFlags.NO_SUCH_PROPERTY, "-g --gid --group=", "-q --qos=", "-R --reason=")
            .refuse(
                    "a job's script and environment are sealed, because they may hold secrets",
                    "-B --batch-script",
                    "--env-vars")
            .refuse(
                    "Muster has no log of completions; leave the flag out to read its history",
                    "-c --completion",
                    "-f --file=")
            .refuse("use 'muster jobs --json'", "--json", "--yaml");

    private static final Pattern COUNTS = Pattern.compile("([0-9]{1,9})(?:-([0-9]{1,9}))?");
    private static final int FIELDS_PER_LINE = 4;

    /** The lines of one run. Only their text is kept until all are sorted, because the history may be large. */
    private record Entry(Instant submit, String array, int index, String id, List<String> lines) {
        static final Comparator<Entry> ORDER = Comparator.comparing(Entry::submit)
                .thenComparing(Entry::array, HostRanges.NATURAL_ORDER)
                .thenComparingInt(Entry::index)
                .thenComparing(Entry::id, HostRanges.NATURAL_ORDER);
    }

    private final Invocation invocation;
    private final Arguments arguments;
    private final Notation notation;
    private final AccountingTable table;
    private final AccountingPeriod period;
    private final JobFinder finder;

    private Sacct(Invocation invocation, Arguments arguments) {
        this.invocation = invocation;
        this.arguments = arguments;
        notation = Notation.of(invocation, arguments);
        table = AccountingTable.of(arguments, invocation.variable("SACCT_FORMAT"), AccountingFields.of(notation));
        period = AccountingPeriod.of(arguments, notation.times().now());
        finder = new JobFinder(new ServiceClient(invocation.client()));
    }

    public static int run(Invocation invocation) {
        Arguments arguments = OPTIONS.parse(invocation.arguments());
        if (CommonFlags.printHelpOrVersion(arguments, OPTIONS, "sacct [OPTIONS]")) {
            return 0;
        }
        CommonFlags.check(arguments, invocation);
        if (!arguments.operands().isEmpty()) {
            throw new SlurmFailure("Unknown arguments: " + String.join(" ", arguments.operands()));
        }
        Sacct sacct = new Sacct(invocation, arguments);
        try (ListingOutput out = new ListingOutput()) {
            (arguments.has("helpformat") ? sacct.fieldNames() : sacct.lines()).forEach(out::line);
        }
        return 0;
    }

    /** Reads everything before the first line, so that a failure leaves no listing that looks complete. */
    private Stream<String> lines() {
        List<Entry> entries = entries().sorted(Entry.ORDER).toList();
        return Stream.concat(
                arguments.has("noheader") ? Stream.empty() : table.header().stream(),
                entries.stream().flatMap(entry -> entry.lines().stream()));
    }

    private Stream<Entry> entries() {
        List<String> names = arguments.has("allusers") ? List.of() : listOf("user");
        boolean isOwn = !arguments.has("allusers") && names.isEmpty() && !period.hasIds();
        UserFilter users = UserFilter.of(invocation, isOwn ? List.of(invocation.login()) : names);
        Predicate<SlurmJob> filter = filter().and(job -> users.test(job.view()));
        if (!period.hasIds()) {
            Instant to = period.to();
            Stream<SlurmJob> jobs = finder.between(
                            period.from(), to == null ? null : to.plusSeconds(1), users.onlyUser())
                    .filter(users)
                    .flatMap(job -> finder.rowsOf(job, JobFinder.ANY_STATE, period.from()).stream());
            return entriesOf(jobs, filter, true);
        }
        List<JobId> ids = JobId.split(arguments.all("jobs")).stream()
                .map(text -> JobId.parse(text).orElseThrow(() -> badId(text)))
                .toList();
        if (ids.stream().anyMatch(id -> id.step() != null && !id.step().equals("batch"))) {
            invocation.warn("only a job's batch step is recorded, so other steps are not listed");
        }
        return Stream.concat(
                entriesOf(find(ids, id -> id.step() == null), filter, true),
                entriesOf(find(ids, id -> "batch".equals(id.step())), filter, false));
    }

    private Stream<SlurmJob> find(List<JobId> ids, Predicate<JobId> which) {
        return finder.findAll(
                ids.stream().filter(which).toList(), JobFinder.ANY_STATE, period.from(), id -> badId(id.text()));
    }

    private Stream<Entry> entriesOf(Stream<SlurmJob> jobs, Predicate<SlurmJob> filter, boolean withJobLine) {
        return jobs.flatMap(job -> arguments.has("duplicates") ? job.runs() : Stream.of(job))
                .filter(filter)
                .map(job -> new AccountingLine(job, notation.timesOf(job), false))
                .filter(period)
                .map(line -> entryOf(line, withJobLine));
    }

    private Entry entryOf(AccountingLine whole, boolean withJobLine) {
        SlurmJob job = whole.job();
        Instant to = requireNonNullElse(period.to(), whole.times().now());
        AccountingLine line = arguments.has("truncate")
                ? new AccountingLine(job, whole.times().within(period.from(), to), false)
                : whole;
        List<String> lines = new ArrayList<>();
        if (withJobLine) {
            lines.add(table.row(line));
        }
        if (line.hasBatchStep() && !arguments.has("allocations")) {
            lines.add(table.row(line.batchStep()));
        }
        return new Entry(
                line.times().submit(),
                job.array() == null ? "" : job.arrayId(),
                job.range() == null ? job.index() : Integer.MAX_VALUE,
                job.arrayId(),
                lines);
    }

    private Predicate<SlurmJob> filter() {
        return JobPredicates.oneOf(listOf("accounts"), SlurmJob::account)
                .and(JobPredicates.oneOf(listOf("name"), SlurmJob::name))
                .and(JobPredicates.oneOf(listOf("wckeys"), SlurmJob::wckey))
                .and(JobPredicates.inPartitions(listOf("partition")))
                .and(JobPredicates.onNodes(arguments.get("nodelist")))
                .and(countIn("nnodes", SlurmJob::nodeCount))
                .and(countIn("ncpus", SlurmJob::cpus))
                .and(timeLimitFilter());
    }

    private Predicate<SlurmJob> countIn(String flag, ToLongFunction<SlurmJob> count) {
        if (!arguments.has(flag)) {
            return job -> true;
        }
        Matcher range = COUNTS.matcher(arguments.get(flag).orElseThrow());
        if (!range.matches()) {
            throw new SlurmFailure("invalid --" + flag + "; write a number, or a range such as 2-8");
        }
        long least = Long.parseLong(range.group(1));
        long most = range.group(2) == null ? least : Long.parseLong(range.group(2));
        return job -> job.attempt() != null && count.applyAsLong(job) >= least && count.applyAsLong(job) <= most;
    }

    /** As on Slurm, the least limit alone means exactly that limit. */
    private Predicate<SlurmJob> timeLimitFilter() {
        Optional<Duration> least = arguments.get("timelimit-min").map(Sacct::timeLimit);
        if (least.isEmpty()) {
            arguments
                    .get("timelimit-max")
                    .ifPresent(any -> invocation.warn("--timelimit-max is ignored without --timelimit-min"));
            return job -> true;
        }
        Duration most = arguments.get("timelimit-max").map(Sacct::timeLimit).orElse(least.get());
        return job -> {
            Duration limit = requireNonNullElse(job.view().spec().timeLimit(), ChronoUnit.FOREVER.getDuration());
            return limit.compareTo(least.get()) >= 0 && limit.compareTo(most) <= 0;
        };
    }

    private Stream<String> fieldNames() {
        List<String> names = AccountingFields.of(notation).stream()
                .map(column -> LineFormat.fit(column.name(), 19, false))
                .toList();
        return IntStream.iterate(0, at -> at < names.size(), at -> at + FIELDS_PER_LINE)
                .mapToObj(at -> String.join(" ", names.subList(at, Math.min(names.size(), at + FIELDS_PER_LINE))));
    }

    /** A flag that is repeated adds to its list. */
    private List<String> listOf(String flag) {
        return CommonFlags.split(arguments.all(flag));
    }

    private static Duration timeLimit(String text) {
        try {
            return SlurmTimes.timeLimit(text).orElse(ChronoUnit.FOREVER.getDuration());
        } catch (IllegalArgumentException e) {
            throw new SlurmFailure("Invalid time limit specification: " + text);
        }
    }

    private static SlurmFailure badId(String text) {
        return new SlurmFailure("Bad job/step specified: " + text);
    }
}
