package io.muster.api.job;

import static java.util.stream.Collectors.joining;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The indexes of an array's elements in ascending order, such as {@code 1,4,10-100:10}. They are kept as ranges, so a
 * million take no more room than ten. An element's <i>position</i> is its place in that order, from 0.
 */
public final class ArrayIndexes {
    public static final int MAX_INDEX = 999_999_999;

    private static final Pattern RANGE = Pattern.compile("(\\d+)(?:\\s*-\\s*(\\d+)(?:\\s*:\\s*(\\d+))?)?");

    private record Range(int first, int last, int step) {
        int size() {
            return (last - first) / step + 1;
        }

        @Override
        public String toString() {
            return first + (first == last ? "" : "-" + last + (step == 1 ? "" : ":" + step));
        }
    }

    private final List<Range> ranges;
    private final int[] firstIndexes;
    private final int[] firstPositions;
    private final int size;

    private ArrayIndexes(List<Range> ascending) {
        ranges = List.copyOf(ascending);
        firstIndexes = new int[ranges.size()];
        firstPositions = new int[ranges.size()];
        int position = 0;
        for (int i = 0; i < ranges.size(); i++) {
            firstIndexes[i] = ranges.get(i).first();
            firstPositions[i] = position;
            position += ranges.get(i).size();
        }
        size = position;
    }

    /** The indexes from 0 to {@code count - 1}. */
    public static ArrayIndexes upTo(int count) {
        return new ArrayIndexes(count == 0 ? List.of() : List.of(new Range(0, count - 1, 1)));
    }

    /** Takes indexes that are distinct and in ascending order. */
    public static ArrayIndexes of(IntStream ascending) {
        List<Range> joined = new ArrayList<>();
        ascending.forEachOrdered(index -> append(joined, new Range(index, index, 1)));
        return new ArrayIndexes(joined);
    }

    /** Reads numbers and ranges with commas between them, in any order. A range includes its end, and may have a step. */
    public static ArrayIndexes parse(String text) {
        List<Range> given = new ArrayList<>();
        for (String part : text.split(",", -1)) {
            given.add(parseRange(part.strip()));
        }
        given.sort(Comparator.comparingInt(Range::first));
        List<Range> joined = new ArrayList<>();
        for (int i = 0; i < given.size(); i++) {
            if (i > 0 && given.get(i).first() <= given.get(i - 1).last()) {
                throw new InvalidInputException(given.get(i - 1) + " and " + given.get(i)
                        + " overlap; each number or range must lie outside the others");
            }
            append(joined, given.get(i));
        }
        return new ArrayIndexes(joined);
    }

    public int size() {
        return size;
    }

    public int indexAt(int position) {
        int range = lastAtOrBelow(firstPositions, position);
        return firstIndexes[range]
                + (position - firstPositions[range]) * ranges.get(range).step();
    }

    /** Returns -1 if the index is not one of these. */
    public int positionOf(int index) {
        int found = lastAtOrBelow(firstIndexes, index);
        if (found < 0) {
            return -1;
        }
        Range range = ranges.get(found);
        int offset = index - range.first();
        return index > range.last() || offset % range.step() != 0 ? -1 : firstPositions[found] + offset / range.step();
    }

    /** The number of ranges and single numbers that it takes to write these indexes. */
    public int rangeCount() {
        return ranges.size();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ArrayIndexes indexes && ranges.equals(indexes.ranges);
    }

    @Override
    public int hashCode() {
        return ranges.hashCode();
    }

    @Override
    public String toString() {
        return ranges.stream().map(Range::toString).collect(joining(","));
    }

    private static Range parseRange(String part) {
        Matcher range = RANGE.matcher(part);
        if (!range.matches()) {
            throw new InvalidInputException(
                    Text.quote(part)
                            + " is neither a number nor a range; write indexes like 0-199, 0-90:10 or 1,4,7, and a limit like %4");
        }
        int first = parseNumber(range.group(1));
        int end = range.group(2) == null ? first : parseNumber(range.group(2));
        int step = range.group(3) == null ? 1 : parseNumber(range.group(3));
        if (end < first || step == 0) {
            throw new InvalidInputException(
                    Text.quote(part) + (step == 0 ? " has a step of 0" : " ends before it starts"));
        }
        int last = end - (end - first) % step;
        return new Range(first, last, first == last ? 1 : step);
    }

    private static int parseNumber(String digits) {
        String plain = digits.replaceFirst("^0+(?=\\d)", "");
        if (plain.length() > Integer.toString(MAX_INDEX).length()) {
            throw new InvalidInputException(Text.quote(digits) + " is past the limit of 999,999,999");
        }
        return Integer.parseInt(plain);
    }

    /** Joins ranges that touch, so that {@code 0,1,2} equals {@code 0-2}. */
    private static void append(List<Range> ranges, Range next) {
        Range before = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
        if (before != null && before.step() == 1 && next.step() == 1 && before.last() + 1 == next.first()) {
            ranges.set(ranges.size() - 1, new Range(before.first(), next.last(), 1));
        } else {
            ranges.add(next);
        }
    }

    private static int lastAtOrBelow(int[] ascending, int value) {
        int found = Arrays.binarySearch(ascending, value);
        return found >= 0 ? found : -found - 2;
    }
}
