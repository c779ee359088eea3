package io.muster.api.job;

import io.muster.api.Durations;
import io.muster.api.document.Fields;
import io.muster.api.document.OtherSchedulerTerms;
import io.muster.api.document.Scalars;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Declares each field of a job: its name, its accessor, its default, and how it is read from a document. The builder,
 * {@link JobSpec#toBuilder}, the reader and its check for unknown fields all work from these declarations.
 *
 * <p>To add a field, add a component to {@link JobSpec} and a constant here. Then give {@link JobSetters} a setter,
 * and pass the value to the constructor in {@link JobValues}, as the compiler and {@code JobFieldTest} will ask. Any rule for its value goes
 * in {@link JobRules}. {@code docs/development.md} has the steps outside this module.
 *
 * <p>It is a record so that the JVM can inline the accessor of each constant, which makes copying a job fast.
 */
record JobField<T>(
        int index,
        String name,
        Accessor<T> accessor,
        @Nullable T defaultValue,
        Parser<T> parser) {
    /** Every field in the order of its declaration, which is the order in which error messages list them. */
    private static final List<JobField<?>> ALL = new ArrayList<>();

    static final JobField<String> ID = declare("id", JobSpec::id, null, Fields::text);
    static final JobField<String> NAME = declare("name", JobSpec::name, null, Fields::text);
    static final JobField<Integer> TASKS = declare("tasks", JobSpec::tasks, 1, scalar(Scalars::integer));
    static final JobField<JobCommand> COMMAND = declare("command", JobSpec::command, null, JobField::readCommand);
    static final JobField<Boolean> MPI = declare("mpi", JobSpec::mpi, false, scalar(Scalars::flag));
    static final JobField<Map<String, String>> ENV = declare("env", JobSpec::env, Map.of(), JobField::readMap);
    static final JobField<List<String>> UNSET = declare("unset", JobSpec::unset, List.of(), JobField::readOneOrMore);
    static final JobField<List<String>> SECRETS = declare("secrets", JobSpec::secrets, List.of(), JobField::readList);
    static final JobField<String> SEALED_ENV = declare("sealedEnv", JobSpec::sealedEnv, null, Fields::text);
    static final JobField<Boolean> API_TOKEN = declare("apiToken", JobSpec::apiToken, false, scalar(Scalars::flag));
    static final JobField<String> WORKDIR = declare("workdir", JobSpec::workdir, null, Fields::text);
    static final JobField<String> POOL = declare("pool", JobSpec::pool, null, Fields::text);
    static final JobField<String> QUEUE = declare("queue", JobSpec::queue, null, Fields::text);
    static final JobField<Duration> TIME_LIMIT =
            declare("timeLimit", JobSpec::timeLimit, null, scalar(Durations::parse));
    static final JobField<Duration> GRACE_PERIOD =
            declare("gracePeriod", JobSpec::gracePeriod, JobSpec.DEFAULT_GRACE_PERIOD, scalar(Durations::parse));
    static final JobField<Integer> RETRIES = declare("retries", JobSpec::retries, 0, scalar(Scalars::integer));

    /** Its default depends on {@link #RETRIES}, so the builder computes it. */
    static final JobField<Integer> MAX_ATTEMPTS =
            declare("maxAttempts", JobSpec::maxAttempts, null, scalar(Scalars::integer));

    static final JobField<Map<String, String>> LABELS = declare("labels", JobSpec::labels, Map.of(), JobField::readMap);
    static final JobField<Duration> ESTIMATE = declare("estimate", JobSpec::estimate, null, scalar(Durations::parse));
    static final JobField<Integer> PRIORITY = declare("priority", JobSpec::priority, 0, scalar(Scalars::integer));
    static final JobField<Boolean> PREEMPTIBLE =
            declare("preemptible", JobSpec::preemptible, false, scalar(Scalars::flag));
    static final JobField<Deadline> DEADLINE =
            declare("deadline", JobSpec::deadline, null, scalar(JobReader::parseDeadline));
    static final JobField<List<String>> AFTER = declare("after", JobSpec::after, List.of(), JobField::readOneOrMore);
    static final JobField<List<String>> AFTER_ANY =
            declare("afterAny", JobSpec::afterAny, List.of(), JobField::readOneOrMore);
    static final JobField<String> IMAGE = declare("image", JobSpec::image, null, Fields::text);
    static final JobField<Resources> RESOURCES =
            declare("resources", JobSpec::resources, null, JobField::readResources);
    static final JobField<Integer> MIN_TASKS = declare("minTasks", JobSpec::minTasks, null, scalar(Scalars::integer));
    static final JobField<Integer> PROCESSES_PER_TASK =
            declare("processesPerTask", JobSpec::processesPerTask, null, scalar(Scalars::integer));
    static final JobField<List<String>> MOUNTS = declare("mounts", JobSpec::mounts, List.of(), JobField::readOneOrMore);
    static final JobField<EndsWith> ENDS_WITH =
            declare("endsWith", JobSpec::endsWith, null, scalar(text -> Scalars.choice(text, EndsWith.class)));
    static final JobField<Duration> SILENCE_LIMIT =
            declare("silenceLimit", JobSpec::silenceLimit, null, scalar(Durations::parse));
    static final JobField<Signal> STOP_SIGNAL = declare("stopSignal", JobSpec::stopSignal, null, scalar(Signal::parse));
    static final JobField<Duration> WARN_BEFORE =
            declare("warnBefore", JobSpec::warnBefore, null, scalar(Durations::parse));
    static final JobField<Signal> WARN_SIGNAL = declare("warnSignal", JobSpec::warnSignal, null, scalar(Signal::parse));
    static final JobField<SignalTarget> SIGNAL_TO =
            declare("signalTo", JobSpec::signalTo, null, scalar(text -> Scalars.choice(text, SignalTarget.class)));
    static final JobField<String> UPLOAD = declare("upload", JobSpec::upload, null, Fields::text);
    static final JobField<List<String>> OUTPUTS =
            declare("outputs", JobSpec::outputs, List.of(), JobField::readOneOrMore);
    static final JobField<List<String>> INPUTS = declare("inputs", JobSpec::inputs, List.of(), JobField::readOneOrMore);
    static final JobField<Boolean> CHECKPOINT =
            declare("checkpoint", JobSpec::checkpoint, false, scalar(Scalars::flag));
    static final JobField<JobArray> ARRAY = declare("array", JobSpec::array, null, ArrayRules::read);
    static final JobField<String> SPECULATE = declare("speculate", JobSpec::speculate, null, Fields::text);
    static final JobField<Boolean> HOLD = declare("hold", JobSpec::hold, false, scalar(Scalars::flag));
    static final JobField<String> RESERVATION = declare("reservation", JobSpec::reservation, null, Fields::text);
    static final JobField<Integer> REPLICAS = declare("replicas", JobSpec::replicas, null, scalar(Scalars::integer));
    static final JobField<Integer> QUORUM = declare("quorum", JobSpec::quorum, null, scalar(Scalars::integer));
    static final JobField<Integer> MAX_REPLICAS =
            declare("maxReplicas", JobSpec::maxReplicas, null, scalar(Scalars::integer));
    static final JobField<Boolean> ADAPTIVE = declare("adaptive", JobSpec::adaptive, false, scalar(Scalars::flag));
    static final JobField<Deadline> START_AFTER =
            declare("startAfter", JobSpec::startAfter, null, scalar(JobReader::parseDeadline));

    interface Accessor<T> {
        @Nullable
        T get(JobSpec job);
    }

    interface Parser<T> {
        /** Returns nothing if the field is to keep its default. */
        Optional<T> parse(Fields document, String name);
    }

    static List<JobField<?>> all() {
        return Collections.unmodifiableList(ALL);
    }

    @Nullable
    T valueIn(JobSpec job) {
        return accessor.get(job);
    }

    static List<String> names() {
        return ALL.stream().map(field -> field.name).toList();
    }

    /** Returns a builder that holds every field that the document has. */
    static JobSpec.Builder readAll(Fields document) {
        JobValues values = JobValues.defaults();
        for (JobField<?> field : ALL) {
            field.readInto(values, document);
        }
        return new JobSpec.Builder(values);
    }

    private void readInto(JobValues values, Fields document) {
        // Only the command is required, so its parser must see that it is missing.
        if (document.has(name) || name.equals(COMMAND.name)) {
            parser.parse(document, name).ifPresent(value -> values.set(this, value));
        }
    }

    private static <T> JobField<T> declare(
            String name, Accessor<T> accessor, @Nullable T defaultValue, Parser<T> parser) {
        JobField<T> field = new JobField<>(ALL.size(), name, accessor, defaultValue, parser);
        ALL.add(field);
        return field;
    }

    private static <T> Parser<T> scalar(Function<String, T> parse) {
        return (document, name) -> document.get(name, parse);
    }

    private static Optional<JobCommand> readCommand(Fields document, String name) {
        return Optional.of(
                document.isList(name)
                        ? JobCommand.of(document.texts(name))
                        : JobCommand.shell(document.required(name)));
    }

    private static Optional<Resources> readResources(Fields document, String name) {
        return document.has(name)
                ? Optional.of(ResourcesReader.read(document.section(name)
                        .allowOnly(ResourcesReader.FIELDS, OtherSchedulerTerms::adviceOnResource)))
                : Optional.empty();
    }

    private static Optional<List<String>> readList(Fields document, String name) {
        return Optional.of(document.texts(name));
    }

    private static Optional<List<String>> readOneOrMore(Fields document, String name) {
        return Optional.of(document.oneOrMore(name));
    }

    private static Optional<Map<String, String>> readMap(Fields document, String name) {
        return Optional.of(document.textMap(name));
    }
}
