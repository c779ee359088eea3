package io.muster.policies.facts;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.ArrayIndexes;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Derives an array's elements from the array.
 *
 * <p>An array reserves an arrival number for each element, just below its own. So an element that is created late
 * still has the array's place in every order, and at equal times an element is forgotten before its array.
 */
public final class Elements {
    private static final String FORGOTTEN = "; its attempts and output are no longer kept";

    private Elements() {}

    public static long firstArrival(Submission array) {
        return array.arrival() - of(array).size();
    }

    /** Returns -1 if the array has no element with this index. */
    public static int positionOf(Submission array, int index) {
        return of(array).indexes().positionOf(index);
    }

    /** The element at this position, as it would be if it were created now. It has waited for as long as its array has. */
    private static Submission submission(Submission array, int position, long now) {
        long at = Math.min(now, array.waitsFrom());
        JobSpec spec = spec(array.spec(), position);
        if (array.dueAt() != Micros.NEVER && (at != array.at() || array.amendments() != null)) {
            spec = spec.toBuilder().deadline(deadlineOf(array)).buildUnchecked();
        }
        Submission.Element element = new Submission.Element(
                array.id(), array.arrival(), of(array).indexes().indexAt(position), now);
        return new Submission(firstArrival(array) + position, spec, array.user(), at, spec, null, element);
    }

    /**
     * The element at this position, whether or not it has a record. The progress overrules a finished record, because an
     * element that is to run again keeps that until its turn.
     */
    public static JobRecord record(
            Submission array, ArrayProgress progress, int position, @Nullable JobRecord stored, long now) {
        ElementState state = progress.stateAt(position);
        if (stored == null) {
            return new JobRecord(submission(array, position, now), List.of(), Micros.NEVER, outcomeOf(state, progress));
        }
        if (state == ElementState.ACTIVE || !stored.state().isFinal() || state == ElementState.of(stored.state())) {
            return stored;
        }
        return state == ElementState.PENDING
                ? reopened(stored, array, latestRetryOf(array))
                : new JobRecord(stored.submission(), stored.attempts(), Micros.NEVER, outcomeOf(state, progress));
    }

    /** A finished element after a retry. Like one that was forgotten, it has the array's present values and no hold of its own. */
    public static JobRecord reopened(JobRecord element, Submission array, JobChange retry) {
        JobSpec ofArray = array.spec().toBuilder().deadline(deadlineOf(array)).buildUnchecked();
        JobSpec spec = retry.set() == null ? ofArray : retry.set().applyTo(ofArray);
        Amendments retried = Amendments.after(element, retry);
        return element.with(new Amendments(
                spec.priority(),
                spec.timeLimit(),
                spec.deadline(),
                null,
                Micros.NEVER,
                retried.run(),
                retried.history()));
    }

    /**
     * Only the array is held, so that one release lets all its elements go. Only the array keeps the text of {@code
     * sealedEnv}, which each element would otherwise store again.
     */
    public static JobSpec spec(JobSpec array, int position) {
        JobArray elements = requireNonNull(array.array());
        ArrayElement element =
                new ArrayElement(requireNonNull(array.id()), elements.indexes().indexAt(position));
        Map<String, String> env = new HashMap<>(array.env());
        env.putAll(elements.parametersAt(position));
        env.put(ArrayElement.ARRAY_VARIABLE, element.array());
        env.put(ArrayElement.INDEX_VARIABLE, Integer.toString(element.index()));
        return array.withSealedEnvHidden().toBuilder()
                .id(element.id())
                .env(env)
                .array(null)
                .speculate(null)
                .hold(false)
                .startAfter(null)
                .buildUnchecked();
    }

    /** The indexes of at most {@code limit} of the elements that are in this state. */
    public static ArrayIndexes indexesIn(ElementState state, Submission array, ArrayProgress progress, int limit) {
        return ArrayIndexes.of(progress.positions(EnumSet.of(state), 0)
                .limit(Math.min(limit, progress.count(state)))
                .map(of(array).indexes()::indexAt));
    }

    public static JobArray of(Submission array) {
        return requireNonNull(array.spec().array());
    }

    private static @Nullable Deadline deadlineOf(Submission array) {
        return array.dueAt() == Micros.NEVER ? null : Deadline.at(Micros.toInstant(array.dueAt()));
    }

    /** The history is bounded, so it may have lost the retry's user. */
    private static JobChange latestRetryOf(Submission array) {
        String user = array.changes().stream()
                .filter(change -> change.action() == JobAction.RETRY)
                .map(JobChange::user)
                .reduce(array.user(), (earlier, later) -> later);
        return new JobChange(JobAction.RETRY, Micros.toInstant(array.run().beganAt()), user, null, null);
    }

    private static @Nullable Outcome outcomeOf(ElementState state, ArrayProgress progress) {
        return switch (state) {
            case PENDING, ACTIVE -> null;
            case SUCCEEDED -> new Outcome(Outcome.Reason.COMPLETED, "it succeeded" + FORGOTTEN, 0, null);
            case FAILED -> new Outcome(Outcome.Reason.TASK_FAILED, "it failed" + FORGOTTEN, null, null);
            case CANCELLED -> cancelledBy(progress.summary().stop());
        };
    }

    private static Outcome cancelledBy(@Nullable Outcome stop) {
        if (stop != null && stop.reason().finalState() == JobState.CANCELLED) {
            return stop;
        }
        String message = stop == null ? "it was cancelled" : "its array " + stop.message();
        return new Outcome(Outcome.Reason.CANCELLED, message, null, null);
    }
}
