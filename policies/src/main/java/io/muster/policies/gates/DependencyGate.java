package io.muster.policies.gates;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Text;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.JobState;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.Outcome;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.StartOrder;
import io.muster.policies.status.PoolStatus;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Holds a job until the jobs in its {@code after} and {@code afterAny} have ended, and cancels it if one in
 * {@code after} does not succeed. A job can depend only on earlier jobs, so there are no cycles.
 */
final class DependencyGate implements Gate {
    private final Registry registry;
    private final JobArrays arrays;
    private final ChangeLog changes;

    /** The ids that each held job still waits for. */
    private final Map<Job, Set<String>> awaited = new HashMap<>();

    /** For each id, the jobs that wait for it, and whether each needs it to succeed. */
    private final Map<String, Map<Job, Boolean>> dependants = new HashMap<>();

    /** Ended jobs whose dependants are not yet updated. This is a queue because a chain may be too long for recursion. */
    private final Deque<Job> newlyEnded = new ArrayDeque<>();

    /** The jobs that failed since the previous decision, which the scheduler's caller does not know of yet. */
    private final Set<String> newlyFailed = new HashSet<>();

    /** The jobs that users have retried since the previous decision. */
    private final Set<String> newlyReopened = new HashSet<>();

    DependencyGate(Registry registry, JobArrays arrays, ChangeLog changes) {
        this.arrays = arrays;
        this.registry = registry;
        this.changes = changes;
    }

    /** Records what the job waits for. Returns the job's outcome instead if a dependency has already failed. */
    Optional<Outcome> register(Job job, Predicate<String> hasFailed) {
        if (!job.isNew() || arrays.hasMetDependencies(job)) {
            // The job has met its dependencies, even if one has been retried since.
            return Optional.empty();
        }
        for (String id : job.spec().after()) {
            ElementState element = arrays.watch(id, job);
            if (element == null
                    ? registry.job(id) == null && (newlyFailed.contains(id) || hasFailed.test(id))
                    : element.hasFailed()) {
                return Optional.of(Outcome.dependencyFailed(id, "did not succeed"));
            }
        }
        job.spec().afterAny().forEach(id -> await(job, id, false));
        job.spec().after().forEach(id -> await(job, id, true));
        return Optional.empty();
    }

    @Override
    public boolean hold(Job job) {
        Set<String> ids = awaited.get(job);
        if (ids == null) {
            return false;
        }
        String first = ids.iterator().next();
        boolean needsSuccess =
                requireNonNull(requireNonNull(dependants.get(first)).get(job));
        String message = "waits for job " + first + (needsSuccess ? " to succeed" : " to end")
                + (ids.size() == 1 ? "" : ", and for " + Text.count(ids.size() - 1, "other job"));
        changes.addHold(job, PoolStatus.Reason.DEPENDENCY, message);
        return true;
    }

    @Override
    public void review(Control control) {
        if (!newlyReopened.isEmpty()) {
            awaitReopenedJobs(control);
        }
        Set<Job> advanced = new LinkedHashSet<>();
        for (Job ended = newlyEnded.poll(); ended != null; ended = newlyEnded.poll()) {
            String id = ended.id();
            JobState state = ended.record().state();
            requireNonNullElse(dependants.remove(id), Map.<Job, Boolean>of()).forEach((job, needsSuccess) -> {
                if (needsSuccess && state != JobState.SUCCEEDED) {
                    advanced.remove(job);
                    control.end(
                            job, Outcome.dependencyFailed(id, state == JobState.FAILED ? "failed" : "was cancelled"));
                } else {
                    awaited.computeIfPresent(job, (same, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
                    advanced.add(job);
                }
            });
        }
        advanced.forEach(control::recheck);
        newlyFailed.clear();
    }

    @Override
    public void jobEnded(Job job) {
        stopWaiting(job);
        if (job.record().state() != JobState.SUCCEEDED) {
            newlyFailed.add(job.id());
        }
        if (dependants.containsKey(job.id())) {
            newlyEnded.add(job);
        }
    }

    /** If the job has ended since the previous decision, its dependants have not heard of that, and go on waiting. */
    void jobReopened(Job job) {
        newlyReopened.add(job.id());
        newlyFailed.remove(job.id());
        if (dependants.containsKey(job.id())) {
            newlyEnded.removeIf(ended -> ended.id().equals(job.id()));
        }
    }

    /** The same for all the elements of this array that have not succeeded. */
    void elementsReopened(Job array) {
        newlyReopened.add(array.id());
        newlyEnded.removeIf(ended -> arrays.inactiveElement(ended.id())
                .filter(element -> !element.state().isFinal())
                .isPresent());
    }

    private boolean wasReopened(String id) {
        ArrayElement element = ArrayElement.parse(id);
        return newlyReopened.contains(id) || (element != null && newlyReopened.contains(element.array()));
    }

    /** A job that has not started waits again for a dependency that is retried, as it would under a new leader. */
    private void awaitReopenedJobs(Control control) {
        List<Job> affected = registry.jobs().stream()
                .filter(job -> job.isNew()
                        && !arrays.hasMetDependencies(job)
                        && job.spec().dependencies().stream().anyMatch(this::wasReopened))
                .sorted(StartOrder.BY_ARRIVAL)
                .toList();
        newlyReopened.clear();
        for (Job job : affected) {
            register(job, id -> false)
                    .ifPresentOrElse(failure -> control.end(job, failure), () -> control.recheck(job));
        }
    }

    private void await(Job job, String id, boolean needsSuccess) {
        Job dependency = registry.job(id);
        // After a restart the id may belong to a later job, if the job that was meant has been forgotten.
        if (dependency == null ? arrays.watch(id, job) == ElementState.PENDING : dependency.arrival() < job.arrival()) {
            awaited.computeIfAbsent(job, absent -> new LinkedHashSet<>()).add(id);
            dependants.computeIfAbsent(id, absent -> new LinkedHashMap<>()).put(job, needsSuccess);
        }
    }

    /** An array that is stopped waits for nothing, although it ends only later. */
    void stopWaiting(Job job) {
        for (String id : requireNonNullElse(awaited.remove(job), Set.<String>of())) {
            dependants.computeIfPresent(id, (same, jobs) -> {
                jobs.remove(job);
                return jobs.isEmpty() ? null : jobs;
            });
        }
    }
}
