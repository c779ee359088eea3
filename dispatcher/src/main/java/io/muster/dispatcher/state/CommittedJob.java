package io.muster.dispatcher.state;

import io.muster.api.job.JobState;
import io.muster.policies.facts.Amendments;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import java.util.ArrayList;
import java.util.List;

/**
 * A job in the state, with the output range of each of its attempts.
 *
 * @param heapBytes an estimate of the heap that it takes
 */
public record CommittedJob(JobRecord record, List<OutputRange> outputs, long heapBytes) {

    static CommittedJob of(Submission submission) {
        return new CommittedJob(JobRecord.of(submission), List.of(), HeapEstimate.of(submission.spec()));
    }

    public long arrival() {
        return record.submission().arrival();
    }

    /** A cancelled job counts as failed too. */
    public boolean hasFailed() {
        return record.state().isFinal() && record.state() != JobState.SUCCEEDED;
    }

    CommittedJob with(AttemptRecord attempt, OutputRange output) {
        if (attempt.number() > outputs.size() + 1) {
            // Compaction has removed the earlier attempts of a job whose tombstone comes later in the topic.
            return this;
        }
        List<OutputRange> changed = new ArrayList<>(outputs.subList(0, attempt.number() - 1));
        changed.add(output);
        // This is negative when a commit is applied again to a state that was rewritten from memory.
        int moreRetries = attempt.number() - Math.max(1, outputs.size());
        long moreUsage = HeapEstimate.ofUsage(attempt);
        for (AttemptRecord replaced : record.attempts().subList(attempt.number() - 1, outputs.size())) {
            moreUsage -= HeapEstimate.ofUsage(replaced);
        }
        return new CommittedJob(
                record.with(attempt),
                List.copyOf(changed),
                heapBytes
                        + moreUsage
                        + (long) moreRetries
                                * HeapEstimate.PLACEMENT_BYTES
                                * attempt.placements().size());
    }

    CommittedJob with(Amendments amendments) {
        long moreBytes = HeapEstimate.ofChanges(amendments.history())
                - HeapEstimate.ofChanges(record.submission().changes());
        return new CommittedJob(record.with(amendments), outputs, heapBytes + moreBytes);
    }

    CommittedJob ended(Outcome outcome, long at) {
        return new CommittedJob(record.ended(outcome, at), outputs, heapBytes);
    }
}
