package io.muster.simulator.trace;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.muster.api.report.Measures;
import io.muster.api.settings.PolicyName;
import io.muster.api.settings.PoolSettings;
import io.muster.simulator.Arrival;
import io.muster.simulator.Delays;
import io.muster.simulator.Simulation;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;

/** Writes when each simulated job started and ended: {@code policy,id,submit,start,end,tasks}. */
public final class JobsCsv implements Closeable {
    private static final String FORMULA_STARTS = "=+-@\t\r";

    private record Row(long start, long end) {}

    private final CsvWriter out;

    public JobsCsv(Writer writer) {
        out = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(writer);
        out.writeRecord("policy", "id", "submit", "start", "end", "tasks");
    }

    /** Simulates, and writes the jobs in the order they came, not the order they ended. */
    public Measures record(PoolSettings pool, Iterator<Arrival> arrivals, Delays delays) {
        Deque<Arrival> unwritten = new ArrayDeque<>();
        IdentityHashMap<Arrival, Row> ended = new IdentityHashMap<>();
        Iterator<Arrival> noted = new Iterator<>() {
            @Override
            public boolean hasNext() {
                return arrivals.hasNext();
            }

            @Override
            public Arrival next() {
                unwritten.add(arrivals.next());
                return unwritten.getLast();
            }
        };
        return Simulation.run(pool, noted, delays, (job, start, end) -> {
            ended.put(job, new Row(start, end));
            while (ended.containsKey(unwritten.peek())) {
                Arrival first = unwritten.remove();
                write(pool.policy(), first, requireNonNull(ended.remove(first)));
            }
        });
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    private void write(PolicyName policy, Arrival job, Row row) {
        // A spreadsheet would run an id that starts like a formula.
        String id = FORMULA_STARTS.indexOf(job.id().charAt(0)) < 0 ? job.id() : "'" + job.id();
        out.writeRecord(
                policy.toString(),
                id,
                seconds(job.submit()),
                seconds(row.start()),
                seconds(row.end()),
                Integer.toString(job.tasks()));
    }

    private static String seconds(long micros) {
        return BigDecimal.valueOf(micros, 6)
                .setScale(micros % 1000 == 0 ? 3 : 6, RoundingMode.UNNECESSARY)
                .toPlainString();
    }
}
