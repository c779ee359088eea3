package io.muster.policies.attempts;

import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.model.Job;

/** Hears when a job's attempts start and end. */
public interface AttemptListener {
    void attemptStarted(Job job);

    /** The attempt has freed its workers. One of the next three calls follows. */
    void attemptEnded(Job job);

    /** This attempt was a copy, or had copies. The listener decides what becomes of the job, and logs the change. */
    void copyEnded(Job original, AttemptRecord ended);

    /** The job must wait for another attempt. */
    void requeue(Job job);

    void jobEnded(Job job);
}
