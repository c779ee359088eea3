package io.muster.policies.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class SortedEntriesTest {
    private static final int STEPS = 10_000;

    @Test
    void agreesWithATreeSetUnderRandomChanges() {
        SplittableRandom random = new SplittableRandom(1);
        NavigableSet<Long> live = new TreeSet<>();
        SortedEntries<Long> entries =
                new SortedEntries<>(Comparator.<Long>naturalOrder(), each -> !live.contains(each));
        for (int step = 0; step < STEPS; step++) {
            // Each value is new, because a stale entry must stay stale.
            long value = random.nextLong(1000) * STEPS + step;
            boolean grows = step / 500 % 2 == 0;
            if (live.isEmpty() || random.nextInt(10) < (grows ? 7 : 2)) {
                live.add(value);
                entries.add(value);
            } else {
                live.remove(List.copyOf(live).get(random.nextInt(live.size())));
            }
            if (random.nextInt(5) == 0) {
                List<Long> read = entries.read();
                assertThat(read.stream().filter(live::contains).toList()).isEqualTo(List.copyOf(live));
                if (!read.isEmpty()) {
                    assertThat(live).contains(read.get(0), read.get(read.size() - 1));
                }
            }
        }
    }
}
