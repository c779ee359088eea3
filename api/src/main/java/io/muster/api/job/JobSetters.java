package io.muster.api.job;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The setters of {@link JobSpec.Builder}, one for each field of a job. */
public abstract sealed class JobSetters permits JobSpec.Builder {
    JobSetters() {}

    public JobSpec.Builder id(@Nullable String value) {
        return set(JobField.ID, value);
    }

    public JobSpec.Builder name(@Nullable String value) {
        return set(JobField.NAME, value);
    }

    public JobSpec.Builder tasks(int value) {
        return set(JobField.TASKS, value);
    }

    public JobSpec.Builder mpi(boolean value) {
        return set(JobField.MPI, value);
    }

    public JobSpec.Builder env(Map<String, String> value) {
        return set(JobField.ENV, value);
    }

    public JobSpec.Builder secrets(List<String> value) {
        return set(JobField.SECRETS, value);
    }

    /** Encrypted variables for the tasks, as {@link SealedEnv#sealedEnv} gives them. */
    public JobSpec.Builder sealedEnv(@Nullable String value) {
        return set(JobField.SEALED_ENV, value);
    }

    /** Gives the tasks a token with which they act as the job's user in the job's queue. */
    public JobSpec.Builder apiToken(boolean value) {
        return set(JobField.API_TOKEN, value);
    }

    public JobSpec.Builder workdir(@Nullable String value) {
        return set(JobField.WORKDIR, value);
    }

    public JobSpec.Builder pool(@Nullable String value) {
        return set(JobField.POOL, value);
    }

    public JobSpec.Builder queue(@Nullable String value) {
        return set(JobField.QUEUE, value);
    }

    public JobSpec.Builder timeLimit(@Nullable Duration value) {
        return set(JobField.TIME_LIMIT, value);
    }

    public JobSpec.Builder gracePeriod(Duration value) {
        return set(JobField.GRACE_PERIOD, value);
    }

    public JobSpec.Builder retries(int value) {
        return set(JobField.RETRIES, value);
    }

    public JobSpec.Builder maxAttempts(int value) {
        return set(JobField.MAX_ATTEMPTS, value);
    }

    public JobSpec.Builder labels(Map<String, String> value) {
        return set(JobField.LABELS, value);
    }

    public JobSpec.Builder estimate(@Nullable Duration value) {
        return set(JobField.ESTIMATE, value);
    }

    public JobSpec.Builder priority(int value) {
        return set(JobField.PRIORITY, value);
    }

    public JobSpec.Builder preemptible(boolean value) {
        return set(JobField.PREEMPTIBLE, value);
    }

    public JobSpec.Builder deadline(@Nullable Deadline value) {
        return set(JobField.DEADLINE, value);
    }

    public JobSpec.Builder after(List<String> value) {
        return set(JobField.AFTER, value);
    }

    public JobSpec.Builder afterAny(List<String> value) {
        return set(JobField.AFTER_ANY, value);
    }

    public JobSpec.Builder image(@Nullable String value) {
        return set(JobField.IMAGE, value);
    }

    /** Names the variables that the tasks must not have, whether they would inherit them or Muster would set them. */
    public JobSpec.Builder unset(List<String> value) {
        return set(JobField.UNSET, value);
    }

    public JobSpec.Builder resources(@Nullable Resources value) {
        return set(JobField.RESOURCES, value);
    }

    /** Lets the gang run on fewer workers than {@code tasks}, down to this many. */
    public JobSpec.Builder minTasks(@Nullable Integer value) {
        return set(JobField.MIN_TASKS, value);
    }

    public JobSpec.Builder processesPerTask(@Nullable Integer value) {
        return set(JobField.PROCESSES_PER_TASK, value);
    }

    public JobSpec.Builder mounts(List<String> value) {
        return set(JobField.MOUNTS, value);
    }

    public JobSpec.Builder endsWith(@Nullable EndsWith value) {
        return set(JobField.ENDS_WITH, value);
    }

    public JobSpec.Builder silenceLimit(@Nullable Duration value) {
        return set(JobField.SILENCE_LIMIT, value);
    }

    public JobSpec.Builder stopSignal(@Nullable Signal value) {
        return set(JobField.STOP_SIGNAL, value);
    }

    /** How long before the time limit the tasks get {@code warnSignal}. */
    public JobSpec.Builder warnBefore(@Nullable Duration value) {
        return set(JobField.WARN_BEFORE, value);
    }

    public JobSpec.Builder warnSignal(@Nullable Signal value) {
        return set(JobField.WARN_SIGNAL, value);
    }

    public JobSpec.Builder signalTo(@Nullable SignalTarget value) {
        return set(JobField.SIGNAL_TO, value);
    }

    /** The digest of an uploaded folder, in a copy of which each task starts. */
    public JobSpec.Builder upload(@Nullable String value) {
        return set(JobField.UPLOAD, value);
    }

    /** The paths to keep from each task's folder. */
    public JobSpec.Builder outputs(List<String> value) {
        return set(JobField.OUTPUTS, value);
    }

    /** The ids of the jobs whose outputs each task starts with. */
    public JobSpec.Builder inputs(List<String> value) {
        return set(JobField.INPUTS, value);
    }

    /** Carries {@code MUSTER_CHECKPOINT_DIR} from one attempt to the next. */
    public JobSpec.Builder checkpoint(boolean value) {
        return set(JobField.CHECKPOINT, value);
    }

    public JobSpec.Builder array(@Nullable JobArray value) {
        return set(JobField.ARRAY, value);
    }

    /** The job waits until someone releases it. */
    public JobSpec.Builder hold(boolean value) {
        return set(JobField.HOLD, value);
    }

    /** The job does not start before this time. */
    public JobSpec.Builder startAfter(@Nullable Deadline value) {
        return set(JobField.START_AFTER, value);
    }

    /** The job starts only within the advance reservation that has this id. */
    public JobSpec.Builder reservation(@Nullable String value) {
        return set(JobField.RESERVATION, value);
    }

    /** Runs the job on this many different joined machines, and compares their outputs. */
    public JobSpec.Builder replicas(@Nullable Integer value) {
        return set(JobField.REPLICAS, value);
    }

    public JobSpec.Builder quorum(@Nullable Integer value) {
        return set(JobField.QUORUM, value);
    }

    public JobSpec.Builder maxReplicas(@Nullable Integer value) {
        return set(JobField.MAX_REPLICAS, value);
    }

    /** Lets a machine that has agreed many times in a row run the job alone, with only spot checks. */
    public JobSpec.Builder adaptive(boolean value) {
        return set(JobField.ADAPTIVE, value);
    }

    /** Lets an array's stragglers get a copy, within this share of extra worker time, such as {@code 10%}. */
    public JobSpec.Builder speculate(@Nullable String value) {
        return set(JobField.SPECULATE, value);
    }

    abstract <T> JobSpec.Builder set(JobField<T> field, @Nullable T value);
}
