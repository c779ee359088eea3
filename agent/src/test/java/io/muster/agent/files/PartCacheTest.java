package io.muster.agent.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.files.Digests;
import io.muster.api.files.Manifest;
import io.muster.archive.PartSource;
import io.muster.protocol.CacheReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartCacheTest {
    private static final int PART_BYTES = 100_000;

    @Test
    void theLeastRecentlyUsedPartGoesButATaskEvictsNoneOfItsOwn(@TempDir Path folder) throws IOException {
        PartCache cache = new PartCache(folder.resolve("cache"), 2 * PART_BYTES);

        assertThat(fetchedBy(cache, 1, 2, 3)).containsExactly(1, 2, 3);
        assertThat(fetchedBy(cache, 1, 2, 3)).containsExactly(3);
        assertThat(fetchedBy(cache, 1, 4)).containsExactly(4);
        assertThat(fetchedBy(cache, 1, 2)).containsExactly(2);
        assertThat(folder.resolve("cache/q").toFile().list()).hasSize(2);
    }

    @Test
    void theReportHasExactlyThePartsThatAreKept(@TempDir Path folder) throws IOException {
        PartCache cache = new PartCache(folder.resolve("cache"), 2 * PART_BYTES);
        fetchedBy(cache, 1, 2, 3);
        CacheReport first = cache.report();
        fetchedBy(cache, 2, 4);

        assertThat(CacheReport.fingerprintsOf(first)).containsExactly(fingerprint(1), fingerprint(2));
        assertThat(CacheReport.fingerprintsOf(cache.report())).containsExactly(fingerprint(2), fingerprint(4));
        assertThat(cache.report().version()).isGreaterThan(first.version());
        assertThat(cache.report().bytesPerSecond())
                .as("small parts are not timed")
                .isZero();
    }

    @Test
    void aCacheThatIsTurnedOffReportsNoParts(@TempDir Path folder) throws IOException {
        PartCache cache = new PartCache(folder.resolve("cache"), 0);
        fetchedBy(cache, 1);

        assertThat(cache.report().parts()).isEmpty();
    }

    @Test
    void aStallDoesNotLowerTheRate() {
        FetchRate rate = new FetchRate();
        LongStream.of(20, 60_000, 20).forEach(millis -> rate.add(2_000_000, millis * 1_000_000));

        assertThat(rate.bytesPerSecond()).isEqualTo(100_000_000);
    }

    private static int fingerprint(int number) {
        byte[] content = new byte[PART_BYTES];
        content[0] = (byte) number;
        return CacheReport.fingerprint("q", Digests.of(content));
    }

    /** Runs a task that needs these parts, and returns those that were not in the cache. */
    private static List<Integer> fetchedBy(PartCache cache, int... numbers) throws IOException {
        List<Integer> fetched = new ArrayList<>();
        byte[] content = new byte[PART_BYTES];
        PartSource source = cache.over(
                part -> {
                    fetched.add((int) content[0]);
                    return content.clone();
                },
                "q");
        for (int number : numbers) {
            content[0] = (byte) number;
            assertThat(source.get(new Manifest.Part(Digests.of(content), PART_BYTES)))
                    .isEqualTo(content);
        }
        return fetched;
    }
}
