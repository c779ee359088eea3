package io.muster.slurm.job;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.job.ArrayElement;
import io.muster.api.job.ArrayIndexes;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.job.Signal;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one row of Slurm's listings stands for: one run of a job or of an array's element, or a range of elements that
 * have not started.
 *
 * @param view the job, the element, or an element that stands for all those of the range
 * @param array the array that the element belongs to
 * @param range set only for a range
 * @param index the element's index, the last one of a range, or {@link #NO_INDEX}
 * @param run the position of the run among the job's decisive attempts, or their number for a run that has not started
 */
public record SlurmJob(
        JobView view,
        BatchDetails details,
        @Nullable JobView array,
        @Nullable ArrayIndexes range,
        int index,
        int run) {
    public static final int NO_INDEX = -1;

    /** A job that {@code srun} submitted has this label, and no batch script. */
    public static final String INTERACTIVE_LABEL = "slurm.interactive";

    /** An array has this label, by which the array that an element's own number belongs to is found. */
    public static final String ARRAY_LABEL = "slurm.array";

    public static final String WCKEY_LABEL = "slurm.wckey";

    private static final Set<SlurmState> STOPPED =
            Set.of(SlurmState.CANCELLED, SlurmState.TIMEOUT, SlurmState.PREEMPTED, SlurmState.REQUEUED);

    /** The latest run of a job, or of an element of this array. */
    public static SlurmJob of(JobView view, @Nullable JobView array) {
        ArrayElement element = view.element();
        int index = element == null || array == null ? NO_INDEX : element.index();
        return new SlurmJob(view, BatchDetails.of(view), array, null, index, latestRunOf(view));
    }

    public SlurmJob withRange(ArrayIndexes indexes) {
        return new SlurmJob(view, details, array, indexes, indexes.indexAt(indexes.size() - 1), run);
    }

    /** The job's runs, of which this one is the last. */
    public Stream<SlurmJob> runs() {
        return IntStream.rangeClosed(0, run).mapToObj(each -> new SlurmJob(view, details, array, range, index, each));
    }

    /** The indexes of the row's elements. */
    public IntStream indexes() {
        if (range != null) {
            return IntStream.range(0, range.size()).map(range::indexAt);
        }
        return index == NO_INDEX ? IntStream.empty() : IntStream.of(index);
    }

    /** Returns a row for each element of a range, and otherwise this row. */
    public Stream<SlurmJob> elements() {
        return range == null
                ? Stream.of(this)
                : indexes().mapToObj(each -> new SlurmJob(view, details, array, null, each, run));
    }

    /** The ids by which the service knows the row's jobs. */
    public Stream<String> musterIds() {
        return array == null ? Stream.of(view.id()) : indexes().mapToObj(each -> arrayId() + "_" + each);
    }

    /** The id of the array, or of a job that is in none. */
    public String arrayId() {
        return array == null ? view.id() : array.id();
    }

    public Optional<JobArray> arraySpec() {
        return Optional.ofNullable(array).map(whole -> whole.spec().array());
    }

    /** The job id that is the element's own. A range goes by that of its last element. */
    public String number() {
        JobArray elements = arraySpec().orElse(null);
        if (elements == null || !JobId.isNumber(arrayId())) {
            return elements == null || range != null ? arrayId() : arrayId() + "_" + index;
        }
        return Long.toString(ArrayNumbers.numberAt(
                Long.parseLong(arrayId()), elements.indexes().positionOf(index), elements.size()));
    }

    /** Null if the run has not started. */
    public @Nullable AttemptView attempt() {
        List<AttemptView> runs = view.decisiveAttempts();
        return run < runs.size() ? runs.get(run) : null;
    }

    public SlurmState state() {
        SlurmState own = stateOfRun();
        return !isRequeued() || own == SlurmState.NODE_FAIL || own == SlurmState.PREEMPTED ? own : SlurmState.REQUEUED;
    }

    /** Differs from {@link #state} for a run that ended by itself, and was then requeued. */
    public SlurmState stateOfRun() {
        AttemptView attempt = attempt();
        if (attempt != null && isRequeued()) {
            return SlurmState.ofEnd(String.valueOf(attempt.reason()), String.valueOf(attempt.message()));
        }
        return switch (view.state()) {
            case QUEUED -> SlurmState.PENDING;
            case RUNNING -> view.reason().equals("STOPPING") ? SlurmState.COMPLETING : SlurmState.RUNNING;
            case SUCCEEDED -> SlurmState.COMPLETED;
            case CANCELLED -> SlurmState.CANCELLED;
            case FAILED -> SlurmState.ofEnd(view.reason(), view.message());
        };
    }

    /** Whether a later run has taken the place of this one. */
    private boolean isRequeued() {
        return run < latestRunOf(view);
    }

    /** The script's exit code, if it ended by itself. */
    public int exitCode() {
        AttemptView attempt = attempt();
        Integer code = attempt == null ? view.exitCode() : attempt.exitCode();
        return code == null || stateOfRun() == SlurmState.TIMEOUT ? 0 : code;
    }

    /** The signal with which Muster has stopped the run, or 0. */
    public int stopSignal() {
        return attempt() != null && STOPPED.contains(stateOfRun())
                ? SignalNames.numberOf(requireNonNullElse(view.spec().stopSignal(), Signal.TERM))
                : 0;
    }

    public boolean isHeld() {
        return view.spec().hold() || (array != null && array.spec().hold());
    }

    /** Whether {@code sbatch} submitted it. */
    public boolean isBatch() {
        return hasSteps() && !view.spec().labels().containsKey(INTERACTIVE_LABEL);
    }

    /** Whether {@code sbatch} or {@code srun} submitted it. */
    public boolean hasSteps() {
        return view.spec().labels().containsKey(BatchDetails.LOGIN_LABEL);
    }

    public String name() {
        return requireNonNullElse(view.spec().name(), arrayId());
    }

    public String partition() {
        AttemptView attempt = attempt();
        return attempt == null ? requireNonNullElse(view.spec().pool(), "") : attempt.pool();
    }

    public String account() {
        return requireNonNullElse(view.spec().queue(), "");
    }

    public String reservation() {
        return Objects.requireNonNullElse(view.spec().reservation(), "");
    }

    public String wckey() {
        return view.spec().labels().getOrDefault(WCKEY_LABEL, "");
    }

    /** Slurm shows a held job's priority as 0. */
    public int priority() {
        return isHeld() ? 0 : view.spec().priority();
    }

    public int nodeCount() {
        AttemptView attempt = attempt();
        return attempt == null ? view.spec().fewestTasks() : attempt.tasks();
    }

    public long cpus() {
        return (long) (hasSteps() ? details.ntasks() : nodeCount()) * details.cpusPerTask();
    }

    /** An attempt whose addresses were not recorded shows its workers' ids. */
    public List<String> nodes() {
        AttemptView attempt = attempt();
        if (attempt == null) {
            return List.of();
        }
        return attempt.hosts().isEmpty() ? attempt.workers() : NodeNames.of(attempt.hosts());
    }

    public String nodeList() {
        return String.join(",", nodes());
    }

    public RunTimes times(Instant now) {
        return RunTimes.of(this, now);
    }

    private static int latestRunOf(JobView job) {
        return job.decisiveAttempts().size() - (isInAttempt(job) ? 1 : 0);
    }

    /** Whether the job's state is that of its last attempt. It is not if the job was cancelled while it waited again. */
    private static boolean isInAttempt(JobView job) {
        if (job.attempts().isEmpty() || job.state() == JobState.QUEUED) {
            return false;
        }
        AttemptView last = job.lastAttempt();
        return job.state() != JobState.CANCELLED
                || ("CANCELLED".equals(last.reason())
                        && job.changes().stream()
                                .noneMatch(change -> change.action() == JobAction.RETRY
                                        && change.at().isAfter(last.startedAt())));
    }
}
