package io.muster.policies;

import io.muster.api.Micros;
import io.muster.api.settings.PoolSettings;
import io.muster.policies.facts.WorkerKind;
import java.util.function.Consumer;

/** A pool's workers of one kind. Each kind backs off by itself, so that an image that cannot be pulled hinders no other. */
final class Bay {
    private final WorkerKind kind;
    private final Chronicle chronicle;
    private final Fleet fleet;
    private final Leases leases;
    private int waitingJobs;

    Bay(PoolSettings pool, WorkerKind kind, Chronicle chronicle, Consumer<Worker> onReady) {
        this.kind = kind;
        this.chronicle = chronicle;
        this.fleet = new Fleet(chronicle);
        this.leases = new Leases(pool, kind, chronicle, onReady);
    }

    WorkerKind kind() {
        return kind;
    }

    Fleet fleet() {
        return fleet;
    }

    Leases leases() {
        return leases;
    }

    /** The ready and the leasing workers. */
    int size() {
        return fleet.size() + leases.leasing();
    }

    boolean isBackingOff() {
        return leases.backoff().isOn(chronicle.now());
    }

    Load load(int room) {
        boolean backingOff = isBackingOff();
        return new Load(
                fleet.size(), leases.leasing(), fleet.empty(), fleet.tasks(), backingOff ? 0 : room, backingOff);
    }

    void addWaitingJobs(int more) {
        waitingJobs += more;
    }

    boolean isUnused() {
        return size() + fleet.draining() + waitingJobs == 0 && !isBackingOff();
    }

    long wakeAt() {
        return Math.min(
                leases.nextTimeoutAt(), isBackingOff() ? leases.backoff().until() : Micros.NEVER);
    }
}
