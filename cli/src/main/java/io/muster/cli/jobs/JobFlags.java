package io.muster.cli.jobs;

import io.muster.api.HiddenVariables;
import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import io.muster.api.job.EndsWith;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobReader;
import io.muster.api.job.JobSpec;
import io.muster.api.job.ResourcesReader;
import io.muster.api.job.Signal;
import io.muster.api.job.SignalTarget;
import io.muster.cli.flags.DurationConverter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of {@code muster run} that describe a job. Each field of {@link JobSpec} but the command has one. */
final class JobFlags {
    @Option(
            names = {"-n", "--tasks"},
            paramLabel = "N",
            description = "The gang's width (default: 1).")
    int tasks = 1;

    @Option(
            names = "--min-tasks",
            paramLabel = "N",
            description = "Run on as few as N workers rather than wait for all.")
    @Nullable
    Integer minTasks;

    @Option(names = "--cpus", paramLabel = "N", description = "For each task, such as 8 or 500m.")
    @Nullable
    String cpus;

    @Option(names = "--memory", paramLabel = "SIZE", description = "For each task, such as 32Gi or 16GB.")
    @Nullable
    String memory;

    @Option(names = "--gpus", paramLabel = "[TYPE:]N", description = "For each task, such as 2 or a100:2.")
    @Nullable
    String gpus;

    @Option(names = "--gpu-type", paramLabel = "TYPE", description = "Of those GPUs (default: any).")
    @Nullable
    String gpuType;

    @Option(
            names = "--processes-per-task",
            paramLabel = "N",
            description = "For mpirun and torchrun (default: the task's GPUs, or 1).")
    @Nullable
    Integer processesPerTask;

    @Option(
            names = {"--mount", "--mounts"},
            paramLabel = "NAME",
            split = ",",
            description = "A volume of the pool.")
    List<String> mounts = new ArrayList<>();

    @Option(
            names = "--mpi",
            description = "Run the command, such as mpirun, on rank 0 alone, and let it use the other ranks.")
    boolean mpi;

    @Option(names = "--id", paramLabel = "ID", description = "Makes the submission safe to repeat.")
    @Nullable
    String id;

    @Option(names = "--name", paramLabel = "NAME", description = "Shared by jobs that are alike.")
    @Nullable
    String name;

    @Option(
            names = {"-e", "--env"},
            paramLabel = "NAME[=VALUE]",
            description = "A variable for the tasks; without a value, the one that it has here. Not for secrets.")
    List<String> env = new ArrayList<>();

    @Option(
            names = "--unset",
            paramLabel = "NAME",
            split = ",",
            description = "A variable that the tasks must not have.")
    List<String> unset = new ArrayList<>();

    @Option(
            names = {"--secret", "--secrets"},
            paramLabel = "NAME",
            split = ",",
            description = "A secret of the queue, given to the tasks as a variable.")
    List<String> secrets = new ArrayList<>();

    @Option(
            names = "--workdir",
            paramLabel = "DIR",
            description = "A folder on the worker (on a local pool, default: the current one).")
    @Nullable
    String workdir;

    @Option(names = "--pool", paramLabel = "POOL", description = "The pool or route where it runs.")
    @Nullable
    String pool;

    @Option(
            names = "--image",
            paramLabel = "IMAGE",
            description = "On a Kubernetes pool that allows it (default: the pool's own).")
    @Nullable
    String image;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "The team that pays.")
    @Nullable
    String queue;

    @Option(
            names = "--time-limit",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "For each attempt, such as 30m.")
    @Nullable
    Duration timeLimit;

    @Option(
            names = "--grace-period",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "From the stop signal to SIGKILL (default: 30s).")
    @Nullable
    Duration gracePeriod;

    @Option(names = "--stop-signal", paramLabel = "SIGNAL", description = "Sent to stop a task (default: TERM).")
    @Nullable
    String stopSignal;

    @Option(
            names = "--warn-before",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "Send a signal this long before the time limit.")
    @Nullable
    Duration warnBefore;

    @Option(names = "--warn-signal", paramLabel = "SIGNAL", description = "Of that warning (default: USR1).")
    @Nullable
    String warnSignal;

    @Option(
            names = "--signal-to",
            paramLabel = "command|all",
            description = "Which processes get those signals (default: the command).")
    @Nullable
    String signalTo;

    @Option(
            names = "--silence-limit",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "Fail an attempt that prints nothing for this long.")
    @Nullable
    Duration silenceLimit;

    @Option(names = "--ends-with", paramLabel = "rank0", description = "End the gang when rank 0 exits, with its code.")
    @Nullable
    String endsWith;

    @Option(names = "--retries", paramLabel = "N", description = "Further attempts after a task fails (default: 0).")
    int retries;

    @Option(names = "--max-attempts", paramLabel = "N", description = "Attempts of all causes (default: 10).")
    @Nullable
    Integer maxAttempts;

    @Option(
            names = {"-l", "--label", "--labels"},
            paramLabel = "KEY=VALUE",
            description = "A label.")
    List<String> labels = new ArrayList<>();

    @Option(
            names = "--estimate",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "How long it should run (default: its time limit).")
    @Nullable
    Duration estimate;

    @Option(names = "--priority", paramLabel = "N", description = "Higher goes first (default: 0).")
    int priority;

    @Option(names = "--preemptible", description = "A more urgent job may stop it; it then runs again.")
    boolean preemptible;

    @Option(
            names = "--deadline",
            paramLabel = "WHEN",
            description = "To end by: a time such as 2027-01-04T18:00:00Z, or a duration such as 2h.")
    @Nullable
    String deadline;

    @Option(names = "--after", paramLabel = "ID", split = ",", description = "A job that must succeed first.")
    List<String> after = new ArrayList<>();

    @Option(
            names = "--after-any",
            paramLabel = "ID",
            split = ",",
            description = "A job that must end first, in any way.")
    List<String> afterAny = new ArrayList<>();

    @Mixin
    AccessFlags access = new AccessFlags();

    @Mixin
    FileFlags files = new FileFlags();

    @Mixin
    ArrayFlags array = new ArrayFlags();

    @Mixin
    ReplicaFlags replication = new ReplicaFlags();

    @Option(names = "--hold", description = "It waits until 'muster release'.")
    boolean hold;

    @Option(names = "--start-after", paramLabel = "WHEN", description = "A time, or a duration from submission.")
    @Nullable
    String startAfter;

    @Option(names = "--reservation", paramLabel = "ID", description = "Start only within this reservation.")
    @Nullable
    String reservation;

    JobSpec toSpec(List<String> command) {
        JobSpec.Builder job = JobSpec.builder(JobCommand.of(command))
                .id(Objects.requireNonNullElseGet(id, Names::newJobId))
                .name(name)
                .tasks(tasks)
                .mpi(mpi)
                .env(parsePairs(env, JobFlags::valueFromEnvironment))
                .unset(unset)
                .secrets(secrets)
                .workdir(workdir)
                .pool(pool)
                .image(image)
                .queue(queue)
                .timeLimit(timeLimit)
                .retries(retries)
                .labels(parsePairs(labels, JobFlags::refuseLabelWithoutValue))
                .estimate(estimate)
                .priority(priority)
                .preemptible(preemptible)
                .after(after)
                .afterAny(afterAny)
                .hold(hold)
                .reservation(reservation)
                .minTasks(minTasks)
                .processesPerTask(processesPerTask)
                .mounts(mounts)
                .array(array.toArray())
                .speculate(array.speculate)
                .silenceLimit(silenceLimit)
                .warnBefore(warnBefore);
        Optional.ofNullable(gracePeriod).ifPresent(job::gracePeriod);
        Optional.ofNullable(maxAttempts).ifPresent(job::maxAttempts);
        Fields texts = flagsToParse();
        texts.get("deadline", JobReader::parseDeadline).ifPresent(job::deadline);
        texts.get("startAfter", JobReader::parseDeadline).ifPresent(job::startAfter);
        texts.get("stopSignal", Signal::parse).ifPresent(job::stopSignal);
        texts.get("warnSignal", Signal::parse).ifPresent(job::warnSignal);
        texts.get("signalTo", text -> Scalars.choice(text, SignalTarget.class)).ifPresent(job::signalTo);
        texts.get("endsWith", text -> Scalars.choice(text, EndsWith.class)).ifPresent(job::endsWith);
        job.resources(ResourcesReader.readFlags(texts));
        files.applyTo(job);
        access.applyTo(job);
        replication.applyTo(job);
        return job.build();
    }

    /** These flags are parsed as the fields of a job file are, so that they take the same values. */
    private Fields flagsToParse() {
        Map<String, String> given = new HashMap<>();
        BiConsumer<String, @Nullable String> add = (name, text) -> given.compute(name, (same, absent) -> text);
        add.accept("deadline", deadline);
        add.accept("startAfter", startAfter);
        add.accept("stopSignal", stopSignal);
        add.accept("warnSignal", warnSignal);
        add.accept("signalTo", signalTo);
        add.accept("endsWith", endsWith);
        add.accept("cpus", cpus);
        add.accept("memory", memory);
        add.accept("gpus", gpus);
        add.accept("gpuType", gpuType);
        return Fields.empty().withOverrides(given);
    }

    private static Map<String, String> parsePairs(List<String> arguments, UnaryOperator<String> valueOfBareName) {
        Map<String, String> pairs = new HashMap<>();
        for (String argument : arguments) {
            String[] pair = argument.split("=", 2);
            pairs.put(pair[0], pair.length == 2 ? pair[1] : valueOfBareName.apply(argument));
        }
        return pairs;
    }

    private static String valueFromEnvironment(String name) {
        String value = HiddenVariables.restore(System.getenv()).get(name);
        if (value == null) {
            throw new InvalidInputException(
                    "--env " + Text.quote(name) + " is not set here; export it, or write NAME=VALUE");
        }
        return value;
    }

    private static String refuseLabelWithoutValue(String key) {
        throw new InvalidInputException("--label " + Text.quote(key) + " has no value; write KEY=VALUE");
    }
}
