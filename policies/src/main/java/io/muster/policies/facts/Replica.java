package io.muster.policies.facts;

import org.jspecify.annotations.Nullable;

/**
 * What an attempt of a replicated job adds to its record.
 *
 * @param digest that of the outputs that the service has stored. It is null until the task has ended, and if it saved none
 * @param isExempt whether its machine was proven when it ended, and it was not drawn for a spot check
 * @param verdict null until the job has been decided, and if the replica gave no answer
 */
public record Replica(
        String machine,
        @Nullable String digest,
        boolean isExempt,
        @Nullable Verdict verdict) {

    /** How a replica's answer compares with those of the others. The constants are stored. */
    public enum Verdict {
        AGREED,
        OUTVOTED,
        /** It was not part of a quorum, but its machine is not blamed. */
        DIFFERED,
        UNCHECKED
    }

    public static Replica on(String machine) {
        return new Replica(machine, null, false, null);
    }

    public Replica withOutputs(String saved, boolean exempt) {
        return new Replica(machine, saved, exempt, verdict);
    }

    public Replica with(Verdict given) {
        return new Replica(machine, digest, isExempt, given);
    }
}
