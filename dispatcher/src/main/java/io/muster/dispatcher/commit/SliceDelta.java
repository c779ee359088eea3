package io.muster.dispatcher.commit;

import io.muster.api.Micros;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.HeapEstimate;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.Ledger;
import io.muster.policies.ledger.Slice;
import io.muster.policies.ledger.Slice.Resolution;
import io.muster.policies.ledger.Usage;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * The changes that one commit makes to the ledger's {@link Slice slices}. The commit that forgets a job or a worker also
 * posts its time to them. So a part of an hour is always its slices plus the retained records.
 */
final class SliceDelta {

    /** The dashboard's last hour, and the hour that it is compared with. */
    private static final long MINUTES_KEPT = 2 * Micros.HOUR;

    /** The same for its last day, which has 25 hours when the clocks go back. */
    private static final long LOCAL_HOURS_KEPT = 49 * Micros.HOUR;

    private record Hour(Resolution resolution, long start) {}

    private final State state;
    private final JobLimits jobLimits;
    private final ZoneId zone;
    private final long now;
    private final Map<Hour, List<Slice>> slicesByHour = new HashMap<>();
    private final Map<Slice, Map<Account, Usage>> added = new LinkedHashMap<>();
    private long bytes;

    SliceDelta(State state, JobLimits jobLimits, ZoneId zone, long now) {
        this.state = state;
        this.jobLimits = jobLimits;
        this.zone = zone;
        this.now = now;
    }

    /** Whether the commit should forget nothing more. */
    boolean isFull() {
        return bytes >= jobLimits.commitBytes();
    }

    void add(JobRecord job) {
        List<String> costLabels = state.progress().costLabels();
        job.attempts()
                .forEach(attempt ->
                        Charge.of(job.submission(), attempt, costLabels).forEach(this::add));
    }

    void add(WorkerRecord worker) {
        Charge.of(worker).forEach(this::add);
    }

    /** The changed slices, and the deletion of as many expired ones as the commit has room for. */
    List<Entry> entries() {
        Ledger ledger = state.ledger();
        List<Entry> entries = new ArrayList<>();
        added.forEach((slice, usages) ->
                usages.forEach((account, usage) -> entries.add(new Entry.Cost(ledger.post(slice, account, usage)))));
        for (Resolution resolution : Resolution.values()) {
            for (Slice slice : ledger.slices(resolution, 0, firstKeptHour(resolution))) {
                if (isFull()) {
                    return entries;
                }
                List<Account> accounts = ledger.storedAccountsOf(slice);
                entries.add(new Entry.CostsForgotten(slice.key(), accounts));
                bytes += (long) accounts.size() * LedgerDelta.BUCKET_BYTES;
            }
        }
        return entries;
    }

    void add(Charge charge) {
        for (Resolution resolution : Resolution.values()) {
            long first = Math.max(Ledger.hourOf(charge.from()), firstKeptHour(resolution));
            for (long hour = first; hour < charge.to(); hour += Micros.HOUR) {
                for (Slice slice : slicesByHour.computeIfAbsent(new Hour(resolution, hour), this::cut)) {
                    if (slice.from() < charge.to() && charge.from() < slice.to()) {
                        add(slice, charge.account(), charge.within(slice.from(), slice.to()));
                    }
                }
            }
        }
    }

    private void add(Slice slice, Account account, Usage usage) {
        if (!usage.equals(Usage.NONE)) {
            Map<Account, Usage> usages = added.computeIfAbsent(slice, key -> new LinkedHashMap<>());
            if (!usages.containsKey(account)) {
                bytes += LedgerDelta.BUCKET_BYTES + HeapEstimate.ofText(account.labels());
            }
            usages.merge(account, usage, Usage::plus);
        }
    }

    private long firstKeptHour(Resolution resolution) {
        long costAge = Micros.of(jobLimits.limits().costAge());
        long kept = switch (resolution) {
            case MINUTE -> MINUTES_KEPT;
            case LOCAL_HOUR -> LOCAL_HOURS_KEPT;
            case LOCAL_DAY -> costAge;
        };
        return Ledger.hourOf(Math.max(0, now - Math.min(kept, costAge)));
    }

    /** Returns no slices if the resolution has no boundary inside the hour. */
    private List<Slice> cut(Hour hour) {
        Resolution resolution = hour.resolution();
        long start = hour.start();
        long end = start + Micros.HOUR;
        if (resolution == Resolution.MINUTE) {
            return LongStream.iterate(start, from -> from < end, from -> from + Slice.MINUTE)
                    .mapToObj(from -> new Slice(resolution, from, from + Slice.MINUTE))
                    .toList();
        }
        ZonedDateTime last = Micros.toInstant(end - Slice.MINUTE).atZone(zone);
        long boundary = resolution == Resolution.LOCAL_DAY
                ? Micros.of(last.toLocalDate().atStartOfDay(zone).toInstant())
                : end - (last.getMinute() + 1) * Slice.MINUTE;
        return boundary <= start
                ? List.of()
                : List.of(new Slice(resolution, start, boundary), new Slice(resolution, boundary, end));
    }
}
