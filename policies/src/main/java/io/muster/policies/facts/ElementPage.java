package io.muster.policies.facts;

import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * The states of up to {@link #SIZE} consecutive elements. A page is stored as one record, so a change of one element
 * writes at most a kilobyte however large its array is.
 *
 * @param runs each run of equal states as its letter and, if above 1, its length: {@code s700fs9a4p310}
 */
public record ElementPage(String runs) {
    public static final int SIZE = 1024;

    static ElementPage filled(ElementState state, int length) {
        return new ElementPage(state.letter() + Integer.toString(length));
    }

    /** Throws a {@link RuntimeException} if the runs make no sense. */
    public ElementState[] states() {
        ElementState[] states = new ElementState[SIZE];
        int filled = 0;
        int at = 0;
        while (at < runs.length()) {
            ElementState state = ElementState.ofLetter(runs.charAt(at));
            int next = nextRun(at);
            int length = lengthOf(at, next);
            Arrays.fill(states, filled, filled + length, state);
            filled += length;
            at = next;
        }
        return filled == SIZE ? states : Arrays.copyOf(states, filled);
    }

    ElementState stateAt(int offset) {
        int at = 0;
        for (int passed = lengthOf(at, nextRun(at)); passed <= offset; passed += lengthOf(at, nextRun(at))) {
            at = nextRun(at);
        }
        return ElementState.ofLetter(runs.charAt(at));
    }

    /** Adds the number of elements in each state, times {@code sign}, to the count at the state's ordinal. */
    @SuppressWarnings("EnumOrdinal") // The counts are never stored.
    void addCountsTo(int[] counts, int sign) {
        for (int at = 0; at < runs.length(); at = nextRun(at)) {
            counts[ElementState.ofLetter(runs.charAt(at)).ordinal()] += sign * lengthOf(at, nextRun(at));
        }
    }

    boolean has(ElementState state) {
        return runs.indexOf(state.letter()) >= 0;
    }

    ElementPage with(int offset, ElementState state) {
        ElementState[] states = states();
        states[offset] = state;
        return of(states);
    }

    ElementPage withEach(UnaryOperator<ElementState> change) {
        return of(Arrays.stream(states()).map(change).toArray(ElementState[]::new));
    }

    private static ElementPage of(ElementState[] states) {
        StringBuilder runs = new StringBuilder();
        int start = 0;
        for (int next = 1; next <= states.length; next++) {
            if (next == states.length || states[next] != states[start]) {
                runs.append(states[start].letter()).append(next - start == 1 ? "" : next - start);
                start = next;
            }
        }
        return new ElementPage(runs.toString());
    }

    private int nextRun(int at) {
        int next = at + 1;
        while (next < runs.length() && runs.charAt(next) <= '9') {
            next++;
        }
        return next;
    }

    private int lengthOf(int at, int next) {
        return next == at + 1 ? 1 : Integer.parseUnsignedInt(runs, at + 1, next, 10);
    }
}
