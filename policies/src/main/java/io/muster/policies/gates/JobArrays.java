package io.muster.policies.gates;

import static java.util.Objects.requireNonNull;

import io.muster.api.job.ArrayElement;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.Elements;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.status.Change;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The arrays that have not ended. It creates their elements on demand, counts those that end, and ends each array after
 * its last element. {@link ArrayGate} decides when elements are due.
 */
public final class JobArrays {
    private record Place(UnfinishedArray array, int position) {
        ElementState state() {
            return array.progress().stateAt(position);
        }
    }

    private final SchedulingContext context;
    private final Registry registry;
    private final ChangeLog changes;
    private final Map<String, UnfinishedArray> byId = new HashMap<>();

    /** The arrays that may have elements to cancel, or none left. */
    private final Set<UnfinishedArray> toSettle = new LinkedHashSet<>();

    private final Map<Long, JobRecord> newlyEnded = new HashMap<>();
    private LongFunction<Optional<JobRecord>> finishedElements = arrival -> Optional.empty();

    JobArrays(SchedulingContext context, Registry registry, ChangeLog changes) {
        this.context = context;
        this.registry = registry;
        this.changes = changes;
    }

    /** Takes over the arrays among these unfinished jobs, before any of the jobs meets the gates. */
    public void restore(List<Job> jobs, Map<String, ArrayProgress> progressById) {
        for (Job job : jobs) {
            if (job.submission().isArray()) {
                add(job, progressById.getOrDefault(job.id(), newProgress(job)));
            }
        }
        for (Job job : jobs) {
            UnfinishedArray array = of(job);
            if (array != null && !job.equals(array.job)) {
                array.active.add(job);
            }
        }
        for (Job job : jobs) {
            UnfinishedArray array = byId.get(job.id());
            if (array != null) {
                array.failMissingElements();
                // A leader may have stopped before it had cancelled all the elements, or had ended the array.
                toSettle.add(array);
            }
        }
    }

    /**
     * Says where to find the record of an element that ended before this decision, by its arrival number. An element that
     * runs again carries on from that, if it is still kept.
     */
    public void setFinishedElements(LongFunction<Optional<JobRecord>> byArrival) {
        finishedElements = byArrival;
    }

    /** The element with this id, if its array is unfinished and the element is pending or has ended. */
    public Optional<JobRecord> inactiveElement(String id) {
        Place place = find(id);
        return place == null || place.state() == ElementState.ACTIVE
                ? Optional.empty()
                : Optional.of(recordOf(place.array, place.position));
    }

    public Optional<ArrayProgress> progressOf(String id) {
        return Optional.ofNullable(byId.get(id)).map(UnfinishedArray::progress);
    }

    public List<JobRecord> activeElementsOf(String id) {
        UnfinishedArray array = byId.get(id);
        return array == null
                ? List.of()
                : array.active.stream().map(Job::record).toList();
    }

    /** Makes a job of the element with this id if it is pending. The caller must then send it through the gates or end it. */
    public @Nullable Job createIfPending(String id) {
        Place place = find(id);
        return place != null && place.state() == ElementState.PENDING ? create(place.array, place.position) : null;
    }

    /** Takes back an array that has ended. Call this before the array's own change is logged. */
    public void reopen(Job array, ArrayProgress progress) {
        add(array, progress).reopen();
    }

    /** Makes a job of an element that a user has retried. Its array must be unfinished. */
    public Job reopenElement(JobRecord retried) {
        Place place = requireNonNull(find(retried.id()));
        Submission element = retried.submission();
        return activate(
                place.array,
                finished(element.arrival()).isPresent()
                        ? retried
                        : JobRecord.of(element.createdAgainAt(context.now())));
    }

    void retryFailed(Job array) {
        requireNonNull(of(array)).retryFailed();
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    /** The array that the job is, or is an element of. */
    @Nullable
    UnfinishedArray of(Job job) {
        if (byId.isEmpty()) {
            return null;
        }
        Submission.Element element = job.submission().element();
        UnfinishedArray array = byId.get(element == null ? job.id() : element.array());
        long arrival = element == null ? job.arrival() : element.arrayArrival();
        return array != null && array.job.arrival() == arrival ? array : null;
    }

    /** Notes a job that is about to meet the gates for the first time in this term. */
    void register(Job job) {
        if (job.submission().isArray() && of(job) == null) {
            add(job, newProgress(job));
        }
    }

    /** An element relies on its array's dependencies, and an array cannot have started without them. */
    boolean hasMetDependencies(Job job) {
        UnfinishedArray array = job.submission().isArray() ? of(job) : null;
        return array == null ? job.submission().element() != null : array.hasStarted();
    }

    /**
     * The state of the element that a job depends on, or null if the id is not of an element of an earlier array that is
     * unfinished. A pending element is remembered, so that the job hears of it if the array is cancelled.
     */
    @Nullable
    ElementState watch(String id, Job dependant) {
        Place place = find(id);
        if (place == null || place.array.job.arrival() > dependant.arrival()) {
            return null;
        }
        if (place.state() == ElementState.PENDING) {
            place.array.awaited.add(place.position);
        }
        return place.state();
    }

    Job create(UnfinishedArray array, int position) {
        return activate(array, recordOf(array, position));
    }

    /** The elements that have ended since the previous decision. The scheduler's caller does not know of that yet. */
    Collection<JobRecord> newlyEnded() {
        return newlyEnded.values();
    }

    /** Returns false unless the job is an array. An array ends only in {@link #settle}, once its elements have. */
    boolean stop(Job job, Outcome outcome) {
        UnfinishedArray array = job.submission().isArray() ? of(job) : null;
        if (array != null && array.stop() == null) {
            List.copyOf(array.awaited).forEach(position -> create(array, position));
            array.stop(outcome);
            toSettle.add(array);
        }
        return array != null;
    }

    /** Call this just before the job's end is logged. */
    void jobEnded(Job job) {
        UnfinishedArray array = of(job);
        if (array != null && array.active.remove(job)) {
            array.ended(job);
            newlyEnded.put(job.arrival(), job.record());
            if (array.active.isEmpty()) {
                toSettle.add(array);
            }
        }
    }

    boolean mustSettle() {
        return !toSettle.isEmpty();
    }

    /** Cancels the elements of arrays that were stopped, and ends the arrays that have no element left to run. */
    void settle(SchedulingGates gates) {
        for (UnfinishedArray array : List.copyOf(toSettle)) {
            Outcome stop = array.stop();
            if (stop != null) {
                List.copyOf(array.active).forEach(element -> gates.cancel(element, stop));
            }
            toSettle.remove(array);
            if (array.active.isEmpty() && !array.hasPending()) {
                gates.endAtOnce(array.job, array.outcome());
                byId.remove(array.job.id());
            }
        }
    }

    private @Nullable Place find(String id) {
        ArrayElement element = byId.isEmpty() ? null : ArrayElement.parse(id);
        UnfinishedArray array = element == null ? null : byId.get(element.array());
        if (element == null || array == null) {
            return null;
        }
        int position = Elements.positionOf(array.job.submission(), element.index());
        return position < 0 ? null : new Place(array, position);
    }

    private JobRecord recordOf(UnfinishedArray array, int position) {
        Submission template = array.job.submission();
        JobRecord stored = finished(Elements.firstArrival(template) + position).orElse(null);
        return Elements.record(template, array.progress(), position, stored, context.now());
    }

    Optional<JobRecord> finished(long arrival) {
        return Optional.ofNullable(newlyEnded.get(arrival)).or(() -> finishedElements.apply(arrival));
    }

    private Job activate(UnfinishedArray array, JobRecord record) {
        Job element = new Job(record);
        array.activate(element);
        registry.add(element);
        if (finished(element.arrival()).isEmpty()) {
            changes.add(
                    Change.JobStep.QUEUED,
                    new Job(JobRecord.of(record.submission().original())));
        }
        if (record.submission().amendments() != null) {
            changes.add(Change.JobStep.AMENDED, element);
        }
        return element;
    }

    private UnfinishedArray add(Job job, ArrayProgress progress) {
        UnfinishedArray array = new UnfinishedArray(job, progress, changes);
        byId.put(job.id(), array);
        return array;
    }

    private static ArrayProgress newProgress(Job array) {
        return ArrayProgress.of(Elements.of(array.submission()).size());
    }
}
