package io.muster.policies.earlybinding;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps workers sorted by queue length, and then by number. A change of length costs only two bit flips. */
final class QueueLengths<T extends QueueLengths.Member> {
    /** A worker's position in the order. */
    static class Member {
        private final long number;
        private int slot;
        private int length;

        Member(long number) {
            this.number = number;
        }
    }

    /** The workers in order of number, with nulls where workers have left. */
    private final List<@Nullable T> slots = new ArrayList<>();

    private final List<BitSet> slotsByLength = new ArrayList<>();
    private final BitSet lengthsInUse = new BitSet();
    private int size;

    void add(T member, int length) {
        Member added = member;
        int slot = slots.size();
        slots.add(null);
        // Workers mostly become ready in order of number, so few have to move.
        for (int before = slot - 1; before >= 0; before--) {
            T other = slots.get(before);
            if (other != null) {
                if (((Member) other).number < added.number) {
                    break;
                }
                move(other, slot);
                slot = before;
            }
        }
        added.slot = slot;
        added.length = length;
        slots.set(slot, member);
        mark(added);
        size++;
    }

    void remove(Member member) {
        unmark(member);
        slots.set(member.slot, null);
        size--;
        if (slots.size() > 2 * size) {
            closeGaps();
        }
    }

    void setLength(Member member, int length) {
        if (member.length != length) {
            unmark(member);
            member.length = length;
            mark(member);
        }
    }

    List<T> shortest(int count, Predicate<T> suitable) {
        List<T> chosen = new ArrayList<>(count);
        for (int length = lengthsInUse.nextSetBit(0); length >= 0; length = lengthsInUse.nextSetBit(length + 1)) {
            BitSet same = slotsByLength.get(length);
            for (int slot = same.nextSetBit(0); slot >= 0; slot = same.nextSetBit(slot + 1)) {
                T member = requireNonNull(slots.get(slot));
                if (suitable.test(member)) {
                    chosen.add(member);
                }
                if (chosen.size() == count) {
                    return chosen;
                }
            }
        }
        return chosen;
    }

    private void closeGaps() {
        int next = 0;
        for (int slot = 0; slot < slots.size(); slot++) {
            T member = slots.get(slot);
            if (member != null) {
                move(member, next++);
            }
        }
        slots.subList(size, slots.size()).clear();
    }

    private void move(T member, int slot) {
        Member moved = member;
        unmark(moved);
        slots.set(moved.slot, null);
        moved.slot = slot;
        slots.set(slot, member);
        mark(moved);
    }

    private void mark(Member member) {
        while (slotsByLength.size() <= member.length) {
            slotsByLength.add(new BitSet());
        }
        BitSet same = slotsByLength.get(member.length);
        if (same.isEmpty()) {
            lengthsInUse.set(member.length);
        }
        same.set(member.slot);
    }

    private void unmark(Member member) {
        BitSet same = slotsByLength.get(member.length);
        same.clear(member.slot);
        if (same.isEmpty()) {
            lengthsInUse.clear(member.length);
        }
    }
}
