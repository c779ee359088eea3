package io.muster.dispatcher.election;

import org.jspecify.annotations.Nullable;

/**
 * A dispatcher's place in the election.
 *
 * @param otherLeader the URL of the dispatcher that leads instead, if one is known to
 */
public record Standing(boolean leads, @Nullable String otherLeader) {
    public static final Standing LEADING = new Standing(true, null);

    /** Kafka has not answered lately, or an election is under way. */
    public static final Standing IN_DOUBT = new Standing(false, null);

    public static Standing behind(String leader) {
        return new Standing(false, leader);
    }

    public boolean isStandby() {
        return otherLeader != null;
    }
}
