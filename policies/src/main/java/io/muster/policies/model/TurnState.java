package io.muster.policies.model;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Turns;

/** What time slices and migration know of one job besides its record. */
public final class TurnState {
    private boolean hasTurn;
    private boolean isBetweenTurns;
    private long savedWork;
    private long stoppedAt = Micros.NEVER;
    private long lastSaveTime;

    TurnState(JobRecord job) {
        savedWork = Turns.savedWork(job);
        isBetweenTurns = Turns.hasJustHadOne(job);
    }

    /** Whether the latest attempt of this waiting job was a turn. */
    public boolean isBetweenTurns() {
        return isBetweenTurns;
    }

    /** Whether gangs were stopped for this waiting job, so that it goes first in its pool. */
    public boolean hasTurn() {
        return hasTurn;
    }

    /** The job must not be in a pool's queue at the time. */
    public void setHasTurn(boolean value) {
        hasTurn = value;
    }

    /** A copy of {@link Turns#savedWork}, which is too slow for each estimate. */
    public long savedWork() {
        return savedWork;
    }

    /** How long the job's last turn took to end once it was told to. It is 0 if this leader has not seen one. */
    public long lastSaveTime() {
        return lastSaveTime;
    }

    public void stopping(long now) {
        stoppedAt = now;
    }

    void attemptEnded(JobRecord job, AttemptRecord ended) {
        isBetweenTurns = Turns.isTurn(ended);
        if (isBetweenTurns) {
            savedWork = Turns.savedWork(job);
            lastSaveTime = Math.max(0, ended.endedAt() - stoppedAt);
        }
        stoppedAt = Micros.NEVER;
    }
}
