package io.muster.simulator.trace;

import io.muster.api.InvalidInputException;
import io.muster.api.Quantities;
import io.muster.api.Text;
import io.muster.api.document.Scalars;
import io.muster.api.job.Resources;
import io.muster.api.job.ResourcesReader;
import io.muster.simulator.workload.WorkloadJob;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads what one row's job asks for. A table gives the resources of each task, and {@link SacctRequest} reads those of
 * sacct.
 *
 * @param cells the row's filled cells, by role
 */
record RequestReader(TableHeader header, NumberParser numbers, Map<ColumnRole, String> cells) {
    private static final Pattern MEMORY_COLUMN = Pattern.compile(".*?" + ColumnRole.SharedPatterns.MEMORY);
    private static final Pattern UPLOAD_COLUMN = Pattern.compile(ColumnRole.SharedPatterns.UPLOAD_SIZE);
    private static final Pattern NOT_A_LETTER = Pattern.compile("(?i)\\bin\\b|_in_|[^a-z]");

    WorkloadJob addTo(WorkloadJob job, Consumer<Assumption> assume) {
        return withUpload(job)
                .withRequest(
                        header.isSacct() && header.readsResources()
                                ? new SacctRequest(cells).forEachOf(job.tasks(), assume)
                                : resources(),
                        read(ColumnRole.MINTASKS, cell -> minTasks(cell, job.tasks()))
                                .filter(fewest -> fewest > 0 && fewest < job.tasks())
                                .orElse(null));
    }

    /** An upload that has a size but no name is shared with no other job. */
    private WorkloadJob withUpload(WorkloadJob job) {
        String name = cells.get(ColumnRole.UPLOAD);
        if (name != null && !cells.containsKey(ColumnRole.UPLOADSIZE)) {
            throw new InvalidInputException(
                    "the upload " + Text.quote(name) + " has no size; give it in a column upload_size, like 512MiB");
        }
        long bytes = read(ColumnRole.UPLOADSIZE, this::uploadSize).orElse(0L);
        return bytes == 0 ? job : job.withUpload(name == null ? job.id() + " " + job.submitTime() : name, bytes);
    }

    private long uploadSize(String cell) {
        String size = cell;
        if (NumberParser.isNumber(cell)) {
            String unit = unitOf(ColumnRole.UPLOADSIZE, UPLOAD_COLUMN);
            if (unit == null && numbers.parse(cell).signum() != 0) {
                throw new InvalidInputException(Text.quote(cell)
                        + " has no unit; write it like 512MiB, or name the column like upload_mib or upload_bytes");
            }
            size = plain(cell) + (unit == null || unit.equals("bytes") ? "" : unit);
        }
        return Quantities.parseSize(size);
    }

    /** The unit in the name of the role's column, which is the pattern's group. */
    private @Nullable String unitOf(ColumnRole role, Pattern withUnit) {
        Matcher name = withUnit.matcher(
                NOT_A_LETTER.matcher(header.column(role).name()).replaceAll("").toLowerCase(Locale.ROOT));
        return name.matches() ? name.group(1) : null;
    }

    private Resources resources() {
        Resources gpus = read(ColumnRole.GPUS, cell -> ResourcesReader.parseGpus(plain(cell)))
                .orElse(Resources.NONE);
        // A table may name the machine's GPUs on the row of a job that used none.
        String type = gpus.gpus() == 0
                ? null
                : read(ColumnRole.GPUTYPE, ResourcesReader::parseGpuType).orElse(gpus.gpuType());
        return new Resources(
                read(ColumnRole.CPUS, cell -> Quantities.parseCpus(plain(cell))).orElse(0L),
                read(ColumnRole.MEMORY, this::memory).orElse(0L),
                gpus.gpus(),
                type);
    }

    private <T> Optional<T> read(ColumnRole role, Function<String, T> parse) {
        try {
            // Logs write -1 for a value that they lack.
            return Optional.ofNullable(cells.get(role))
                    .filter(cell -> !cell.equals("-1"))
                    .map(parse);
        } catch (InvalidInputException e) {
            throw e.at(Text.printable(header.column(role).name()));
        }
    }

    private int minTasks(String cell, int tasks) {
        int fewest = Scalars.integer(numbers.parse(cell).toPlainString());
        if (fewest < 0 || fewest > tasks) {
            throw new InvalidInputException(
                    Text.quote(cell) + " is not from 1 to the job's " + Text.count(tasks, "task"));
        }
        return fewest;
    }

    private long memory(String cell) {
        if (!NumberParser.isNumber(cell)) {
            return Quantities.parseMemory(cell);
        }
        String unit = unitOf(ColumnRole.MEMORY, MEMORY_COLUMN);
        if (unit == null && numbers.parse(cell).signum() != 0) {
            throw new InvalidInputException(Text.quote(cell)
                    + " has no unit; write it like 16Gi, or name the column like memory_gb or memory_mib");
        }
        return Quantities.parseMemory(plain(cell) + (unit == null || unit.equals("bytes") ? "" : unit));
    }

    /** Writes a number without the table's own marks for decimals and thousands. Other text stays as it is. */
    private String plain(String cell) {
        return NumberParser.isNumber(cell)
                ? numbers.parse(cell).stripTrailingZeros().toPlainString()
                : cell;
    }
}
