package io.muster.dispatcher.report;

import de.siegmar.fastcsv.writer.CsvWriter;
import io.muster.api.Json;
import io.muster.api.Text;
import io.muster.api.report.Measures;
import io.muster.api.report.Report;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a report as CSV, with a row for each group. It has no total row, which a spreadsheet would count twice. */
public final class ReportCsv {
    private ReportCsv() {}

    public static String of(Report report, Grouping grouping) {
        List<String> measures = List.copyOf(figuresOf(report.measures()).keySet());
        return table(Stream.concat(
                Stream.of(row(
                        Stream.of("from", "to"),
                        grouping.dimensions().stream(),
                        Stream.of("currency"),
                        measures.stream())),
                groupsOf(report, grouping).stream()
                        .map(group -> row(
                                Stream.of(report.from().toString(), report.to().toString()),
                                group.key().values().stream().map(ReportCsv::text),
                                Stream.of(report.currency()),
                                figuresOf(group.measures()).values().stream().map(ReportCsv::cell)))));
    }

    /** A report without a grouping has one row. */
    static List<Report.Group> groupsOf(Report report, Grouping grouping) {
        return grouping.dimensions().isEmpty()
                ? List.of(new Report.Group(Map.of(), report.measures()))
                : report.groups();
    }

    static String table(Stream<List<String>> rows) {
        StringWriter text = new StringWriter();
        try (CsvWriter out = CsvWriter.builder().build(text)) {
            rows.forEach(out::writeRecord);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    static String text(@Nullable String value) {
        return value == null ? "" : Text.csvCell(value);
    }

    private static Map<String, Object> figuresOf(Measures measures) {
        Map<String, Object> figures = new LinkedHashMap<>();
        Json.toMap(measures).forEach((name, figure) -> figures.put(name.toString(), figure));
        // JSON omits these at 0, but every row needs every column.
        figures.keySet().removeIf(name -> name.startsWith("unusedReservation"));
        figures.put("unscheduledSeconds", measures.unscheduledSeconds());
        figures.put("unusedReservationSeconds", measures.unusedReservationSeconds());
        figures.put(
                "unusedReservationCost", Objects.requireNonNullElse(measures.unusedReservationCost(), BigDecimal.ZERO));
        // It is the last column in every row, and is empty where it cannot be computed.
        figures.remove("monotony");
        figures.put("monotony", measures.monotony() == null ? "" : measures.monotony());
        return figures;
    }

    private static String cell(Object figure) {
        return figure.equals("")
                ? ""
                : new BigDecimal(figure.toString()).stripTrailingZeros().toPlainString();
    }

    private static List<String> row(
            Stream<String> period, Stream<String> keys, Stream<String> currency, Stream<String> figures) {
        return Stream.of(period, keys, currency, figures).flatMap(part -> part).toList();
    }
}
