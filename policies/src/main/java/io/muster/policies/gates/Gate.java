package io.muster.policies.gates;

import io.muster.api.Micros;
import io.muster.policies.facts.Outcome;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;

/**
 * One condition that a job must meet before it may wait for workers. To add a condition, implement this interface and
 * add the gate to the list in {@link SchedulingGates}.
 *
 * <p>Every gate hears of every job's events, whether or not it has seen that job before.
 *
 * <p>The check that refuses late jobs does not look at gates.
 */
interface Gate {
    /** What a gate can do with a job when its condition changes. */
    interface Control {
        /** Takes a waiting job out of every gate and queue, and sends it through the gates again from the first. */
        void recheck(Job job);

        /** Ends a waiting job. */
        void end(Job job, Outcome outcome);

        /** Sends a held job straight to its pool or route. Only the last gate may do this. */
        void sendToTarget(Job job);

        /** Takes a waiting job back from its pool or route. Only the last gate may do this. */
        void recallFromTarget(Job job);

        void preempt(Job victim, Job preemptor);
    }

    /**
     * Returns true if the job must wait at this gate. The gate then reports why with {@link ChangeLog#addHold}, and
     * must later let the job go from {@link #review}.
     */
    boolean hold(Job job);

    /**
     * Acts on what has happened since the previous decision. It runs at the start of each decision. A gate that may act
     * with no news and before its {@link #wakeAt} must say so in {@link SchedulingGates#areSettled}.
     */
    default void review(Control control) {}

    /** When {@link #review} must run even if nothing else happens. A gate that waits for a time overrides this. */
    default long wakeAt() {
        return Micros.NEVER;
    }

    /**
     * The waiting job is about to be checked again or ended. A gate that remembers jobs must drop this one now, or it
     * could release a job that was cancelled. {@link Control#recheck} calls this too, so iterate over a copy.
     */
    default void jobWithdrawn(Job job) {}

    default void attemptStarted(Job job) {}

    default void attemptEnded(Job job) {}

    default void jobEnded(Job job) {}
}
