package io.muster.policies.facts;

import io.muster.api.Micros;
import io.muster.api.job.ResourceUsage;
import io.muster.api.job.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a gang.
 *
 * @param placements where each rank runs, in order of rank
 * @param outcome set as soon as the tasks must stop, which is before the attempt ends
 * @param routedBecause why a route chose the pool, or null if the job named the pool itself
 * @param shape the shape of all its workers, or null in a pool that lists none
 * @param resources what each task holds: all that its shape has, or else what it asked for
 * @param copy set if the attempt is a speculative copy or a replica
 */
public record AttemptRecord(
        int number,
        String pool,
        List<TaskPlacement> placements,
        int masterPort,
        long startedAt,
        long endedAt,
        @Nullable Outcome outcome,
        @Nullable String routedBecause,
        @Nullable String shape,
        Resources resources,
        @Nullable Copy copy) {
    /**
     * Marks an attempt that may run beside others of its job.
     *
     * @param number counts the job's copies from 1
     * @param won whether its result is the job's
     * @param replica null for a speculative copy
     */
    public record Copy(int number, boolean won, @Nullable Replica replica) {}

    public AttemptRecord {
        placements = List.copyOf(placements);
    }

    public AttemptRecord(
            int number,
            String pool,
            List<TaskPlacement> placements,
            int masterPort,
            long startedAt,
            long endedAt,
            @Nullable Outcome outcome,
            @Nullable String routedBecause,
            @Nullable String shape,
            Resources resources) {
        this(number, pool, placements, masterPort, startedAt, endedAt, outcome, routedBecause, shape, resources, null);
    }

    public boolean isCopy() {
        return copy != null;
    }

    /** The number of the copy, or 0 for the job's own attempt. */
    public int copyNumber() {
        return copy == null ? 0 : copy.number();
    }

    /** Whether it has succeeded and its result counts. A copy that succeeds may still be passed over. */
    public boolean hasWon() {
        return copy == null ? hasEnded() && hasReason(Outcome.Reason.COMPLETED) : copy.won();
    }

    /** Whether it has ended, or has been told to stop, for this reason. */
    public boolean hasReason(Outcome.Reason reason) {
        return outcome != null && outcome.reason() == reason;
    }

    public AttemptRecord as(Copy marked) {
        return new AttemptRecord(
                number,
                pool,
                placements,
                masterPort,
                startedAt,
                endedAt,
                outcome,
                routedBecause,
                shape,
                resources,
                marked);
    }

    public @Nullable Replica replica() {
        return copy == null ? null : copy.replica();
    }

    /** The attempt must be a copy. */
    public AttemptRecord with(Replica replica) {
        return as(new Copy(copyNumber(), hasWon(), replica));
    }

    public boolean hasEnded() {
        return endedAt != Micros.NEVER;
    }

    public AttemptRecord withOutcome(Outcome why) {
        return new AttemptRecord(
                number, pool, placements, masterPort, startedAt, endedAt, why, routedBecause, shape, resources, copy);
    }

    public AttemptRecord withLostWorker(int rank, long at) {
        List<TaskPlacement> changed = new ArrayList<>(placements);
        changed.set(rank, placements.get(rank).lost(at));
        return new AttemptRecord(
                number, pool, changed, masterPort, startedAt, endedAt, outcome, routedBecause, shape, resources, copy);
    }

    /** Takes the usage of each rank, which may be null. */
    public AttemptRecord withUsage(IntFunction<@Nullable ResourceUsage> ofRank) {
        List<TaskPlacement> changed = IntStream.range(0, placements.size())
                .mapToObj(rank -> placements.get(rank).withUsage(ofRank.apply(rank)))
                .toList();
        return new AttemptRecord(
                number, pool, changed, masterPort, startedAt, endedAt, outcome, routedBecause, shape, resources, copy);
    }

    /** Takes the new id of each worker, by its present one. */
    public AttemptRecord withWorkers(UnaryOperator<String> newId) {
        List<TaskPlacement> changed = placements.stream()
                .map(old -> new TaskPlacement(
                        newId.apply(old.worker()), old.address(), old.pricePerHour(), old.lostAt(), old.usage()))
                .toList();
        return new AttemptRecord(
                number, pool, changed, masterPort, startedAt, endedAt, outcome, routedBecause, shape, resources, copy);
    }

    public AttemptRecord ended(Outcome how, long at) {
        return new AttemptRecord(
                number, pool, placements, masterPort, startedAt, at, how, routedBecause, shape, resources, copy);
    }
}
