package io.muster.cli.jobs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.muster.api.Durations;
import io.muster.api.Text;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.cli.console.Table;
import io.muster.cli.console.Units;
import io.muster.client.Console;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Renders jobs as text. */
final class JobText {
    private static final int MAX_HOSTS = 16;

    private JobText() {}

    static String summary(JobView job) {
        return job.id() + " " + job.state() + ": " + job.message();
    }

    static void printDetails(JobView job, List<String> hosts, @Nullable String parameters) {
        JobSpec spec = job.spec();
        Table details = new Table()
                .add("Job", job.id() + (spec.name() == null ? "" : " (" + spec.name() + ")"))
                .add("State", job.state())
                .add("Reason", job.reason() + ": " + job.message())
                .add("Exit code", job.exitCode())
                .add("Command", Text.shorten(spec.command().text(), 500))
                .add("Tasks", describeTasks(job))
                .add("Pool", spec.pool())
                .add("Queue", spec.queue())
                .add("User", job.user())
                .add(
                        "Labels",
                        spec.labels().isEmpty()
                                ? null
                                : spec.labels().entrySet().stream()
                                        .map(Object::toString)
                                        .collect(joining(", ")))
                .add("Submitted", Units.time(job.submittedAt()))
                .add("Waited", ChangeText.waited(job))
                .add("Ended", Units.time(job.endedAt()))
                .add(
                        "Busy",
                        Units.seconds(job.busySeconds()) + " of worker time, costing " + Units.money(job.busyCost()));
        if (job.archived()) {
            details.add("Archived", "only the history has it, so it has no output and cannot be retried");
        }
        ArrayText.addRows(job, details);
        ReplicaText.addRows(job, details);
        if (parameters != null) {
            details.add("Parameters", parameters);
        }
        UsageText.addRows(job, details);
        addRuntimeRows(job, hosts, details);
        addOptionalRows(job, details);
        addWorkerAndEndingRows(spec, details);
        addFileRows(job, details);
        ChangeText.addRows(job, details);
        details.print();
        ChangeText.printHistory(job);
        if (!job.attempts().isEmpty()) {
            Table attempts = new Table("ATTEMPT", "POOL", "SHAPE", "TASKS", "STARTED", "RAN", "WORKERS", "OUTCOME")
                    .hideIfEmpty("SHAPE", "TASKS");
            job.attempts()
                    .forEach(attempt -> attempts.add(
                            describeNumber(attempt),
                            attempt.pool(),
                            attempt.shape(),
                            spec.minTasks() == null ? null : attempt.tasks(),
                            Units.time(attempt.startedAt()),
                            Units.elapsed(attempt.startedAt(), attempt.endedAt()),
                            Text.shorten(String.join(",", attempt.workers()), 40),
                            attempt.message()));
            Console.print("");
            attempts.print();
            ReplicaText.printAnswers(job);
            UsageText.printRanks(job.lastAttempt());
        }
    }

    private static String describeNumber(AttemptView attempt) {
        String kind = attempt.replica() == null ? "copy" : "replica";
        return attempt.number() + (attempt.copy() == null ? "" : " (" + kind + (attempt.won() ? ", won)" : ")"));
    }

    private static String describeTasks(JobView job) {
        JobSpec spec = job.spec();
        if (spec.minTasks() == null) {
            return Integer.toString(spec.tasks());
        }
        String range = "from " + spec.minTasks() + " to " + spec.tasks();
        return job.attempts().isEmpty() || job.state() == JobState.QUEUED
                ? range
                : job.lastAttempt().tasks() + " (elastic, " + range + ")";
    }

    /** Such as 4, or for an elastic job 2-8 while it waits and 4/8 once it runs. */
    private static String tasksCell(JobView job) {
        JobSpec spec = job.spec();
        if (spec.minTasks() == null) {
            return Integer.toString(spec.tasks());
        }
        return job.attempts().isEmpty() || job.state() == JobState.QUEUED
                ? spec.minTasks() + "-" + spec.tasks()
                : job.lastAttempt().tasks() + "/" + spec.tasks();
    }

    private static void addWorkerAndEndingRows(JobSpec spec, Table details) {
        if (spec.processesPerTask() != null) {
            details.add("Processes", spec.processesPerTask() + " for each task");
        }
        if (!spec.mounts().isEmpty()) {
            details.add("Mounts", String.join(", ", spec.mounts()));
        }
        if (spec.endsWith() != null) {
            details.add("Ends with", spec.endsWith());
        }
        if (spec.silenceLimit() != null) {
            details.add("Silence limit", Durations.format(spec.silenceLimit()));
        }
        if (spec.stopSignal() != null) {
            details.add("Stop signal", spec.stopSignal());
        }
        if (spec.warnBefore() != null) {
            details.add(
                    "Warned",
                    Durations.format(spec.warnBefore()) + " before the time limit"
                            + (spec.warnSignal() == null ? "" : ", with " + spec.warnSignal()));
        }
        if (spec.signalTo() != null) {
            details.add("Signals go to", spec.signalTo());
        }
    }

    private static void addFileRows(JobView job, Table details) {
        JobSpec spec = job.spec();
        if (spec.upload() != null) {
            details.add("Upload", spec.upload());
        }
        if (!spec.inputs().isEmpty()) {
            details.add("Inputs", Text.shorten(String.join(", ", spec.inputs()), 200));
        }
        if (!spec.outputs().isEmpty()) {
            details.add(
                    "Outputs",
                    Text.shorten(String.join(", ", spec.outputs()), 200)
                            + (job.archived() ? "" : " (muster download " + job.id() + ")"));
        }
        if (spec.checkpoint()) {
            details.add("Checkpoint", "carried from one attempt to the next");
        }
    }

    private static void addRuntimeRows(JobView job, List<String> hosts, Table details) {
        Duration limit = job.spec().timeLimit();
        details.add("Time limit", limit == null ? "none" : Durations.format(limit));
        if (limit != null && job.state() == JobState.RUNNING && job.array() == null) {
            Instant end = job.lastAttempt().startedAt().plus(limit);
            Instant now = Instant.now();
            details.add(
                    "Time left", now.isBefore(end) ? Units.elapsed(now, end) + ", until " + Units.time(end) : "none");
        }
        if (!hosts.isEmpty()) {
            details.add("Hosts", Text.list(hosts, MAX_HOSTS));
        }
        String workdir = job.spec().workdir();
        if (workdir != null) {
            details.add("Workdir", workdir + (workdir.startsWith("/") ? "" : " (in the task's scratch folder)"));
        }
    }

    /** Adds a row only where the job has a value for it, because most jobs have none of these. */
    private static void addOptionalRows(JobView job, Table details) {
        JobSpec spec = job.spec();
        if (job.state() == JobState.QUEUED) {
            details.add(
                    "Expected start", job.expectedStartAt() == null ? "not known" : Units.time(job.expectedStartAt()));
        }
        job.attempts().stream()
                .map(AttemptView::routedBecause)
                .filter(Objects::nonNull)
                .reduce((earlier, later) -> later)
                .ifPresent(because -> details.add("Routed", because));
        if (spec.image() != null) {
            details.add("Image", spec.image());
        }
        if (!spec.unset().isEmpty()) {
            details.add("Unset", Text.shorten(String.join(", ", spec.unset()), 200));
        }
        if (spec.sealedEnv() != null) {
            details.add("Sealed env", "encrypted, and given only to its tasks");
        }
        if (spec.apiToken()) {
            details.add("API token", "its tasks may act as " + job.user() + " in queue " + spec.queue());
        }
        if (spec.reservation() != null) {
            details.add("Reservation", spec.reservation());
        }
        if (spec.speculate() != null) {
            details.add("Speculate", "slow elements get a copy, for at most " + spec.speculate() + " more worker time");
        }
        if (spec.estimate() != null) {
            details.add("Estimate", Durations.format(spec.estimate()));
        }
        if (spec.priority() != 0 || spec.preemptible()) {
            details.add("Priority", spec.priority() + (spec.preemptible() ? ", preemptible" : ""));
        }
        if (job.dueAt() != null) {
            boolean missed = requireNonNullElse(job.endedAt(), Instant.now()).isAfter(job.dueAt());
            details.add("Deadline", Units.time(job.dueAt()) + (missed ? " (missed)" : ""));
        }
        if (!spec.dependencies().isEmpty()) {
            details.add("After", Text.shorten(String.join(", ", spec.dependencies()), 200));
        }
    }

    static void printTable(List<JobView> jobs) {
        printTable(jobs, job -> null);
    }

    static void printTable(List<JobView> jobs, Function<JobView, @Nullable String> parameters) {
        Table table = new Table(
                        "ID",
                        "NAME",
                        "PARAMETERS",
                        "STATE",
                        "REASON",
                        "TASKS",
                        "ELEMENTS",
                        "RESOURCES",
                        "POOL",
                        "SHAPE",
                        "QUEUE",
                        "USER",
                        "SUBMITTED",
                        "RAN")
                .hideIfEmpty("PARAMETERS", "ELEMENTS", "RESOURCES", "SHAPE");
        for (JobView job : jobs) {
            String name = Text.shorten(
                    requireNonNullElse(job.spec().name(), job.spec().command().text()), 24);
            table.add(
                    job.id(),
                    name,
                    parameters.apply(job),
                    job.state(),
                    job.reason(),
                    tasksCell(job),
                    ArrayText.cell(job),
                    Units.resources(job.spec().resources()),
                    job.spec().pool(),
                    job.attempts().isEmpty() ? null : job.lastAttempt().shape(),
                    job.spec().queue(),
                    Text.shorten(job.user(), 24),
                    Units.time(job.submittedAt()),
                    timeRun(job));
        }
        table.print();
    }

    /** The waits between attempts do not count. */
    private static @Nullable String timeRun(JobView job) {
        if (job.array() != null && job.startedAt() != null) {
            return Units.elapsed(job.startedAt(), job.endedAt());
        }
        Duration sum = job.decisiveAttempts().stream()
                .map(attempt -> Duration.between(
                        attempt.startedAt(), Objects.requireNonNullElseGet(attempt.endedAt(), Instant::now)))
                .reduce(Duration.ZERO, Duration::plus);
        return job.attempts().isEmpty() ? null : Units.span(sum.abs());
    }
}
