package io.muster.policies.facts;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.pcollections.IntTreePMap;
import org.pcollections.PMap;

/**
 * The state of every element of one array, by position. It is immutable. Only the pages in which something has
 * happened exist, so an array that waits takes the same few bytes whatever its size.
 */
public final class ArrayProgress {
    private final int size;
    private final PMap<Integer, ElementPage> pages;
    private final ArraySummary summary;

    /** How many elements of the pages are in each state, by its ordinal. */
    private final int[] counts;

    private ArrayProgress(int size, PMap<Integer, ElementPage> pages, ArraySummary summary, int[] counts) {
        this.size = size;
        this.pages = pages;
        this.summary = summary;
        this.counts = counts;
    }

    public static ArrayProgress of(int size) {
        return new ArrayProgress(size, IntTreePMap.empty(), ArraySummary.NONE, new int[ElementState.values().length]);
    }

    public static int pageOf(int position) {
        return position / ElementPage.SIZE;
    }

    public int size() {
        return size;
    }

    public ArraySummary summary() {
        return summary;
    }

    public Map<Integer, ElementPage> pages() {
        return pages;
    }

    public ElementState stateAt(int position) {
        ElementPage page = pages.get(pageOf(position));
        return page == null ? stateOfRest() : page.stateAt(position % ElementPage.SIZE);
    }

    @SuppressWarnings("EnumOrdinal") // The counts are never stored.
    public int count(ElementState state) {
        return counts[state.ordinal()]
                + (state == stateOfRest() ? size - IntStream.of(counts).sum() : 0);
    }

    public boolean hasUnsuccessfulElements() {
        return count(ElementState.FAILED) + count(ElementState.CANCELLED) > 0;
    }

    /** The positions from {@code from} on whose elements are in one of these states, in ascending order. */
    public IntStream positions(Set<ElementState> wanted, int from) {
        return IntStream.iterate(next(wanted, from), position -> position >= 0, position -> next(wanted, position + 1));
    }

    /** The first such position, or -1. */
    public int next(Set<ElementState> wanted, int from) {
        for (int number = pageOf(from); number * ElementPage.SIZE < size; number++) {
            ElementPage page = pageAt(number);
            if (wanted.stream().anyMatch(page::has)) {
                ElementState[] states = page.states();
                int start = number * ElementPage.SIZE;
                for (int offset = Math.max(0, from - start); offset < states.length; offset++) {
                    if (wanted.contains(states[offset])) {
                        return start + offset;
                    }
                }
            }
        }
        return -1;
    }

    public ArrayProgress with(int position, ElementState state) {
        return with(pageOf(position), pageAt(pageOf(position)).with(position % ElementPage.SIZE, state));
    }

    public ArrayProgress with(int number, ElementPage page) {
        int[] changed = counts.clone();
        ElementPage before = pages.get(number);
        if (before != null) {
            before.addCountsTo(changed, -1);
        }
        page.addCountsTo(changed, 1);
        return new ArrayProgress(size, pages.plus(number, page), summary, changed);
    }

    public ArrayProgress with(ArraySummary changed) {
        return new ArrayProgress(size, pages, changed, counts);
    }

    /** Changes the states in the pages that exist, and adds the number of each page that changes to {@code changed}. */
    public ArrayProgress withEach(UnaryOperator<ElementState> change, List<Integer> changed) {
        ArrayProgress next = this;
        for (Map.Entry<Integer, ElementPage> page : pages.entrySet()) {
            ElementPage after = page.getValue().withEach(change);
            if (!after.equals(page.getValue())) {
                next = next.with(page.getKey(), after);
                changed.add(page.getKey());
            }
        }
        return next;
    }

    /** The page with this number, whether or not it exists. */
    public ElementPage pageAt(int number) {
        ElementPage page = pages.get(number);
        return page != null
                ? page
                : ElementPage.filled(stateOfRest(), Math.min(ElementPage.SIZE, size - number * ElementPage.SIZE));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ArrayProgress progress
                && size == progress.size
                && pages.equals(progress.pages)
                && summary.equals(progress.summary);
    }

    @Override
    public int hashCode() {
        return pages.hashCode();
    }

    @Override
    public String toString() {
        return size + " elements: " + pages + " " + summary;
    }

    private ElementState stateOfRest() {
        return summary.isRestCancelled() ? ElementState.CANCELLED : ElementState.PENDING;
    }
}
