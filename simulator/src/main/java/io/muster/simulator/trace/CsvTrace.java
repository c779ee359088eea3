package io.muster.simulator.trace;

import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.document.Scalars;
import io.muster.api.document.TextFiles;
import io.muster.simulator.Arrival;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a table with the columns {@code id,submit,runtime,tasks}, as a program or a spreadsheet writes it. */
public final class CsvTrace {
    private static final List<String> REQUIRED = List.of("submit", "runtime", "tasks");
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    private static final int LINES_TO_HEADER = 50;
    private static final BigDecimal LONGEST_SECONDS = new BigDecimal("1e11");
    private static final Pattern DECIMAL_COMMA = Pattern.compile("\\d+,\\d+");
    private static final Pattern THOUSANDS_OR_DECIMAL = Pattern.compile("[1-9]\\d{0,2},\\d{3}");

    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?totals?:?");

    private record Header(int line, char separator, List<String> names) {}

    private final Header header;
    private final List<CsvRecord> rows;
    private final boolean decimalCommas;

    private CsvTrace(Header header, List<CsvRecord> rows) {
        this.header = header;
        this.rows = rows;
        // One cell such as 0,5 settles what 1,500 means.
        this.decimalCommas = rows.stream()
                .flatMap(row -> Stream.of(cell(row, "submit"), cell(row, "runtime")))
                .anyMatch(cell -> DECIMAL_COMMA.matcher(cell).matches()
                        && !THOUSANDS_OR_DECIMAL.matcher(cell).matches());
    }

    public static Trace read(Path file) {
        try {
            return read(TextFiles.decode(TextFiles.read(file)));
        } catch (InvalidInputException e) {
            throw e.at(file.toString());
        }
    }

    public static Trace read(String text) {
        Header header = findHeader(text);
        try {
            List<CsvRecord> rows = parse(text.lines().skip(header.line()).collect(joining("\n")), header.separator())
                    .filter(row -> row.getFields().stream().anyMatch(cell -> !cell.isBlank()))
                    .toList();
            return new CsvTrace(header, rows).toTrace();
        } catch (CsvParseException e) {
            throw new InvalidInputException(Refusal.MALFORMED, "not valid CSV: " + Text.cause(e));
        }
    }

    private static Header findHeader(String text) {
        List<String> lines = text.lines().limit(LINES_TO_HEADER).toList();
        for (int i = 0; i < lines.size(); i++) {
            for (char separator : SEPARATORS) {
                List<String> names = names(lines.get(i), separator);
                if (names.containsAll(REQUIRED)) {
                    for (String name : REQUIRED) {
                        if (Collections.frequency(names, name) > 1) {
                            throw new InvalidInputException(
                                    "line " + (i + 1) + ": the column " + name + " is there twice");
                        }
                    }
                    return new Header(i + 1, separator, names);
                }
            }
        }
        throw new InvalidInputException(
                Refusal.MALFORMED, "no header row with the columns id, submit, runtime and tasks");
    }

    private static List<String> names(String line, char separator) {
        try {
            return parse(line, separator)
                    .flatMap(row -> row.getFields().stream())
                    .map(name -> tidy(name).toLowerCase(Locale.ROOT))
                    .toList();
        } catch (CsvParseException notWithThisSeparator) {
            return List.of();
        }
    }

    private static Stream<CsvRecord> parse(String text, char separator) {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .trimWhitespacesAroundQuotes(true)
                .ofCsvRecord(text)
                .stream();
    }

    private Trace toTrace() {
        List<Arrival> jobs = new ArrayList<>();
        for (CsvRecord row : rows) {
            try {
                jobs.add(arrival(row, jobs.size() + 1));
            } catch (InvalidInputException e) {
                throw e.at("line " + (header.line() + row.getStartingLineNumber()));
            }
        }
        if (jobs.isEmpty()) {
            throw new InvalidInputException("there is no job under the header row");
        }
        return new Trace(jobs, Map.of());
    }

    private Arrival arrival(CsvRecord row, int number) {
        if (row.getFields().stream().skip(header.names().size()).anyMatch(cell -> !cell.isBlank())) {
            throw new InvalidInputException("the row has " + row.getFieldCount() + " cells, but the header has "
                    + header.names().size());
        }
        int tasks = value(row, "tasks", cell -> Scalars.integer(withDecimalPoint(cell)));
        InvalidInputException.check(tasks >= 1, "tasks", "must be at least 1");
        String id = cell(row, "id");
        InvalidInputException.check(
                !TOTAL.matcher(id).matches(),
                "the row",
                Text.quote(id) + " looks like a total and not like a job; remove or rename it");
        return new Arrival(
                id.isEmpty() ? Integer.toString(number) : id,
                value(row, "submit", this::micros),
                value(row, "runtime", this::micros),
                tasks);
    }

    private <T> T value(CsvRecord row, String column, Function<String, T> parse) {
        String cell = cell(row, column);
        InvalidInputException.check(!cell.isEmpty(), column, "is empty");
        try {
            return parse.apply(cell);
        } catch (InvalidInputException e) {
            throw e.at(column);
        }
    }

    private long micros(String cell) {
        BigDecimal seconds = Scalars.decimal(withDecimalPoint(cell));
        if (seconds.signum() < 0 || seconds.compareTo(LONGEST_SECONDS) > 0) {
            throw new InvalidInputException(
                    Text.quote(cell) + " must be from 0 to " + LONGEST_SECONDS.toPlainString() + " seconds");
        }
        return seconds.movePointRight(6).setScale(0, RoundingMode.HALF_UP).longValueExact();
    }

    private String withDecimalPoint(String cell) {
        if (!decimalCommas && THOUSANDS_OR_DECIMAL.matcher(cell).matches()) {
            throw new InvalidInputException(
                    Text.quote(cell) + " is ambiguous; use a decimal point and no thousands separator");
        }
        if (decimalCommas && cell.contains(".")) {
            throw new InvalidInputException(Text.quote(cell) + " has a point, but other cells have decimal commas");
        }
        return decimalCommas ? cell.replace(',', '.') : cell;
    }

    private String cell(CsvRecord row, String column) {
        int index = header.names().indexOf(column);
        return index < 0 || index >= row.getFieldCount() ? "" : tidy(row.getField(index));
    }

    private static String tidy(String cell) {
        return cell.replace('\u00A0', ' ').strip();
    }
}
