package io.muster.policies.ledger;

import io.muster.api.Micros;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/** The charges of ended leases and attempts, summed by hour and account. Immutable. */
public final class Ledger {
    public static final Ledger EMPTY = new Ledger(TreePMap.empty());

    private final TreePMap<Long, PMap<Account, Bucket>> hours;

    private Ledger(TreePMap<Long, PMap<Account, Bucket>> hours) {
        this.hours = hours;
    }

    public static long hourOf(long time) {
        return time - Math.floorMod(time, Micros.HOUR);
    }

    /** The buckets that these charges change, as they will be. */
    public List<Bucket> post(List<Charge> charges) {
        record Key(long hour, Account account) {}
        Map<Key, Usage> added = new LinkedHashMap<>();
        for (Charge charge : charges) {
            for (long hour = hourOf(charge.from()); hour < charge.to(); hour += Micros.HOUR) {
                Usage usage = charge.within(hour, hour + Micros.HOUR);
                if (!usage.equals(Usage.NONE)) {
                    added.merge(new Key(hour, charge.account()), usage, Usage::plus);
                }
            }
        }
        List<Bucket> changed = new ArrayList<>();
        added.forEach((key, usage) -> {
            Bucket old = bucketsOf(key.hour())
                    .getOrDefault(key.account(), new Bucket(key.hour(), key.account(), Usage.NONE, 0));
            changed.add(new Bucket(key.hour(), key.account(), old.usage().plus(usage), old.revision() + 1));
        });
        return changed;
    }

    public Ledger with(Bucket bucket) {
        return new Ledger(hours.plus(bucket.hour(), bucketsOf(bucket.hour()).plus(bucket.account(), bucket)));
    }

    /** The buckets of the hours that start in [from, to). */
    public Stream<Bucket> between(long from, long to) {
        return hours.subMap(from, true, to, false).values().stream().flatMap(buckets -> buckets.values().stream());
    }

    private PMap<Account, Bucket> bucketsOf(long hour) {
        return hours.getOrDefault(hour, HashTreePMap.empty());
    }
}
