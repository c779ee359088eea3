package io.muster.policies.facts;

import io.muster.api.Micros;

/**
 * How a joined machine's results have fared against those of other machines. It is kept by the machine's name, so it
 * outlasts the machine's workers and the jobs that it ran.
 *
 * @param streak the results that agreed with a quorum since it was last outvoted
 * @param rests how many rests count toward the length of the next
 * @param restsUntil it gets no tasks before this time
 */
public record Reputation(
        String pool,
        String machine,
        long agreed,
        long outvoted,
        long streak,
        int rests,
        long restsUntil,
        long changedAt) {

    /** The streak from which a machine may run an adaptive job alone. It is BOINC's. */
    public static final int STREAK_TO_PROVE = 10;

    private static final int STREAK_TO_FORGIVE = 100;
    private static final double LOWEST_CHECK_RATE = 0.05;
    private static final long FIRST_REST = 600 * Micros.SECOND;
    private static final int MAX_DOUBLINGS = 10;
    private static final long LIFETIME = 90 * 24 * Micros.HOUR;

    public static Reputation none(String pool, String machine) {
        return new Reputation(pool, machine, 0, 0, 0, 0, 0, 0);
    }

    public boolean isResting(long now) {
        return restsUntil > now;
    }

    /** A record that has not changed for 90 days is forgotten, so that the names of old machines do not pile up. */
    public boolean hasExpired(long now) {
        return changedAt + LIFETIME <= now;
    }

    /** The share of its adaptive results that are checked. BOINC's falls toward 0, and so would never catch a late liar. */
    public double checkRate() {
        return streak < STREAK_TO_PROVE ? 1 : Math.max(LOWEST_CHECK_RATE, 1.0 / streak);
    }

    /** Results that are judged during a rest are older than it, so they start no new streak. */
    public Reputation afterAgreeing(long now) {
        long longer = isResting(now) ? 0 : streak + 1;
        return new Reputation(
                pool, machine, agreed + 1, outvoted, longer, longer >= STREAK_TO_FORGIVE ? 0 : rests, restsUntil, now);
    }

    /** A machine with many slots can be outvoted many times for one fault, so a rest is never lengthened. */
    public Reputation afterOutvoted(long now) {
        if (isResting(now)) {
            return new Reputation(pool, machine, agreed, outvoted + 1, 0, rests, restsUntil, now);
        }
        long until = now + (FIRST_REST << Math.min(rests, MAX_DOUBLINGS));
        return new Reputation(pool, machine, agreed, outvoted + 1, 0, rests + 1, until, now);
    }

    /** An operator has ended the rest. The machine must still prove itself again. */
    public Reputation resumed(long now) {
        return new Reputation(pool, machine, agreed, outvoted, streak, 0, 0, now);
    }
}
