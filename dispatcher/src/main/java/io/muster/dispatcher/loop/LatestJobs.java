package io.muster.dispatcher.loop;

import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.Jobs;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.status.Change;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds jobs as they are after the inputs that a batch has applied so far. The state does not have those inputs yet,
 * and the scheduler has no job that has ended.
 */
final class LatestJobs {
    private final Scheduler scheduler;
    private final Jobs committed;
    private final Map<String, JobRecord> endedInBatch = new HashMap<>();
    private int seenChanges;

    /** By the id of each job in their {@code after}. It takes a pass over all jobs, so it is made when first needed. */
    private @Nullable Map<String, List<String>> cancelledDependants;

    LatestJobs(Scheduler scheduler, Jobs committed) {
        this.scheduler = scheduler;
        this.committed = committed;
    }

    Optional<JobRecord> find(String id) {
        catchUp();
        return scheduler
                .amender()
                .unfinished(id)
                .or(() -> scheduler.amender().inactiveElement(id))
                .or(() -> Optional.ofNullable(endedInBatch.get(id)))
                .or(() -> committed.find(id).map(CommittedJob::record));
    }

    JobRecord get(String id) {
        return find(id).orElseThrow(() -> Jobs.unknown(id));
    }

    /** An array ends only in a decision, so the state has the progress of one that has ended. */
    ArrayProgress progressOf(JobRecord array) {
        return scheduler
                .amender()
                .progressOf(array.id())
                .orElseGet(() -> committed.array(array).orElseThrow().progress());
    }

    /** The jobs that have this one, or an element of it, in their {@code after}, and that a failed dependency has cancelled. */
    List<JobRecord> cancelledDependantsOf(JobRecord job) {
        catchUp();
        Map<String, List<String>> index = cancelledDependants == null ? indexAllJobs() : cancelledDependants;
        return index.getOrDefault(job.id(), List.of()).stream()
                .map(this::get)
                .filter(dependant -> wasCancelledByDependency(dependant)
                        && dependant.submission().arrival() > job.submission().arrival())
                .toList();
    }

    static boolean wasCancelledByDependency(JobRecord job) {
        Outcome outcome = job.outcome();
        return outcome != null && outcome.reason() == Outcome.Reason.DEPENDENCY_FAILED;
    }

    private Map<String, List<String>> indexAllJobs() {
        Map<String, List<String>> index = new HashMap<>();
        committed.oldestFirst().forEach(job -> addTo(index, job));
        endedInBatch.values().forEach(job -> addTo(index, job));
        cancelledDependants = index;
        return index;
    }

    private void catchUp() {
        List<Change> changes = scheduler.pendingChanges();
        for (; seenChanges < changes.size(); seenChanges++) {
            if (changes.get(seenChanges) instanceof Change.OfJob ofJob && ofJob.step() == Change.JobStep.ENDED) {
                endedInBatch.put(ofJob.job().id(), ofJob.job());
                if (cancelledDependants != null) {
                    addTo(cancelledDependants, ofJob.job());
                }
            }
        }
    }

    private void addTo(Map<String, List<String>> index, JobRecord job) {
        // An element comes back with its array.
        if (wasCancelledByDependency(job) && job.submission().element() == null) {
            for (String id : job.spec().after()) {
                index.computeIfAbsent(id, absent -> new ArrayList<>()).add(job.id());
                committed
                        .find(id)
                        .map(dependency -> dependency.record().submission().element())
                        .ifPresent(element -> index.computeIfAbsent(element.array(), absent -> new ArrayList<>())
                                .add(job.id()));
            }
        }
    }
}
