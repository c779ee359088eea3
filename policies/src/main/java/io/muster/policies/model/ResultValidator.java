package io.muster.policies.model;

import io.muster.policies.facts.Outcome;

/** Decides for a job that runs only as copies how many more it needs, and which result counts. */
public interface ResultValidator {
    sealed interface Verdict {}

    /** So many copies should wait for workers, besides those that run. */
    record Undecided(int waitingCopies) implements Verdict {}

    /** The attempt with this number, which has succeeded, is the job's result. */
    record Accept(int attempt) implements Verdict {}

    /** The job has no result, and ends with this outcome. */
    record Reject(Outcome outcome) implements Verdict {}

    /** The verdict must follow from the job's record, because a new leader asks again. */
    Verdict validate(Job job);

    /** Is called with the final verdict once, just before the job's end is logged. */
    default void decided(Job job, Verdict verdict) {}
}
