package io.muster.simulator.trace;

import java.util.stream.Stream;

/** The cells of one row that play a role. A cell that is absent or says so is empty. */
record Entry(
        long line,
        String id,
        String submit,
        String runtime,
        String tasks,
        String start,
        String end,
        String state,
        String estimate) {
    Stream<String> figures() {
        return Stream.of(submit, runtime, tasks, start, end);
    }
}
