package io.muster.dispatcher.report;

import io.muster.api.Micros;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.Ledger;
import io.muster.policies.ledger.Slice;
import io.muster.policies.ledger.Usage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the time that ended leases and attempts took in a part of an hour. It comes from their records, and from the
 * ledger's {@link Slice slices} for the records that are forgotten.
 *
 * <p>Slices are missing if an older release forgot the records, if the time zone has changed, or if they have expired.
 * So they are used only if they and the records add up to the ledger's hour. An hour that fails this cannot be divided.
 */
final class PartialHours {

    /** Everything that has ended and that used an hour. */
    private record Detail(List<Slice> slices, List<Charge> retained) {}

    private final State state;
    private final List<String> costLabels;
    private final Map<Long, Optional<Detail>> details = new HashMap<>();

    /** The charges of the retained records that reach back into the hours of forgotten ones. */
    private @Nullable List<Charge> longRunning;

    PartialHours(State state, List<String> costLabels) {
        this.state = state;
        this.costLabels = costLabels;
    }

    /** The latest time, no later than this one, at which its hour can be divided exactly. */
    long roundDown(long time) {
        long hour = Ledger.hourOf(time);
        if (time == hour || hasAllRecordsOf(hour)) {
            return time;
        }
        return detailOf(hour).map(detail -> roundDown(time, detail.slices())).orElse(hour);
    }

    /** Both bounds must lie in one hour, and must have been rounded with {@link #roundDown}. */
    void visit(long from, long to, BiConsumer<Account, Usage> visitor) {
        long hour = Ledger.hourOf(from);
        if (hasAllRecordsOf(hour)) {
            retained(from, to).forEach(charge -> visitor.accept(charge.account(), charge.within(from, to)));
        } else {
            visit(detailOf(hour).orElseThrow(), from, to, visitor);
        }
    }

    private void visit(Detail detail, long from, long to, BiConsumer<Account, Usage> visitor) {
        detail.slices().stream()
                .filter(slice -> from <= slice.from() && slice.from() < to)
                .forEach(slice -> state.ledger().visit(slice, visitor));
        detail.retained().forEach(charge -> visitor.accept(charge.account(), charge.within(from, to)));
    }

    /** Slices overlap only if the time zone has changed. */
    private static long roundDown(long time, List<Slice> slices) {
        return slices.stream()
                .filter(slice -> slice.from() < time && time < slice.to())
                .findFirst()
                .map(slice -> roundDown(slice.from(), slices))
                .orElse(time);
    }

    /** Unused reserved time has no records, only slices. */
    private boolean hasAllRecordsOf(long hour) {
        long forgottenUntil = state.progress().forgottenUntil();
        return (forgottenUntil == 0 || forgottenUntil < hour)
                && state.ledger()
                        .between(hour, hour + Micros.HOUR)
                        .allMatch(bucket -> bucket.usage().reserved() == 0);
    }

    /** Most old hours have no retained records, and then the slices alone save a search through all the jobs. */
    private Optional<Detail> detailOf(long hour) {
        return details.computeIfAbsent(
                hour, key -> finestDetail(hour, List.of()).or(() -> finestDetail(hour, longRunningIn(hour))));
    }

    private Optional<Detail> finestDetail(long hour, List<Charge> retained) {
        return Stream.of(Slice.Resolution.values())
                .map(resolution -> new Detail(state.ledger().slices(resolution, hour, hour + Micros.HOUR), retained))
                .filter(detail -> addsUp(detail, hour))
                .findFirst();
    }

    /** It compares by pool, shape and price, because the labels that costs are kept by may have changed. */
    private boolean addsUp(Detail detail, long hour) {
        long end = hour + Micros.HOUR;
        Map<Account, Usage> difference = new TreeMap<>(Account.ORDER);
        BiConsumer<Account, Usage> add =
                (account, usage) -> difference.merge(account.poolAccount(), usage, Usage::plus);
        state.ledger().visit(hour, end, (account, usage) -> add.accept(account, Usage.NONE.minus(usage)));
        visit(detail, hour, end, add);
        if (hour < state.progress().settledUntil()) {
            state.openCharges(List.of()).forEach(charge -> add.accept(charge.account(), charge.within(hour, end)));
        }
        return difference.values().stream().allMatch(Usage.NONE::equals);
    }

    private List<Charge> longRunningIn(long hour) {
        if (hour > state.progress().forgottenUntil()) {
            return retained(hour, hour + Micros.HOUR).toList();
        }
        if (longRunning == null) {
            longRunning = retained(0, Ledger.hourOf(state.progress().forgottenUntil()) + Micros.HOUR)
                    .toList();
        }
        return longRunning.stream()
                .filter(charge -> charge.from() < hour + Micros.HOUR && charge.to() > hour)
                .toList();
    }

    private Stream<Charge> retained(long from, long to) {
        Stream<List<Charge>> ofWorkers = state.workers().goneSince(from).stream()
                .filter(worker -> worker.requestedAt() < to)
                .map(Charge::of);
        Stream<List<Charge>> ofJobs = Stream.concat(
                        state.jobs().ended(from, Micros.NEVER), state.jobs().started().stream())
                .filter(job -> job.startedAt() < to)
                .flatMap(job -> job.attempts().stream()
                        .filter(AttemptRecord::hasEnded)
                        .map(attempt -> Charge.of(job.submission(), attempt, costLabels)));
        return Stream.concat(ofWorkers, ofJobs).flatMap(List::stream);
    }
}
