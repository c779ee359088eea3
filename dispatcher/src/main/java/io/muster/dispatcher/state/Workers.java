package io.muster.dispatcher.state;

import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.Reputation;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.MachineHistory;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/** The leased workers, the gone workers for as long as finished jobs are kept, and the reputations of machines. It is immutable. */
public final class Workers {
    static final Workers NONE =
            new Workers(HashTreePMap.empty(), TreePMap.empty(), TreePMap.empty(), HashTreePMap.empty());

    private final PMap<String, WorkerRecord> byId;
    private final TreePMap<Long, WorkerRecord> leased;
    private final TreePMap<SortKey, WorkerRecord> gone;
    private final PMap<MachineHistory.Key, Reputation> reputations;

    private Workers(
            PMap<String, WorkerRecord> byId,
            TreePMap<Long, WorkerRecord> leased,
            TreePMap<SortKey, WorkerRecord> gone,
            PMap<MachineHistory.Key, Reputation> reputations) {
        this.byId = byId;
        this.leased = leased;
        this.gone = gone;
        this.reputations = reputations;
    }

    public Optional<WorkerRecord> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** Finds the worker only if it is leasing or ready. */
    public Optional<WorkerRecord> findActive(String id) {
        return find(id).filter(worker -> worker.state() != WorkerState.RELEASING);
    }

    public boolean isLeased(String id) {
        return byId.containsKey(id) && !byId.get(id).hasGone();
    }

    /** The leased workers, in the order in which they were requested. */
    public Collection<WorkerRecord> leased() {
        return leased.values();
    }

    public Stream<WorkerRecord> leasedIn(String pool) {
        return leased().stream().filter(worker -> worker.pool().equals(pool));
    }

    public long count(String pool, WorkerState state) {
        return leasedIn(pool).filter(worker -> worker.state() == state).count();
    }

    /** The workers that went at or after this time, earliest first. */
    public Collection<WorkerRecord> goneSince(long time) {
        return gone.tailMap(new SortKey(time, 0), true).values();
    }

    public Collection<Reputation> reputations() {
        return reputations.values();
    }

    public Optional<Reputation> reputationOf(MachineHistory.Key machine) {
        return Optional.ofNullable(reputations.get(machine));
    }

    Workers with(Reputation reputation) {
        MachineHistory.Key machine = new MachineHistory.Key(reputation.pool(), reputation.machine());
        return new Workers(byId, leased, gone, reputations.plus(machine, reputation));
    }

    Workers withoutReputation(String pool, String machine) {
        return new Workers(byId, leased, gone, reputations.minus(new MachineHistory.Key(pool, machine)));
    }

    Workers with(WorkerRecord worker) {
        return worker.hasGone()
                ? new Workers(
                        byId.plus(worker.id(), worker),
                        leased.minus(worker.number()),
                        gone.plus(endOf(worker), worker),
                        reputations)
                : new Workers(byId.plus(worker.id(), worker), leased.plus(worker.number(), worker), gone, reputations);
    }

    Workers without(String id) {
        WorkerRecord worker = byId.get(id);
        return worker == null
                ? this
                : new Workers(byId.minus(id), leased.minus(worker.number()), gone.minus(endOf(worker)), reputations);
    }

    private static SortKey endOf(WorkerRecord worker) {
        return new SortKey(worker.goneAt(), worker.number());
    }
}
