package io.muster.cli.jobs;

import static java.util.stream.Collectors.joining;

import io.muster.api.Text;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.ArrayView;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobView;
import io.muster.cli.console.Table;
import org.jspecify.annotations.Nullable;

/** Renders what arrays and their elements have that other jobs do not. */
final class ArrayText {
    private static final int MAX_LENGTH = 200;

    private ArrayText() {}

    static void addRows(JobView job, Table details) {
        ArrayElement element = job.element();
        if (element != null) {
            details.add("Element", "index " + element.index() + " of array " + element.array());
        }
        ArrayView tally = job.array();
        JobArray array = job.spec().array();
        if (tally == null || array == null) {
            return;
        }
        details.add(
                "Array", describe(array) + (array.limit() == null ? "" : ", at most " + array.limit() + " at once"));
        details.add("Elements", tally.describe());
        if (tally.failedIndexes() != null) {
            details.add("Failed", Text.shorten(tally.failedIndexes(), MAX_LENGTH));
        }
    }

    /** Such as LR=0.1 NET=small, or null if the element's array has no parameter sets. */
    static @Nullable String parametersOf(JobView job, JobView array) {
        JobArray elements = array.spec().array();
        ArrayElement element = job.element();
        return elements == null
                        || element == null
                        || element.index() >= elements.parameters().size()
                ? null
                : Text.shorten(
                        elements.parameters().get(element.index()).entrySet().stream()
                                .map(Object::toString)
                                .collect(joining(" ")),
                        MAX_LENGTH);
    }

    /** Whether the job is an element that has ended, and of which only the state is known. */
    static boolean hasNoRecord(JobView job) {
        return job.state().isFinal() && job.endedAt() == null;
    }

    /** Such as 120/200 for those that have succeeded, or 120/200 (2 failed). */
    static @Nullable String cell(JobView job) {
        ArrayView tally = job.array();
        return tally == null
                ? null
                : tally.succeeded() + "/" + tally.size()
                        + (tally.failed() == 0 ? "" : " (" + tally.failed() + " failed)");
    }

    private static String describe(JobArray array) {
        if (array.parameters().isEmpty()) {
            return Text.shorten(array.indexes().toString(), MAX_LENGTH);
        }
        String names = array.parameters().stream()
                .flatMap(set -> set.keySet().stream())
                .distinct()
                .collect(joining(", "));
        return Text.count(array.size(), "set") + " of " + Text.shorten(names, MAX_LENGTH);
    }
}
