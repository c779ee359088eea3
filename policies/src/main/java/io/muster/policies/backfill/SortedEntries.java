package io.muster.policies.backfill;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * A sorted list with lazy deletion, for entries that mostly come in batches, belong at the end, and leave from either end.
 * That takes constant time for each entry, where a tree would search and rebalance. An entry leaves by becoming stale.
 */
final class SortedEntries<T> {
    private static final int MIN_LIMIT = 64;

    private final Comparator<T> order;
    private final Predicate<T> isStale;
    private final List<T> sorted = new ArrayList<>();

    /** The entries that were added since the latest read. */
    private final List<T> added = new ArrayList<>();

    /** The entries of {@link #sorted} before this position are stale. */
    private int first;

    /** The size at which the stale entries are next dropped, which bounds the memory that they take. */
    private int limit = MIN_LIMIT;

    SortedEntries(Comparator<T> order, Predicate<T> isStale) {
        this.order = order;
        this.isStale = isStale;
    }

    void add(T entry) {
        if (sorted.size() + added.size() >= limit) {
            sorted.removeIf(isStale);
            added.removeIf(isStale);
            first = 0;
            limit = Math.max(MIN_LIMIT, 2 * (sorted.size() + added.size()));
        }
        added.add(entry);
    }

    /** A view in order, which is valid until the next call. It may have stale entries, but not at its ends. */
    List<T> read() {
        while (sorted.size() > first && isStale.test(sorted.get(sorted.size() - 1))) {
            sorted.remove(sorted.size() - 1);
        }
        while (first < sorted.size() && isStale.test(sorted.get(first))) {
            first++;
        }
        if (!added.isEmpty()) {
            added.removeIf(isStale);
            added.sort(order);
            added.forEach(this::insert);
            added.clear();
        }
        return sorted.subList(first, sorted.size());
    }

    private void insert(T entry) {
        if (sorted.size() == first || order.compare(sorted.get(sorted.size() - 1), entry) <= 0) {
            sorted.add(entry);
        } else {
            int found = Collections.binarySearch(sorted.subList(first, sorted.size()), entry, order);
            sorted.add(first + (found < 0 ? -found - 1 : found), entry);
        }
    }
}
