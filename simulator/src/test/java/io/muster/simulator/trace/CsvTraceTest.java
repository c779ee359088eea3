package io.muster.simulator.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.Micros;
import io.muster.api.settings.PoolSettings;
import io.muster.simulator.Arrival;
import io.muster.simulator.Delays;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTraceTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,submit,runtime,tasks\na,0,1.5,4\nb,20,30,2\n",
                "\"ID\", Submit ,RUNTIME,Tasks\r\n\"a\",0,1.5,4\r\nb, 20 ,30,2.0",
                "Jobs of May\n\nid;submit;runtime;tasks\na;0;1,5;4\n;;;\nb;20;30;2\n",
                "tasks\tnote\truntime\tsubmit\tid\n2\tlate\t30\t20\tb\n4\t\t1.5\t0\ta\n"
            })
    void readsTheSameJobsHoweverTheyWereSaved(String text) {
        assertThat(CsvTrace.read(text).jobs())
                .containsExactly(new Arrival("a", 0, 1_500_000, 4), new Arrival("b", 20_000_000, 30_000_000, 2));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "a,0,soon,4       | line 3: runtime: 'soon' is not a number",
                "a,0,-1,4         | line 3: runtime: '-1' must be from 0",
                "a,0,1            | line 3: tasks is empty",
                "a,0,1,0          | line 3: tasks must be at least 1",
                "Total,0,1,1      | line 3: the row 'Total' looks like a total",
                "a,0,1,5,4        | line 3: the row has 5 cells, but the header has 4",
                "a,0,\"1,500\",4  | line 3: runtime: '1,500' is ambiguous"
            })
    void namesTheLineAndTheCause(String row, String message) {
        assertThatThrownBy(() -> CsvTrace.read("id,submit,runtime,tasks\nok,0,1,1\n" + row))
                .hasMessageStartingWith(message);
    }

    @Test
    void countsTheJobsThatAreTooWide() {
        assertThat(CsvTrace.read("submit,runtime,tasks\n0,1,9\n0,1,8\n").fitting(8))
                .isEqualTo(
                        new Trace(List.of(new Arrival("2", 0, Micros.SECOND, 8)), Map.of("wider than maxWorkers", 1L)));
    }

    @Test
    void anIdIsWrittenAsTextAndNeverAsAFormula() throws IOException {
        StringWriter written = new StringWriter();
        try (JobsCsv jobs = new JobsCsv(written)) {
            jobs.record(
                    PoolSettings.of("default", Map.of()),
                    List.of(new Arrival("=SUM(1,2)", 0, 1, 1)).iterator(),
                    Delays.fixed(0, 0));
        }
        assertThat(written.toString()).endsWith("afcfs,\"'=SUM(1,2)\",0.000,0.000,0.000001,1\n");
    }
}
