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
        List<OutputRange> changed = new ArrayList<>(outputs);
        long moreUsage = HeapEstimate.ofUsage(attempt);
        if (attempt.number() > outputs.size()) {
            changed.add(output);
        } else {
            changed.set(attempt.number() - 1, output);
            moreUsage -= HeapEstimate.ofUsage(record.attempts().get(attempt.number() - 1));
        }
        int moreRetries = changed.size() - Math.max(1, outputs.size());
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
