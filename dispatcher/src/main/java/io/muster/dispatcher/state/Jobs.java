package io.muster.dispatcher.state;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.JobState;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Elements;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/** All retained jobs, with indexes so that no read scans them. An instance never changes once it is returned. */
public final class Jobs {
    static final Jobs NONE = new Jobs();

    /** A number of jobs, and an estimate of the heap that they take. */
    public record Total(long count, long heapBytes) {
        public Total plus(long jobs, long bytes) {
            return new Total(count + jobs, heapBytes + bytes);
        }
    }

    private record PoolAndState(String pool, JobState state) {}

    private TreePMap<Long, CommittedJob> byArrival = TreePMap.empty();

    /** It holds arrival numbers, so it need not change when a job does. A HashTreePMap would take twice the memory. */
    private TreePMap<String, Long> arrivalById = TreePMap.empty();

    private TreePMap<SortKey, JobRecord> byEnd = TreePMap.empty();
    private TreePMap<Long, JobRecord> started = TreePMap.empty();
    private TreePMap<Long, JobRecord> queued = TreePMap.empty();
    private PMap<String, AssignedTask> tasksByWorker = HashTreePMap.empty();
    private PMap<PoolAndState, Long> counts = HashTreePMap.empty();
    private ArrayIndex arrays = ArrayIndex.NONE;
    private Total unfinished = new Total(0, 0);
    private Total finished = new Total(0, 0);

    private Jobs() {}

    /** Finds an element of a retained array whether or not the element has a record. */
    public Optional<CommittedJob> find(String id) {
        CommittedJob stored = withId(id);
        ArrayElement element =
                stored == null || stored.record().submission().element() != null ? ArrayElement.parse(id) : null;
        if (element == null) {
            return Optional.ofNullable(stored);
        }
        return Optional.ofNullable(withId(element.array()))
                .flatMap(job -> array(job.record()))
                .flatMap(array -> array.element(element.index()))
                .or(() -> Optional.ofNullable(stored));
    }

    /** This state's version of the job. It is quicker than {@link #find}. */
    public Optional<CommittedJob> latest(JobRecord job) {
        return job.submission().element() == null ? withArrival(job.submission().arrival()) : find(job.id());
    }

    /** The array that this job is, or is an element of. */
    public Optional<CommittedArray> array(JobRecord job) {
        Submission.Element element = job.submission().element();
        long arrival = element == null ? job.submission().arrival() : element.arrayArrival();
        return Optional.ofNullable(arrays.progress().get(arrival))
                .flatMap(progress ->
                        withArrival(arrival).map(array -> new CommittedArray(array.record(), progress, this)));
    }

    public Stream<CommittedArray> arrays() {
        return arrays.progress().keySet().stream()
                .flatMap(arrival -> withArrival(arrival).flatMap(job -> array(job.record())).stream());
    }

    public Map<String, ArrayProgress> progressOfUnfinishedArrays() {
        return arrays().filter(array -> !array.record().state().isFinal())
                .collect(Collectors.toMap(array -> array.record().id(), CommittedArray::progress));
    }

    /** The state that users see. Unlike its record's, that of an array can be {@code RUNNING}. */
    public JobState stateOf(JobRecord job) {
        return job.submission().isArray()
                ? array(job).map(CommittedArray::state).orElse(job.state())
                : job.state();
    }

    /** The retained elements of an array, by index. Any other job has none. */
    public Stream<CommittedJob> elementsOf(JobRecord job) {
        return job.submission().isArray() ? array(job).stream().flatMap(array -> array.retained(0)) : Stream.empty();
    }

    /** The ids of the jobs that are no elements, but that an array with this id could give to one. */
    public Stream<String> idsLikeElementsOf(String array) {
        return arrays.idsLikeElementsOf(array);
    }

    public CommittedJob get(String id) {
        return find(id).orElseThrow(() -> unknown(id));
    }

    public static InvalidInputException unknown(String id) {
        return new InvalidInputException(Refusal.UNKNOWN_JOB, "there is no job with the id " + Text.quote(id));
    }

    public Optional<CommittedJob> withArrival(long arrival) {
        return Optional.ofNullable(byArrival.get(arrival));
    }

    /** The jobs, oldest first. */
    public Collection<CommittedJob> all() {
        return byArrival.values();
    }

    /** The jobs with a lower arrival number, newest first. */
    public Stream<JobRecord> arrivedBefore(long arrival) {
        return byArrival.headMap(arrival, false).descendingMap().values().stream()
                .map(CommittedJob::record);
    }

    /** Like {@link #arrivedBefore}, but it steps over the elements of each array. */
    public Stream<JobRecord> listedBefore(long arrival) {
        Stream<JobRecord> jobs = arrays.progress().isEmpty()
                ? arrivedBefore(arrival)
                : Stream.iterate(byArrival.lowerEntry(arrival), Objects::nonNull, this::nextListed)
                        .map(entry -> entry.getValue().record());
        return jobs.filter(
                job -> job.submission().element() == null || array(job).isEmpty());
    }

    public Stream<JobRecord> oldestFirst() {
        return byArrival.values().stream().map(CommittedJob::record);
    }

    /** The waiting jobs, oldest first. */
    public Stream<JobRecord> queued() {
        return queued.values().stream();
    }

    /** The jobs that ended in [from, to), earliest first. */
    public Stream<JobRecord> ended(long from, long to) {
        return endedIn(from, to).stream();
    }

    /** Like {@link #ended}, but only the jobs of these pools, and without those that were cancelled before they ever ran. */
    public Stream<JobRecord> ran(long from, long to, Predicate<String> pools) {
        return ended(from, to).filter(job -> !job.isNew() && pools.test(job.pool()));
    }

    /** The unfinished jobs that have had an attempt. */
    public Collection<JobRecord> started() {
        return started.values();
    }

    public Optional<AssignedTask> taskOn(String worker) {
        return Optional.ofNullable(tasksByWorker.get(worker));
    }

    public long count(String pool, JobState state) {
        return counts.getOrDefault(new PoolAndState(pool, state), 0L);
    }

    public Total unfinished() {
        return unfinished;
    }

    public Total unfinishedElements() {
        return arrays.unfinishedElements();
    }

    public Total finished() {
        return finished;
    }

    Jobs with(CommittedJob job) {
        return replace(byArrival.get(job.arrival()), job);
    }

    /** A missing job was forgotten, and compaction has not yet removed its other records. */
    Jobs change(long arrival, UnaryOperator<CommittedJob> change) {
        CommittedJob job = byArrival.get(arrival);
        return job == null ? this : replace(job, change.apply(job));
    }

    Jobs without(long arrival) {
        return replace(byArrival.get(arrival), null);
    }

    /** A missing array was forgotten, as in {@link #change}. */
    Jobs changeArray(long arrival, UnaryOperator<ArrayProgress> change) {
        ArrayProgress progress = arrays.progress().get(arrival);
        Jobs next = replace(null, null);
        next.arrays = progress == null ? arrays : arrays.with(arrival, change.apply(progress));
        return next;
    }

    Stream<CommittedJob> between(long from, long to) {
        return byArrival.subMap(from, to).values().stream();
    }

    Collection<JobRecord> startedBetween(long from, long to) {
        return started.subMap(from, to).values();
    }

    Stream<JobRecord> queuedBetween(long from, long to) {
        return queued.subMap(from, to).values().stream();
    }

    private Map.@Nullable Entry<Long, CommittedJob> nextListed(Map.Entry<Long, CommittedJob> entry) {
        Submission job = entry.getValue().record().submission();
        return byArrival.lowerEntry(job.isArray() ? Elements.firstArrival(job) : job.arrival());
    }

    private Collection<JobRecord> endedIn(long from, long to) {
        return byEnd.subMap(new SortKey(from, 0), true, new SortKey(to, 0), false)
                .values();
    }

    private Jobs replace(@Nullable CommittedJob before, @Nullable CommittedJob after) {
        Jobs next = new Jobs();
        next.byArrival = byArrival;
        next.arrivalById = arrivalById;
        next.byEnd = byEnd;
        next.started = started;
        next.queued = queued;
        next.tasksByWorker = tasksByWorker;
        next.counts = counts;
        next.arrays = arrays.after(before, after);
        next.unfinished = unfinished;
        next.finished = finished;
        if (before != null) {
            next.unindex(before);
        }
        boolean keepsId = before != null
                && after != null
                && before.record().id().equals(after.record().id());
        if (before != null && !keepsId) {
            next.forget(before);
        }
        if (after != null) {
            next.put(after, !keepsId);
        }
        return next;
    }

    /** Adds the job, or overwrites its earlier version. Removing that one first would copy each path of the trees twice. */
    private void put(CommittedJob committed, boolean isNew) {
        JobRecord job = committed.record();
        // The maps share one boxed key, which saves memory in a long queue.
        Long arrival = committed.arrival();
        byArrival = byArrival.plus(arrival, committed);
        if (isNew && arrivalById.getOrDefault(job.id(), Long.MIN_VALUE) < arrival) {
            arrivalById = arrivalById.plus(job.id(), arrival);
        }
        updateTotals(committed, 1);
        if (job.state() == JobState.QUEUED) {
            queued = queued.plus(arrival, job);
        }
        if (job.state().isFinal()) {
            byEnd = byEnd.plus(new SortKey(job.endedAt(), arrival), job);
        } else if (!job.attempts().isEmpty()) {
            started = started.plus(arrival, job);
        }
        forEachHeldWorker(job, (worker, task) -> tasksByWorker = tasksByWorker.plus(worker, task));
    }

    private void forget(CommittedJob committed) {
        String id = committed.record().id();
        byArrival = byArrival.minus(committed.arrival());
        // A reader of the compacted topic can meet a job after another has taken over its id.
        Long holder = arrivalById.get(id);
        if (holder != null && holder == committed.arrival()) {
            arrivalById = arrivalById.minus(id);
        } else if (holder != null) {
            arrays = arrays.withId(id);
        }
    }

    /** Takes the job out of the totals, and out of the indexes that depend on its state. */
    private void unindex(CommittedJob committed) {
        JobRecord job = committed.record();
        updateTotals(committed, -1);
        if (job.state() == JobState.QUEUED) {
            queued = queued.minus(committed.arrival());
        }
        if (job.state().isFinal()) {
            byEnd = byEnd.minus(new SortKey(job.endedAt(), committed.arrival()));
        } else if (!job.attempts().isEmpty()) {
            started = started.minus(committed.arrival());
        }
        // A reader of the compacted topic can meet a job after another has taken over its workers.
        forEachHeldWorker(
                job,
                (worker, task) -> tasksByWorker =
                        belongsTo(tasksByWorker.get(worker), committed) ? tasksByWorker.minus(worker) : tasksByWorker);
    }

    private @Nullable CommittedJob withId(String id) {
        Long arrival = arrivalById.get(id);
        return arrival == null ? null : byArrival.get(arrival);
    }

    private static boolean belongsTo(@Nullable AssignedTask assigned, CommittedJob job) {
        return assigned != null && assigned.job().submission().arrival() == job.arrival();
    }

    private void updateTotals(CommittedJob committed, int sign) {
        PoolAndState key =
                new PoolAndState(committed.record().pool(), committed.record().state());
        if (!committed.record().submission().isArray()) {
            // A pool counts the elements, and would count their work twice with the array.
            counts = counts.plus(key, counts.getOrDefault(key, 0L) + sign);
        }
        if (key.state().isFinal()) {
            finished = finished.plus(sign, sign * committed.heapBytes());
        } else {
            unfinished = unfinished.plus(sign, sign * committed.heapBytes());
        }
    }

    private static void forEachHeldWorker(JobRecord job, BiConsumer<String, AssignedTask> action) {
        for (AttemptRecord attempt :
                job.state() == JobState.RUNNING ? job.runningAttempts() : List.<AttemptRecord>of()) {
            List<TaskPlacement> placements = attempt.placements();
            for (int rank = 0; rank < placements.size(); rank++) {
                if (!placements.get(rank).wasLost()) {
                    action.accept(placements.get(rank).worker(), new AssignedTask(job, attempt, rank));
                }
            }
        }
    }
}
