package io.muster.policies.gates;

import io.muster.policies.model.Job;
import io.muster.settings.PoolSettings;
import io.muster.settings.SchedulerSettings;

/** Says how many elements of an array should wait at a time: enough to fill its pools and to make them scale up. */
record ElementWindow(SchedulerSettings settings) {
    /** All arrays share this many waiting elements equally, but each may have one. */
    private static final int MAX_WAITING = 20_000;

    /** Nothing is leased for an external pool, so its window follows the machines that are at work. */
    private static final int MIN_EXTERNAL_WINDOW = 32;

    int sizeFor(Job array, int running, int openArrays) {
        double elements = 0;
        for (PoolSettings pool : settings.poolsOf(array.submission().pool())) {
            double fill = Math.ceil((double) pool.maxWorkers() / array.width());
            if (pool.isExternal()) {
                fill = Math.min(fill, Math.max(MIN_EXTERNAL_WINDOW, running));
            }
            // The window is topped up when it is half empty. The early-binding policies lease only above their
            // threshold.
            elements += 2 * fill * (pool.policy().isEarlyBinding() ? Math.max(1, pool.alfThreshold()) : 1);
        }
        return (int) Math.max(1, Math.min(elements, (double) MAX_WAITING / Math.max(1, openArrays)));
    }
}
