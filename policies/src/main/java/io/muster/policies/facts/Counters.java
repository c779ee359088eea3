package io.muster.policies.facts;

/**
 * What must never go back, even after the jobs and workers that it counted are forgotten.
 *
 * @param time the latest instant that the scheduler has seen
 */
public record Counters(long jobs, long workers, long time) {
    public static final Counters START = new Counters(0, 0, 0);
}
