package io.muster.policies;

/**
 * All that routing needs to know of a pool.
 *
 * @param tasks running and waiting on the ready workers
 * @param narrowestQueued the least width in the dispatcher queue
 */
public record Load(int ready, int leasing, int empty, long tasks, int room, boolean backingOff, int narrowestQueued) {
    /** The average load factor. */
    public double factor() {
        return ready == 0 ? 0 : (double) tasks / ready;
    }

    /** What the ready and leasing workers together lack of this many. */
    int shortfall(int wanted) {
        return wanted - ready - leasing;
    }
}
