package io.muster.policies;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Workers that were asked for together, until the last of them is ready or given up. */
final class Lease {
    final long askedAt;

    /** The job that asked for them; null for the pool's minimum, and after a restart. */
    final DispatcherQueue.@Nullable Ticket owner;

    final boolean forOverload;
    final Set<Worker> starting = new LinkedHashSet<>();

    /** The workers that have called in, and wait for the rest. */
    final Set<Worker> up = new LinkedHashSet<>();

    /** Why the provider says that some are held up. */
    @Nullable
    String heldUp;

    boolean failed;
    boolean broughtWorker;

    Lease(long askedAt, DispatcherQueue.@Nullable Ticket owner, boolean forOverload) {
        this.askedAt = askedAt;
        this.owner = owner;
        this.forOverload = forOverload;
    }
}
