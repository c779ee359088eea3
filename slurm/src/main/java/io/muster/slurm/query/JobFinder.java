package io.muster.slurm.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.muster.api.Names;
import io.muster.api.job.ArrayIndexes;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.client.Endpoint;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.ArrayNumbers;
import io.muster.slurm.job.JobId;
import io.muster.slurm.job.SlurmJob;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds jobs by Slurm's ids or by listing them, and turns them into Slurm's rows. */
public final class JobFinder {
    public static final Set<JobState> UNFINISHED = Set.of(JobState.QUEUED, JobState.RUNNING);
    public static final Set<JobState> ANY_STATE = Set.of(JobState.values());

    /** Slurm's controller shows a finished job for this long by default. */
    public static final Duration MIN_JOB_AGE = Duration.ofMinutes(5);

    /** More elements than this are read with their whole array. */
    private static final int MAX_SINGLE_READS = 50;

    private final ServiceClient service;
    private final Map<String, Optional<JobView>> jobsById = new HashMap<>();
    private final Map<String, JobPage> arraysByCursor = new HashMap<>();

    public JobFinder(ServiceClient service) {
        this.service = service;
    }

    /** Returns the job, array or element that the id starts with. A number may be an element's own. */
    public Optional<JobView> resolve(JobId id) {
        boolean isRespelled = !id.text().equals(id.job()) && Names.isValid(id.text());
        if (isRespelled
                && job(id.text()).filter(other -> other.element() == null).isPresent()) {
            throw new SlurmFailure(
                    id.text() + " is a Muster job's id, which Slurm reads as another's; use the muster command");
        }
        return job(id.job())
                .or(() -> id.isNumbered() && id.indexes() == null
                        ? elementWithNumber(Long.parseLong(id.job()))
                        : Optional.empty())
                .filter(job -> id.indexes() == null || job.array() != null);
    }

    /** Returns the job, array or element that the text names, and nothing for a range or a step. */
    public Optional<JobView> resolve(String text) {
        JobId id = JobId.parse(text).filter(whole -> whole.step() == null).orElse(null);
        return id == null || id.indexes() != null
                ? Optional.of(text).filter(Names::isValid).flatMap(service::job)
                : resolve(id);
    }

    /** Returns the id's rows that are in one of these states, or nothing if there is no such job or element. */
    public Optional<List<SlurmJob>> find(JobId id, Set<JobState> states) {
        return find(id, states, Instant.EPOCH);
    }

    /** It may leave out the elements that ended before {@code since}. */
    public Optional<List<SlurmJob>> find(JobId id, Set<JobState> states, Instant since) {
        JobView job = resolve(id).orElse(null);
        ArrayIndexes wanted = id.indexes();
        if (job == null || wanted == null) {
            return Optional.ofNullable(job).map(whole -> rowsOf(whole, states, since));
        }
        ArrayIndexes existing =
                ArrayIndexes.of(common(requireNonNull(job.spec().array()).indexes(), wanted));
        if (existing.size() == 0) {
            return Optional.empty();
        }
        if (existing.size() > MAX_SINGLE_READS) {
            return Optional.of(rowsOf(job, states, since).stream()
                    .flatMap(row -> only(existing, row))
                    .toList());
        }
        return Optional.of(IntStream.range(0, existing.size())
                .mapToObj(position -> job(job.id() + "_" + existing.indexAt(position)))
                .flatMap(Optional::stream)
                .flatMap(element -> rowsOf(element, states).stream())
                .toList());
    }

    /** Returns the rows of several ids, each once. An unknown number has none, and any other unknown id is a failure. */
    Stream<SlurmJob> findAll(
            List<JobId> ids, Set<JobState> states, Instant since, Function<JobId, SlurmFailure> unknown) {
        Set<String> wholeJobs =
                ids.stream().filter(id -> id.indexes() == null).map(JobId::job).collect(toSet());
        Set<List<Object>> seen = new HashSet<>();
        List<SlurmJob> rows = new ArrayList<>();
        for (JobId id : ids) {
            if (!id.isNumbered() && resolve(id).isEmpty()) {
                throw unknown.apply(id);
            }
            if (id.indexes() == null || !wholeJobs.contains(id.job())) {
                find(id, states, since).orElse(List.of()).stream()
                        .filter(row -> seen.add(List.of(row.arrayId(), row.index(), String.valueOf(row.range()))))
                        .forEach(rows::add);
            }
        }
        return rows.stream();
    }

    /** Returns these users' rows that are in one of these states, of the jobs that are unfinished or {@link #isRecent}. */
    public Stream<SlurmJob> current(UserFilter users, Set<JobState> states, Instant now) {
        Stream<JobView> jobs = UNFINISHED.containsAll(states)
                ? unfinished(users.onlyUser())
                : between(now.minus(MIN_JOB_AGE), null, users.onlyUser());
        return jobs.filter(users).flatMap(job -> rowsOf(job, states, now.minus(MIN_JOB_AGE)).stream());
    }

    /**
     * Lists the jobs and arrays that are unfinished, newest first.
     *
     * @param user the only Muster user whose jobs are wanted, if there is one
     */
    public Stream<JobView> unfinished(@Nullable String user) {
        return service.list(
                ServiceClient.inStates(Endpoint.of("jobs"), UNFINISHED).withParam("user", user), null);
    }

    /** Lists the jobs and arrays that were unfinished at some time in a period, newest first. */
    Stream<JobView> between(Instant from, @Nullable Instant to, @Nullable String user) {
        Endpoint listing = Endpoint.of("jobs").withParam("from", from).withParam("to", to);
        return service.list(listing.withParam("user", user), null);
    }

    /** Returns the job's rows that are in one of these states. */
    public List<SlurmJob> rowsOf(JobView job, Set<JobState> states) {
        return rowsOf(job, states, Instant.EPOCH);
    }

    /** It may leave out the elements that ended before {@code since}. */
    List<SlurmJob> rowsOf(JobView job, Set<JobState> states, Instant since) {
        if (job.array() != null) {
            return ArrayRows.read(service, job, states, since);
        }
        if (!states.contains(job.state())) {
            return List.of();
        }
        return List.of(Optional.ofNullable(job.element())
                .flatMap(element -> job(element.array()))
                .map(array -> ArrayRows.readOne(service, array, job))
                .orElseGet(() -> SlurmJob.of(job, null)));
    }

    /** Whether Slurm's controller would still know a job or an array. */
    public static boolean isRecent(JobView job, Instant now) {
        return job.endedAt() == null || job.endedAt().isAfter(now.minus(MIN_JOB_AGE));
    }

    /** An element that has neither an end nor an attempt on record goes by its array. */
    public static boolean isRecent(SlurmJob job, Instant now) {
        JobView view = job.view();
        if (view.state().isFinal() && view.endedAt() == null) {
            return view.state() == JobState.CANCELLED && isRecent(requireNonNullElse(job.array(), view), now);
        }
        return isRecent(view, now);
    }

    private Optional<JobView> job(String id) {
        return jobsById.computeIfAbsent(id, service::job);
    }

    /** Arrays are not submitted in the exact order of their numbers, so the search goes on for a page past the number. */
    private Optional<JobView> elementWithNumber(long number) {
        Endpoint arrays = Endpoint.of("jobs").withParam("label", SlurmJob.ARRAY_LABEL + "=true");
        JobPage page = null;
        do {
            String cursor = page == null ? null : page.next();
            page = arraysByCursor.computeIfAbsent(
                    String.valueOf(cursor), key -> service.page(arrays, cursor, ServiceClient.PAGE_SIZE));
            for (JobView array : page.items()) {
                JobArray elements = array.spec().array();
                OptionalInt position = elements == null || !JobId.isNumber(array.id())
                        ? OptionalInt.empty()
                        : ArrayNumbers.positionOf(number, Long.parseLong(array.id()), elements.size());
                if (elements != null && position.isPresent()) {
                    return job(array.id() + "_" + elements.indexes().indexAt(position.getAsInt()));
                }
            }
        } while (page.next() != null
                && page.items().stream()
                        .anyMatch(array -> !JobId.isNumber(array.id()) || Long.parseLong(array.id()) > number));
        return Optional.empty();
    }

    private static IntStream common(ArrayIndexes one, ArrayIndexes other) {
        return one.size() > other.size()
                ? common(other, one)
                : IntStream.range(0, one.size()).map(one::indexAt).filter(index -> other.positionOf(index) >= 0);
    }

    private static Stream<SlurmJob> only(ArrayIndexes wanted, SlurmJob row) {
        ArrayIndexes kept = ArrayIndexes.of(row.indexes().filter(index -> wanted.positionOf(index) >= 0));
        return kept.size() == 0 ? Stream.empty() : Stream.of(row.range() == null ? row : row.withRange(kept));
    }
}
