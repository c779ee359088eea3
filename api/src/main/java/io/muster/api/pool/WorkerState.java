package io.muster.api.pool;

/** The three states of a leased worker. */
public enum WorkerState {
    LEASING,
    READY,
    RELEASING
}
