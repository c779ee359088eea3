package io.muster.slurm.query;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.query.AccountingFields.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lines of {@code sacct}, in columns or with a delimiter.
 *
 * @param delimiter null for columns
 */
record AccountingTable(List<Column> columns, @Nullable String delimiter, boolean endsWithDelimiter) {
    private static final String DEFAULT_FORMAT = "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";
    private static final String BRIEF_FORMAT = "JobID,State,ExitCode";
    private static final String LONG_FORMAT = "JobID,JobIDRaw,JobName,Partition,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,"
            + "AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,AveRSS,MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,"
            + "MinCPUNode,MinCPUTask,AveCPU,NTasks,AllocCPUS,Elapsed,State,ExitCode,AveCPUFreq,ReqCPUFreqMin,"
            + "ReqCPUFreqMax,ReqCPUFreqGov,ReqMem,ConsumedEnergy,MaxDiskRead,MaxDiskReadNode,MaxDiskReadTask,"
            + "AveDiskRead,MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,ReqTRES,AllocTRES,"
            + "TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,TRESUsageInMaxTask,TRESUsageInMin,TRESUsageInMinNode,"
            + "TRESUsageInMinTask,TRESUsageInTot,TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,"
            + "TRESUsageOutAve,TRESUsageOutTot";
    private static final Pattern ITEM = Pattern.compile("\\s*([A-Za-z]+)(?:%(-?[0-9]{1,4}))?");

    /** As on Slurm, the fields of {@code -o}, {@code -b} and {@code -l} add up. */
    static AccountingTable of(Arguments arguments, Optional<String> defaultFormat, List<Column> known) {
        List<String> formats = new ArrayList<>(CommonFlags.split(arguments.all("format")));
        if (arguments.has("brief")) {
            formats.add(BRIEF_FORMAT);
        }
        if (arguments.has("long")) {
            formats.add(LONG_FORMAT);
        }
        if (formats.isEmpty()) {
            formats.add(defaultFormat.orElse(DEFAULT_FORMAT));
        }
        Optional<String> parsable = arguments
                .lastOf("parsable", "parsable2")
                .map(flag -> flag.option().name());
        return new AccountingTable(
                CommonFlags.split(formats).stream()
                        .flatMap(item -> columnsOf(item, known))
                        .toList(),
                parsable.isEmpty() ? null : arguments.get("delimiter").orElse("|"),
                parsable.equals(Optional.of("parsable")));
    }

    List<String> header() {
        return delimiter == null
                ? List.of(
                        join(column -> pad(column, column.name())),
                        join(column -> "-".repeat(Math.abs(column.width()))))
                : List.of(join(Column::name));
    }

    String row(AccountingLine line) {
        return join(column ->
                cell(column, Notation.printable(column.value().apply(line).toString())));
    }

    private String cell(Column column, String text) {
        if (delimiter != null) {
            return column.kind() == AccountingFields.Kind.USERS_TEXT ? Notation.escape(text, delimiter) : text;
        }
        int width = Math.abs(column.width());
        if (text.codePointCount(0, text.length()) <= width || width == 0) {
            return pad(column, text);
        }
        return switch (column.kind()) {
            case TEXT, USERS_TEXT -> LineFormat.fit(text, width - 1, false) + "+";
            case DATE -> pad(column, text);
            case NUMBER -> text;
        };
    }

    private String join(Function<Column, String> textOf) {
        String separator = requireNonNullElse(delimiter, " ");
        return columns.stream()
                .map(textOf)
                .collect(joining(separator, "", delimiter == null || endsWithDelimiter ? separator : ""));
    }

    private static String pad(Column column, String text) {
        return LineFormat.fit(text, Math.abs(column.width()), column.width() > 0);
    }

    private static Stream<Column> columnsOf(String item, List<Column> known) {
        Matcher form = ITEM.matcher(item);
        String name = form.matches() ? form.group(1) : item;
        List<Column> named = name.equalsIgnoreCase("all")
                ? known
                : known.stream()
                        .filter(column -> column.name().regionMatches(true, 0, name, 0, name.length()))
                        .limit(1)
                        .toList();
        if (named.isEmpty()) {
            throw new SlurmFailure("Invalid field requested: \"" + name + "\"");
        }
        return named.stream()
                .map(column -> form.group(2) == null
                        ? column
                        : new Column(column.name(), Integer.parseInt(form.group(2)), column.kind(), column.value()));
    }
}
