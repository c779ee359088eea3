package io.muster.dispatcher.stored;

import io.muster.dispatcher.state.Entry;
import io.muster.policies.facts.Reputation;

/** The key and the stored form of a {@link Reputation}. */
record StoredReputation(
        String pool,
        String machine,
        long agreed,
        long outvoted,
        long streak,
        int rests,
        long restsUntil,
        long changedAt) {
    static final String KIND = "machine";

    static StoredReputation of(Reputation reputation) {
        return new StoredReputation(
                reputation.pool(),
                reputation.machine(),
                reputation.agreed(),
                reputation.outvoted(),
                reputation.streak(),
                reputation.rests(),
                reputation.restsUntil(),
                reputation.changedAt());
    }

    static String keyOf(String pool, String machine) {
        return KIND + "/" + pool + "/" + machine;
    }

    static Entry deletionOf(String key) {
        String[] fields = key.split("/", -1);
        return new Entry.MachineForgotten(fields[1], fields[2]);
    }

    Reputation toReputation() {
        return new Reputation(pool, machine, agreed, outvoted, streak, rests, restsUntil, changedAt);
    }
}
