package io.muster.slurm.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Names;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.job.CancelRequest;
import io.muster.api.job.CancelResult;
import io.muster.api.job.ChangeRequest;
import io.muster.api.job.ChangeResult;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobState;
import io.muster.api.job.JobUpdate;
import io.muster.api.job.JobView;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.JobId;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.query.JobFacts;
import io.muster.slurm.query.JobFinder;
import io.muster.slurm.query.ServiceClient;
import io.muster.slurm.query.UserFilter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The commands of {@code scontrol} that change jobs. A job that is refused does not keep the others from changing. */
final class JobChanges {
    private static final String FINISHED = "Job has already finished";

    private final Invocation invocation;
    private final ServiceClient service;

    /** It remembers what it has read, so it is replaced after each change. */
    private JobFinder finder;

    private boolean hasFailed;

    JobChanges(Invocation invocation) {
        this.invocation = invocation;
        service = new ServiceClient(invocation.client());
        finder = new JobFinder(service);
    }

    /** Splits ids into as few requests as the service allows. */
    static List<List<String>> batchesOf(List<String> ids) {
        return IntStream.iterate(0, at -> at < ids.size(), at -> at + CancelRequest.MAX_IDS)
                .mapToObj(at -> ids.subList(at, Math.min(ids.size(), at + CancelRequest.MAX_IDS)))
                .toList();
    }

    /** Tools recognise some of Slurm's refusals by their text. */
    static String explain(CancelResult.RefusedId refused) {
        if (refused.reason().equals(Refusal.FORBIDDEN.name())) {
            return "Access/permission denied (" + refused.detail() + ")";
        }
        return refused.reason().equals(Refusal.UNKNOWN_JOB.name()) ? "Invalid job id specified" : refused.detail();
    }

    int exitCode() {
        return hasFailed ? 1 : 0;
    }

    void hold(List<String> words) {
        for (String text : idsIn(words)) {
            send(JobAction.HOLD, idsOf(unfinished(text)), JobUpdate.NOTHING);
        }
    }

    void release(List<String> words) {
        for (String text : idsIn(words)) {
            List<SlurmJob> named = unfinished(text);
            JobView array = named.isEmpty() ? null : named.get(0).array();
            if (array != null && array.spec().hold()) {
                releaseFromArray(array, idsOf(named));
            } else {
                send(JobAction.RELEASE, withHeldElements(named), JobUpdate.NOTHING);
            }
        }
    }

    /** A running job is stopped and queued again, and a finished one is retried. */
    void requeue(List<String> words, boolean thenHold) {
        if (words.stream().anyMatch(word -> word.matches("(?i)state=.*"))) {
            throw new SlurmFailure("State=SpecialExit is not supported on Muster: leave it out, and the job is held");
        }
        boolean onlyUnfinished = words.stream().anyMatch("incomplete"::equalsIgnoreCase);
        for (String text : idsIn(words.stream()
                .filter(word -> !word.equalsIgnoreCase("incomplete"))
                .toList())) {
            List<SlurmJob> rows = idOf(text)
                    .flatMap(id -> finder.find(id, JobFinder.ANY_STATE))
                    .orElse(null);
            if (rows == null) {
                fail(text, "Invalid job id specified");
            } else if (rows.stream().anyMatch(row -> row.hasSteps() && !row.isBatch())) {
                fail(text, "Only batch jobs are accepted or processed");
            } else if (rows.stream().anyMatch(row -> JobFacts.requeue(row) == 0)) {
                fail(text, "Requested operation is presently disabled");
            } else {
                requeueRows(toRequeue(rows, onlyUnfinished), thenHold);
            }
        }
    }

    void update(UpdateRequest request) {
        for (String text : JobId.split(List.of(request.jobs()))) {
            List<SlurmJob> named = unfinished(text);
            for (SlurmJob job : named) {
                if (request.changesLimitByAnAmount()) {
                    checkOneLimit(job);
                }
                send(
                        JobAction.UPDATE,
                        request.changesFields() ? job.musterIds().toList() : List.of(),
                        request.updateOf(job));
            }
            if (request.arrayLimit() != null && !named.isEmpty()) {
                send(
                        JobAction.UPDATE,
                        List.of(named.get(0).arrayId()),
                        new JobUpdate(null, null, null, request.arrayLimit()));
            }
            if (request.holds()) {
                send(JobAction.HOLD, idsOf(named), JobUpdate.NOTHING);
            }
        }
    }

    /** An element that requeues "its" number may name its whole array. Slurm has by then forgotten the older elements. */
    private static List<SlurmJob> toRequeue(List<SlurmJob> rows, boolean onlyUnfinished) {
        boolean isUnderWay = rows.stream().anyMatch(row -> !row.state().hasEnded());
        Instant now = Instant.now();
        return rows.stream()
                .filter(row -> !onlyUnfinished || !row.state().hasEnded())
                .filter(row -> !isUnderWay || JobFinder.isRecent(row, now))
                .toList();
    }

    /** One sum for a whole array would cut the limit of an element that was given more, and might stop it. */
    private void checkOneLimit(SlurmJob job) {
        if (job.view().array() != null
                && finder.rowsOf(job.view(), JobFinder.UNFINISHED).stream()
                        .anyMatch(row -> !Objects.equals(
                                row.view().spec().timeLimit(), job.view().spec().timeLimit()))) {
            throw new SlurmFailure("the elements of job " + job.view().id()
                    + " have different limits; give a whole TimeLimit, or name the elements");
        }
    }

    private void requeueRows(List<SlurmJob> rows, boolean thenHold) {
        List<String> finished =
                idsOf(rows.stream().filter(row -> row.state().hasEnded()).toList());
        send(JobAction.RETRY, finished, JobUpdate.NOTHING);
        if (thenHold) {
            send(JobAction.HOLD, idsOf(rows), JobUpdate.NOTHING);
        }
        // A finished job cannot be held, so it may have started between its retry and its hold.
        List<SlurmJob> toStop = rows.stream()
                .filter(row ->
                        row.state().isActive() || (thenHold && row.state().hasEnded()))
                .toList();
        send(JobAction.REQUEUE, idsOf(toStop), JobUpdate.NOTHING);
    }

    /** Muster holds an array as a whole, so its other elements must first get holds of their own. */
    private void releaseFromArray(JobView array, List<String> released) {
        Set<String> wanted = Set.copyOf(released);
        if (requireNonNull(array.array()).queued() > CancelRequest.MAX_IDS) {
            fail(array.id(), "An array of more than 10,000 waiting elements can only be released as a whole");
            return;
        }
        List<String> others = idsOf(finder.rowsOf(array, Set.of(JobState.QUEUED))).stream()
                .filter(id -> !wanted.contains(id))
                .toList();
        if (send(JobAction.HOLD, others, JobUpdate.NOTHING)) {
            send(
                    JobAction.RELEASE,
                    Stream.concat(released.stream(), Stream.of(array.id())).toList(),
                    JobUpdate.NOTHING);
        }
    }

    /** On Slurm, releasing an array also releases the elements that were held one by one. */
    private List<String> withHeldElements(List<SlurmJob> named) {
        Stream<SlurmJob> elements = named.stream()
                .filter(job -> job.view().array() != null)
                .flatMap(array -> finder.rowsOf(array.view(), JobFinder.UNFINISHED).stream())
                .filter(element -> element.view().spec().hold());
        return idsOf(Stream.concat(named.stream(), elements).toList());
    }

    /** Returns what the id names, with a whole array as one job. It reports an id that names no unfinished job. */
    private List<SlurmJob> unfinished(String text) {
        JobId id = idOf(text).orElse(null);
        JobView job = id == null ? null : finder.resolve(id).orElse(null);
        List<SlurmJob> rows = null;
        if (id != null && job != null) {
            boolean isWholeArray =
                    job.array() != null && id.indexes() == null && !job.state().isFinal();
            rows = isWholeArray
                    ? List.of(SlurmJob.of(job, null))
                    : finder.find(id, JobFinder.UNFINISHED).orElse(null);
        }
        if (rows == null || rows.isEmpty()) {
            fail(text, rows == null ? "Invalid job id specified" : FINISHED);
        }
        return requireNonNullElse(rows, List.of());
    }

    /** A word is a list of ids, or {@code JobName=NAME} for the caller's unfinished jobs of that name. */
    private List<String> idsIn(List<String> words) {
        List<String> ids = new ArrayList<>();
        for (String word : words) {
            String name = word.replaceFirst("(?i)^(job)?name=", "");
            if (name.equals(word)) {
                ids.addAll(JobId.split(List.of(word.replaceFirst("(?i)^job(id)?=", ""))));
                continue;
            }
            UserFilter own = UserFilter.of(invocation, List.of(invocation.login()));
            List<String> named = finder.unfinished(own.onlyUser())
                    .filter(own.and(job -> name.equals(job.spec().name())))
                    .map(JobView::id)
                    .toList();
            if (named.isEmpty()) {
                fail(word, "Invalid job id specified");
            }
            ids.addAll(named);
        }
        return ids;
    }

    /** Returns whether every job was changed. */
    private boolean send(JobAction action, List<String> ids, JobUpdate update) {
        boolean isComplete = true;
        for (List<String> batch : batchesOf(ids)) {
            Endpoint route = Endpoint.of(action == JobAction.RETRY ? "retries" : action.verb() + "s");
            ChangeResult result =
                    service.post(route, ChangeRequest.of(batch, update, Names.newJobId()), ChangeResult.class);
            result.refused().forEach(refused -> fail(refused.id(), explain(refused)));
            if (!result.dependants().isEmpty()) {
                invocation.inform(
                        "also requeued the jobs that were cancelled with it: " + Text.list(result.dependants(), 10));
            }
            isComplete &= result.refused().isEmpty();
            finder = new JobFinder(service);
        }
        return isComplete;
    }

    /** A step cannot be changed, and must not stand for its job. */
    private static Optional<JobId> idOf(String text) {
        return JobId.parse(text).filter(id -> id.step() == null);
    }

    private static List<String> idsOf(List<SlurmJob> rows) {
        return rows.stream().flatMap(SlurmJob::musterIds).toList();
    }

    private void fail(String id, String problem) {
        hasFailed = true;
        Console.printErr(problem + " for job " + id);
    }
}
