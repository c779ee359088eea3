package io.muster.policies.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopPercentTest {
    @ParameterizedTest
    @CsvSource({"1, 9", "99, 1000000", "100, 1000000", "101, 1000000", "50000, 1000000", "50000, 3"})
    void agreesWithSortingEverything(int count, long bound) {
        long[] values = new SplittableRandom(count).longs(count, 0, bound).toArray();
        TopPercent top = new TopPercent(count);
        LongStream.of(values).forEach(top::add);

        Arrays.sort(values);
        assertThat(top.percentile99()).isEqualTo(values[(int) Math.ceil(count * 99 / 100.0) - 1]);
    }
}
