package io.muster.dispatcher.commit;

import io.muster.api.Micros;
import io.muster.dispatcher.state.HeapEstimate;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The charges that one commit adds to the ledger. The ledger includes all of each ended lease and attempt, and the
 * completed hours of the open ones. A late result can reverse some of those hours.
 */
final class LedgerDelta {
    /** The size of a bucket's entry and its usage record, without their labels. */
    static final int BUCKET_BYTES = 800;

    private final List<String> costLabels;
    private final long settledUntil;
    private final List<Charge> charges = new ArrayList<>();

    LedgerDelta(State state, List<String> wantedLabels, long now, long commitBytes) {
        List<String> labelsBefore = state.progress().costLabels();
        long settledBefore = state.progress().settledUntil();
        long thisHour = Ledger.hourOf(now);
        if (!wantedLabels.equals(labelsBefore)) {
            List<Charge> posted = cut(state.openCharges(labelsBefore), 0, settledBefore);
            List<Charge> due = cut(state.openCharges(wantedLabels), 0, settledBefore);
            List<Charge> both = Stream.concat(posted.stream(), due.stream()).toList();
            long step = hoursPerCommit(both, commitBytes) * Micros.HOUR;
            // One commit cannot relabel so many hours. They are reversed over several commits, and then settled again.
            if (!posted.equals(due) && firstHour(both, settledBefore) < settledBefore - step) {
                this.costLabels = labelsBefore;
                this.settledUntil = settledBefore - step;
                replace(cut(posted.stream(), settledUntil, settledBefore), List.of());
                return;
            }
            replace(posted, due);
        }
        this.costLabels = wantedLabels;
        this.settledUntil = thisHour > settledBefore
                ? furthestHour(state.openCharges(costLabels).toList(), settledBefore, thisHour, commitBytes)
                : settledBefore;
        if (settledUntil > settledBefore) {
            charges.addAll(cut(state.openCharges(costLabels), settledBefore, settledUntil));
        }
    }

    /** The labels by which the ledger groups costs after this commit. */
    List<String> costLabels() {
        return costLabels;
    }

    long settledUntil() {
        return settledUntil;
    }

    List<Charge> charges() {
        return charges;
    }

    void recordChange(@Nullable WorkerRecord before, WorkerRecord after) {
        replace(
                before == null ? List.of() : settled(Charge.of(before)),
                after.hasGone() ? Charge.of(after) : settled(Charge.of(after)));
    }

    void recordChange(Submission job, @Nullable AttemptRecord before, AttemptRecord after) {
        List<Charge> now = Charge.of(job, after, costLabels);
        replace(
                before == null ? List.of() : settled(Charge.of(job, before, costLabels)),
                after.hasEnded() ? now : settled(now));
    }

    /** {@code closed} is the unused time that has ended since the record before. */
    void recordChange(ReservationRecord before, ReservationRecord after, List<ReservationRecord.Unused> closed) {
        replace(
                settled(Charge.of(before, before.unused())),
                Stream.concat(Charge.of(after, closed).stream(), settled(Charge.of(after, after.unused())).stream())
                        .toList());
    }

    /** After a long outage, the missed hours take several commits. Each commit settles at least one hour. */
    private static long furthestHour(List<Charge> open, long settledBefore, long thisHour, long commitBytes) {
        long from = Math.max(settledBefore, firstHour(open, thisHour));
        return Math.min(thisHour, from + hoursPerCommit(open, commitBytes) * Micros.HOUR);
    }

    private static long firstHour(List<Charge> open, long latest) {
        return Ledger.hourOf(open.stream().mapToLong(Charge::from).reduce(latest, Math::min));
    }

    private static long hoursPerCommit(List<Charge> open, long commitBytes) {
        long bytesPerHour = open.stream()
                .map(Charge::account)
                .distinct()
                .mapToLong(account -> BUCKET_BYTES + 2 * HeapEstimate.ofText(account.labels()))
                .sum();
        return Math.max(1, commitBytes / Math.max(BUCKET_BYTES, bytesPerHour));
    }

    private void replace(List<Charge> posted, List<Charge> due) {
        if (!posted.equals(due)) {
            posted.forEach(charge -> charges.add(charge.reversed()));
            charges.addAll(due);
        }
    }

    private List<Charge> settled(List<Charge> open) {
        return cut(open.stream(), 0, settledUntil);
    }

    private static List<Charge> cut(Stream<Charge> open, long from, long to) {
        return open.map(charge -> charge.clippedTo(from, to))
                .filter(charge -> charge.from() < charge.to())
                .toList();
    }
}
