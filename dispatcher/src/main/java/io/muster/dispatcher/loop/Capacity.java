package io.muster.dispatcher.loop;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.settings.Limits;
import io.muster.dispatcher.state.Jobs;

/**
 * How many jobs the service holds.
 *
 * @param heap in bytes; unfinished and finished jobs may each take a quarter of it
 */
public record Capacity(Limits limits, long heap) {
    void checkRoomFor(Jobs.Total unfinished) {
        if (unfinished.count() > limits.unfinishedJobs()) {
            throw new InvalidInputException(
                    Refusal.FULL,
                    "that would pass the limit of " + limits.unfinishedJobs()
                            + " unfinished jobs (limits.unfinishedJobs); try again when some have ended");
        }
        if (unfinished.weight() > share()) {
            throw new InvalidInputException(
                    Refusal.FULL,
                    "unfinished jobs would pass the limit of " + (share() >> 20)
                            + " MiB, a quarter of the service's heap; try again when some have ended");
        }
    }

    boolean holds(Jobs.Total finished) {
        return finished.count() <= limits.finishedJobs() && finished.weight() <= share();
    }

    private long share() {
        return heap / 4;
    }
}
