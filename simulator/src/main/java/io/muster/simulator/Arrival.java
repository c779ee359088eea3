package io.muster.simulator;

/** A job of a workload. Its run time is known to the simulated workers alone, never to the scheduler. */
public record Arrival(String id, long submit, long runTime, int tasks) {}
