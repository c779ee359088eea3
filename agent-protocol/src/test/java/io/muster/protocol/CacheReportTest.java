package io.muster.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CacheReportTest {
    private static final AgentStatus IDLE = new AgentStatus("agent", "host", 1, 0, null, false, null, true);

    @Test
    void aLargeCacheReportsThePartsThatWereUsedLast() {
        CacheReport report =
                CacheReport.of(1, IntStream.range(0, 10_000).boxed().toList(), 0);

        assertThat(CacheReport.fingerprintsOf(IDLE.with(List.of(), report).cache()))
                .hasSize(CacheReport.MAX_PARTS)
                .endsWith(9999);
    }

    @Test
    void aReportThatNoAgentWouldSendIsDroppedFromTheStatus() {
        assertThat(List.of(
                        new CacheReport(1, null, 0),
                        new CacheReport(1, "not Base64", 0),
                        new CacheReport(1, "AAAA".repeat(20_000), 0),
                        new CacheReport(1, "", -1)))
                .allMatch(report -> IDLE.with(List.of(), report).cache() == null);
    }
}
