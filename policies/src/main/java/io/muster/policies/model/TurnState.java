package io.muster.policies.model;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Turns;

/**
 * What time slices and migration know of one job besides its record. It is immutable, so that all the jobs that have not
 * run share one.
 *
 * @param hasTurn whether gangs were stopped for this waiting job, so that it goes first in its pool
 * @param isBetweenTurns whether the latest attempt of this waiting job was a turn
 * @param savedWork a copy of {@link Turns#savedWork}, which is too slow for each estimate
 * @param lastSaveTime how long the job's last turn took to end once it was told to; 0 if this leader has not seen one
 */
public record TurnState(boolean hasTurn, boolean isBetweenTurns, long savedWork, long stoppedAt, long lastSaveTime) {
    private static final TurnState NEVER_RAN = new TurnState(false, false, 0, Micros.NEVER, 0);

    static TurnState of(JobRecord job) {
        return job.attempts().isEmpty()
                ? NEVER_RAN
                : new TurnState(false, Turns.hasJustHadOne(job), Turns.savedWork(job), Micros.NEVER, 0);
    }

    public TurnState withTurn(boolean value) {
        return value == hasTurn ? this : new TurnState(value, isBetweenTurns, savedWork, stoppedAt, lastSaveTime);
    }

    public TurnState stopping(long now) {
        return new TurnState(hasTurn, isBetweenTurns, savedWork, now, lastSaveTime);
    }

    TurnState after(JobRecord job, AttemptRecord ended) {
        return Turns.isTurn(ended)
                ? new TurnState(
                        hasTurn, true, Turns.savedWork(job), Micros.NEVER, Math.max(0, ended.endedAt() - stoppedAt))
                : new TurnState(hasTurn, false, savedWork, Micros.NEVER, lastSaveTime);
    }
}
