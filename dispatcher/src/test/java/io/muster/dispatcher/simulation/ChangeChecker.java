package io.muster.dispatcher.simulation;

import static io.muster.dispatcher.simulation.InvariantChecker.check;

import io.muster.api.Micros;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.JobUpdate;
import io.muster.api.job.JobView;
import io.muster.dispatcher.loop.BulkChange;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Works out from users' requests what each job should be, and compares every event with that, whichever leader wrote it. */
final class ChangeChecker {
    private final SimulationRun run;
    private final Map<String, BulkChange> requests = new HashMap<>();
    private final Map<String, JobSpec> originals = new HashMap<>();
    private final Map<String, JobSpec> expected = new HashMap<>();
    private final Map<String, Long> earliestStarts = new HashMap<>();

    /** Pairs of a request's id and a job's id. */
    private final Set<List<String>> applied = new HashSet<>();

    /** The number of the attempt that a user last requeued, by the job's id, until that attempt has ended. */
    private final Map<String, Integer> requeued = new HashMap<>();

    ChangeChecker(SimulationRun run) {
        this.run = run;
    }

    void submitted(JobSpec job) {
        originals.put(job.id(), job);
    }

    JobSpec originalOf(String id) {
        return originals.get(id);
    }

    void sent(BulkChange request) {
        requests.put(request.request().requestId(), request);
    }

    void acknowledged(BulkChange request, BulkChange.Result result) {
        for (String id : request.request().ids()) {
            check(
                    result.refused().containsKey(id)
                            || result.unchanged().contains(id)
                            || applied.contains(List.of(request.request().requestId(), id)),
                    "an acknowledged change is committed",
                    request.request() + " for " + id);
        }
        run.checker.reasons.add(result.dependants().isEmpty() ? "changed" : "retried with dependants");
    }

    void follow(JobView job, String step) {
        if (step.equals("queued")) {
            expected.put(job.id(), job.spec());
            if (job.spec().startAfter() != null) {
                earliestStarts.put(job.id(), job.spec().startAfter().dueAt(Micros.of(job.submittedAt())));
            }
        } else if (Arrays.stream(JobAction.values()).anyMatch(action -> step.equals(action.pastTense()))) {
            changed(job, job.changes().get(job.changes().size() - 1));
        }
        check(
                changeableFieldsOf(job.spec()).equals(changeableFieldsOf(expected.get(job.id()))),
                "a job is what its users' changes have made it",
                job.id() + " has " + changeableFieldsOf(job.spec()));
        followRequeue(job, step);
        if (step.equals("started") && job.array() == null) {
            checkMayStart(job, job.id());
            if (job.element() != null) {
                checkMayStart(job, job.element().array());
            }
        }
    }

    private void followRequeue(JobView job, String step) {
        if (step.equals("requeued") && job.array() == null) {
            check(requeued.put(job.id(), job.lastAttempt().number()) == null, "an attempt is requeued once", job.id());
        } else if (job.state() != JobState.RUNNING && requeued.containsKey(job.id())) {
            String reason = job.attempts().get(requeued.remove(job.id()) - 1).reason();
            check(
                    step.equals("cancelled") || (step.equals("retrying") && reason.equals("REQUEUED")),
                    "a requeued job runs again unless it is cancelled",
                    job.id() + " " + step + ": " + reason);
        }
    }

    private void checkMayStart(JobView job, String id) {
        long startedAt = Micros.of(job.attempts().get(job.attempts().size() - 1).startedAt());
        check(!expected.get(id).hold(), "a held job never starts", job.id());
        check(startedAt >= earliestStarts.getOrDefault(id, 0L), "no job starts before its startAfter", job.id());
    }

    private void changed(JobView job, JobChange change) {
        String kind = job.array() != null ? "array " : job.element() != null ? "element " : "job ";
        run.checker.reasons.add(kind + change.action().pastTense());
        if (change.requestId() != null) {
            checkRequest(job, change, requests.get(change.requestId()));
        }
        // An element that runs again starts afresh from its array.
        JobSpec before = change.action() == JobAction.RETRY && job.element() != null
                ? expected.get(job.element().array()).toBuilder()
                        .hold(false)
                        .array(null)
                        .buildUnchecked()
                : expected.get(job.id());
        JobSpec after = switch (change.action()) {
            case HOLD, RELEASE ->
                before.toBuilder().hold(change.action() == JobAction.HOLD).buildUnchecked();
            case UPDATE, RETRY -> updateOf(job, change).applyTo(before);
            case REQUEUE -> before;
        };
        expected.put(job.id(), after);
    }

    private void checkRequest(JobView job, JobChange change, BulkChange request) {
        check(
                change.action() == request.action() && change.user().equals(request.user()),
                "a change is an event with its user",
                change);
        // A forgotten element does not know which requests it has had.
        check(
                applied.add(List.of(change.requestId(), job.id())) || (run.forgetsJobs && job.element() != null),
                "a request that is sent again changes a job once",
                job.id() + ": " + change);
    }

    /** A retry's values are only for the jobs that it names. Without an id, the change came by way of an array. */
    private JobUpdate updateOf(JobView job, JobChange change) {
        BulkChange request = requests.get(change.requestId());
        if (request == null) {
            return change.set() == null ? JobUpdate.NOTHING : change.set();
        }
        return change.action() == JobAction.UPDATE || request.request().ids().contains(job.id())
                ? request.request().update()
                : JobUpdate.NOTHING;
    }

    private static List<Object> changeableFieldsOf(JobSpec job) {
        return Arrays.asList(job.hold(), job.priority(), job.timeLimit(), job.array());
    }
}
