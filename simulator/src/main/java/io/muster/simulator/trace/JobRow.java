package io.muster.simulator.trace;

import java.util.Map;
import java.util.stream.Stream;

/**
 * The cells of one row that describe a job. A cell that is missing, or holds a placeholder such as N/A, is empty.
 *
 * @param request the filled cells of the columns that say what the job asks for
 */
record JobRow(
        long line,
        String id,
        String submit,
        String runtime,
        String tasks,
        String start,
        String end,
        String state,
        String estimate,
        Map<ColumnRole, String> request,
        Kind kind) {
    /** Whether a row of sacct is a job or a job step, judged from cells other than the id. */
    enum Kind {
        JOB,
        STEP,
        UNKNOWN
    }

    Stream<String> numericCells() {
        Stream<String> cells = Stream.of(submit, runtime, tasks, start, end);
        return request.isEmpty()
                ? cells
                : Stream.concat(
                        cells,
                        request.entrySet().stream()
                                .filter(cell -> cell.getKey() != ColumnRole.UPLOAD)
                                .map(Map.Entry::getValue));
    }
}
