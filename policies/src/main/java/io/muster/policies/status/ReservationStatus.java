package io.muster.policies.status;

import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import org.jspecify.annotations.Nullable;

/**
 * An immutable view of an advance reservation that is not over, just after a decision.
 *
 * @param window the present window, or else the next
 * @param workers how many workers it covers under the present settings
 * @param ready its workers that are ready, whether idle or in use. It is 0 for a maintenance window
 * @param inUse those of them that run jobs of its queue. In a maintenance window, the workers that are still busy
 * @param problem why it cannot be kept in full at present, if it cannot
 */
public record ReservationStatus(
        ReservationRecord reservation,
        ReservedTimes.Window window,
        Phase phase,
        int workers,
        int ready,
        int inUse,
        @Nullable String problem) {
    /** Where a reservation stands in time. */
    public enum Phase {
        SCHEDULED,
        /** Its workers are being leased, or are kept, for the next window. */
        WARMING,
        ACTIVE
    }
}
