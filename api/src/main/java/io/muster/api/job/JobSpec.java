package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job as its owner describes it. It is immutable, so threads may share it. Create one with {@link #builder}, because
 * the constructor gains a parameter with every new field.
 *
 * <p>Only {@link Builder#build} validates a job. Reading one from JSON does not, so a job that an earlier release
 * accepted can always be read.
 *
 * <p>The service fills in {@code id}, {@code pool} and {@code queue} where they are null.
 *
 * <p>The component names are the field names in job files, HTTP and Kafka. {@code JobField} declares how each is
 * read and what its default is, and says how to add one.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record JobSpec(
        @Nullable String id,
        @Nullable String name,
        int tasks,
        JobCommand command,
        boolean mpi,
        Map<String, String> env,
        List<String> secrets,
        @Nullable String workdir,
        @Nullable String pool,
        @Nullable String queue,
        @Nullable Duration timeLimit,
        Duration gracePeriod,
        int retries,
        int maxAttempts,
        Map<String, String> labels,
        @Nullable Duration estimate,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) int priority,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean preemptible,
        @Nullable Deadline deadline,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> after,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> afterAny,
        @Nullable String image,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> unset,
        @Nullable Resources resources,
        @Nullable Integer minTasks,
        @Nullable Integer processesPerTask,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> mounts,
        @Nullable EndsWith endsWith,
        @Nullable Duration silenceLimit,
        @Nullable Signal stopSignal,
        @Nullable Duration warnBefore,
        @Nullable Signal warnSignal,
        @Nullable SignalTarget signalTo,
        @Nullable String upload,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> outputs,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> inputs,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean checkpoint,
        @Nullable JobArray array,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean hold,
        @Nullable Deadline startAfter,
        @Nullable String sealedEnv,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean apiToken,
        @Nullable String reservation,
        @Nullable Integer replicas,
        @Nullable Integer quorum,
        @Nullable Integer maxReplicas,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean adaptive,
        @Nullable String speculate) {

    public static final int MAX_BYTES = 256 << 10;

    public static final int MAX_PRIORITY = 1_000_000;

    static final Duration DEFAULT_GRACE_PERIOD = Duration.ofSeconds(30);

    public JobSpec {
        after = distinct(after);
        afterAny = distinct(afterAny);
        unset = distinct(unset);
        mounts = distinct(mounts);
        outputs = distinct(outputs);
        inputs = distinct(inputs);
        // A field that says what the default says is dropped, so that a resent job is equal however it is written.
        resources = resources == null || resources.isEmpty() ? null : resources;
        endsWith = endsWith == EndsWith.ALL ? null : endsWith;
        // Nearly all the jobs of a long queue then share one value.
        gracePeriod = DEFAULT_GRACE_PERIOD.equals(gracePeriod) ? DEFAULT_GRACE_PERIOD : gracePeriod;
        secrets = List.copyOf(secrets);
        env = sortedCopy(env);
        labels = sortedCopy(labels);
    }

    /** The constructor of release 0.1.0, kept so that programs compiled against it still link. */
    public JobSpec(
            @Nullable String id,
            @Nullable String name,
            int tasks,
            JobCommand command,
            boolean mpi,
            Map<String, String> env,
            List<String> secrets,
            @Nullable String workdir,
            @Nullable String pool,
            @Nullable String queue,
            @Nullable Duration timeLimit,
            Duration gracePeriod,
            int retries,
            int maxAttempts,
            Map<String, String> labels,
            @Nullable Duration estimate,
            int priority,
            boolean preemptible,
            @Nullable Deadline deadline,
            List<String> after,
            List<String> afterAny,
            @Nullable String image) {
        this(
                id,
                name,
                tasks,
                command,
                mpi,
                env,
                secrets,
                workdir,
                pool,
                queue,
                timeLimit,
                gracePeriod,
                retries,
                maxAttempts,
                labels,
                estimate,
                priority,
                preemptible,
                deadline,
                after,
                afterAny,
                image,
                List.of(),
                null,
                null,
                null,
                List.of(),
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                List.of(),
                List.of(),
                false,
                null,
                false,
                null,
                null,
                false,
                null,
                null,
                null,
                null,
                false,
                null);
    }

    public static Builder builder(JobCommand command) {
        return new Builder(JobValues.defaults()).set(JobField.COMMAND, command);
    }

    public Builder toBuilder() {
        return new Builder(JobValues.of(this));
    }

    /** Returns a copy that only shows whether the job has a {@code sealedEnv}. */
    public JobSpec withSealedEnvHidden() {
        return sealedEnv == null
                ? this
                : toBuilder().sealedEnv(SealedEnv.HIDDEN).buildUnchecked();
    }

    /**
     * Like {@link #withSealedEnvHidden}, and each value of {@code env} and of an array's parameters is empty. It does not
     * validate, so it works for any stored job.
     */
    public JobSpec withoutEnvValues() {
        if (env.isEmpty() && (array == null || array.parameters().isEmpty())) {
            return withSealedEnvHidden();
        }
        Map<String, String> names = new TreeMap<>(env);
        names.replaceAll((name, value) -> "");
        return withSealedEnvHidden().toBuilder()
                .env(names)
                .array(array == null ? null : array.withoutValues())
                .buildUnchecked();
    }

    /** Returns the ids in {@code after} and {@code afterAny}, each once. */
    public List<String> dependencies() {
        return afterAny.isEmpty()
                ? after
                : Stream.concat(after.stream(), afterAny.stream()).distinct().toList();
    }

    /** What each task asks for, which may be {@link Resources#NONE}. */
    public Resources taskResources() {
        return resources == null ? Resources.NONE : resources;
    }

    /** The fewest tasks with which the gang may run. */
    public int fewestTasks() {
        return minTasks == null ? tasks : minTasks;
    }

    /** The list is null when it is read from JSON, which omits empty lists. */
    private static List<String> distinct(@Nullable List<String> names) {
        return names == null || names.isEmpty()
                ? List.of()
                : names.stream().distinct().toList();
    }

    private static Map<String, String> sortedCopy(Map<String, String> map) {
        return map.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(map));
    }

    /** Builds a job. A field that is not set has its default. */
    public static final class Builder extends JobSetters {
        private final JobValues values;

        Builder(JobValues values) {
            this.values = values;
        }

        /** Validates the job. An {@link io.muster.api.InvalidInputException} names the field that breaks a rule. */
        public JobSpec build() {
            JobSpec spec = buildUnchecked();
            JobRules.checkAll(spec);
            return spec;
        }

        /** Skips validation. Use it to copy a job that was accepted earlier, perhaps under other rules. */
        public JobSpec buildUnchecked() {
            return values.toSpec();
        }

        @Override
        <T> Builder set(JobField<T> field, @Nullable T value) {
            values.set(field, value);
            return this;
        }
    }
}
