package io.muster.dispatcher.exec;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobState;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.Elements;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerRecord;
import io.muster.protocol.Incarnation;
import java.util.List;
import java.util.Locale;

/** The task in which a session runs, by its key, and the worker that has it. */
record ExecTarget(String task, String worker) {
    /** Throws if no command can run in that rank now. */
    static ExecTarget of(State state, JobRecord job, int rank) {
        if (job.submission().isArray()) {
            String element = state.jobs().array(job).stream()
                    .flatMap(array -> array.started().stream())
                    .map(JobRecord::id)
                    .findFirst()
                    .orElse(Elements.spec(job.spec(), 0).id());
            throw new InvalidInputException(
                    "job " + job.id() + " is an array, and only its elements have tasks; name one such as " + element);
        }
        if (job.state() != JobState.RUNNING) {
            throw new InvalidInputException(
                    Refusal.WRONG_STATE,
                    "job " + job.id() + " is not running; its state is "
                            + job.state().name().toLowerCase(Locale.ROOT));
        }
        List<TaskPlacement> placements = job.lastAttempt().placements();
        if (rank >= placements.size()) {
            throw new InvalidInputException("job " + job.id() + " has no rank " + rank + "; it runs "
                    + Text.count(placements.size(), "task") + ", and ranks count from 0");
        }
        ExecTarget target = new ExecTarget(
                new AssignedTask(job, rank).key(), placements.get(rank).worker());
        if (!target.isAssignedIn(state)) {
            throw new InvalidInputException(
                    Refusal.WRONG_STATE, "rank " + rank + " of job " + job.id() + " has lost its worker");
        }
        int level = state.workers()
                .findActive(target.worker)
                .map(WorkerRecord::contact)
                .map(contact -> Incarnation.levelOf(contact.incarnation()))
                .orElse(FeatureLevel.FIRST);
        if (level < FeatureLevel.SECOND) {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED,
                    "rank " + rank + " of job " + job.id() + " runs on worker " + target.worker
                            + ", whose agent is of release 0.1.0 and cannot run a command inside a task");
        }
        return target;
    }

    boolean isAssignedIn(State state) {
        return state.workers().findActive(worker).isPresent()
                && state.jobs()
                        .taskOn(worker)
                        .filter(assigned -> assigned.key().equals(task))
                        .isPresent();
    }
}
