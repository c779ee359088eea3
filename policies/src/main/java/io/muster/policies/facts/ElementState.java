package io.muster.policies.facts;

import io.muster.api.job.JobState;

/** What an array remembers of one element, also while the element has no job record. */
public enum ElementState {
    /** It has yet to be created, or to be reopened after a retry. */
    PENDING('p'),
    /** It is a job that waits or runs. */
    ACTIVE('a'),
    SUCCEEDED('s'),
    FAILED('f'),
    CANCELLED('c');

    private final char letter;

    ElementState(char letter) {
        this.letter = letter;
    }

    public static ElementState of(JobState state) {
        return switch (state) {
            case QUEUED, RUNNING -> ACTIVE;
            case SUCCEEDED -> SUCCEEDED;
            case FAILED -> FAILED;
            case CANCELLED -> CANCELLED;
        };
    }

    /** A cancelled element counts as failed too. */
    public boolean hasFailed() {
        return this == FAILED || this == CANCELLED;
    }

    /** The letters are stored, so they must not change. */
    char letter() {
        return letter;
    }

    static ElementState ofLetter(char letter) {
        return switch (letter) {
            case 'p' -> PENDING;
            case 'a' -> ACTIVE;
            case 's' -> SUCCEEDED;
            case 'f' -> FAILED;
            case 'c' -> CANCELLED;
            default -> throw new IllegalArgumentException("no state has the letter " + letter);
        };
    }
}
