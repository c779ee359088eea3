package io.muster.dispatcher.report;

import io.muster.api.Micros;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.Ledger;
import io.muster.policies.ledger.Tally;
import io.muster.policies.ledger.Usage;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The worker time of a period, by account.
 *
 * <p>Whole hours come from the ledger. Parts of hours come from the jobs and workers themselves, as does all that has
 * not ended yet.
 */
public record Spending(State state, List<String> costLabels, long now) {
    /** The period that a report covers: where jobs have been forgotten, it widens to whole hours. */
    Period covering(Period period) {
        long to = answerable(period.to());
        return new Period(answerable(period.from()), to < period.to() ? to + Micros.HOUR : to);
    }

    /** Both ends fall back, so that the days of a period still meet. */
    private Period answerable(Period period) {
        return new Period(answerable(period.from()), answerable(period.to()));
    }

    /** All time so far in one pool. */
    public Bill total(String pool) {
        Tally tally = new Tally();
        visit(new Period(0, now + 1), (account, usage) -> {
            if (account.pool().equals(pool)) {
                tally.add(account.pricePerHour(), usage);
            }
        });
        return Bill.of(tally);
    }

    /** Busy time is moved out of the pool's lease time to whoever used it, so idle time and overhead stay with the pool. */
    void visit(Period period, BiConsumer<Account, Usage> visitor) {
        visitCharged(period, (account, usage) -> {
            visitor.accept(account, usage.plus(Usage.leased(usage.busy())));
            if (usage.busy() != 0) {
                visitor.accept(Account.ofPool(account.pool(), account.pricePerHour()), Usage.leased(-usage.busy()));
            }
        });
    }

    private void visitCharged(Period asked, BiConsumer<Account, Usage> visitor) {
        Period period = answerable(asked);
        if (period.from() > now) {
            return;
        }
        // Nothing has ended after now, so the current hour's bucket is whole.
        long to = period.to() > now ? Ledger.hourOf(now) + Micros.HOUR : period.to();
        long firstHour = Math.min(to, Ledger.hourOf(period.from() + Micros.HOUR - 1));
        long lastHourEnd = Math.max(firstHour, Ledger.hourOf(to));
        visitEnded(period.from(), firstHour, visitor);
        state.ledger()
                .between(firstHour, lastHourEnd)
                .forEach(bucket -> visitor.accept(bucket.account(), bucket.usage()));
        visitEnded(lastHourEnd, to, visitor);
        visit(
                charges(
                        state.workers().leased().stream(),
                        state.jobs().begun().stream(),
                        attempt -> !attempt.hasEnded()),
                period.from(),
                Math.min(period.to(), now),
                visitor);
    }

    private long answerable(long time) {
        boolean detailIsKept = state.progress().forgottenUntil() < Ledger.hourOf(time)
                || state.progress().forgottenUntil() == 0;
        return time > now || detailIsKept ? time : Ledger.hourOf(time);
    }

    private void visitEnded(long from, long to, BiConsumer<Account, Usage> visitor) {
        if (from < to) {
            Stream<WorkerRecord> workers =
                    state.workers().goneSince(from).stream().filter(worker -> worker.askedAt() < to);
            Stream<JobRecord> jobs = Stream.concat(
                            state.jobs().ended(from, Micros.NEVER), state.jobs().begun().stream())
                    .filter(job -> job.startedAt() < to);
            visit(charges(workers, jobs, AttemptRecord::hasEnded), from, to, visitor);
        }
    }

    private Stream<Charge> charges(
            Stream<WorkerRecord> workers, Stream<JobRecord> jobs, Predicate<AttemptRecord> which) {
        return Stream.concat(
                        workers.map(Charge::of),
                        jobs.flatMap(job -> job.attempts().stream()
                                .filter(which)
                                .map(attempt -> Charge.of(job.submission(), attempt, costLabels))))
                .flatMap(List::stream);
    }

    private static void visit(Stream<Charge> charges, long from, long to, BiConsumer<Account, Usage> visitor) {
        charges.forEach(charge -> {
            Usage usage = charge.within(from, to);
            if (!usage.equals(Usage.NONE)) {
                visitor.accept(charge.account(), usage);
            }
        });
    }
}
