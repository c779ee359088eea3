package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.ArrayElement;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobState;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.ledger.Charge;
import io.muster.policies.status.Change;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Checks each array's progress against what has really happened to its elements. */
final class ArrayInvariants {
    final Map<String, ArrayProgress> progress = new HashMap<>();

    private final Map<String, JobRecord> arrays = new HashMap<>();
    private final Map<String, JobRecord> elements = new HashMap<>();

    /** The state of any element of a known array; null for other ids. */
    ElementState stateOf(String id) {
        ArrayElement element = ArrayElement.parse(id);
        JobRecord array = element == null ? null : arrays.get(element.array());
        return array == null
                ? null
                : progress.get(array.id())
                        .stateAt(array.spec().array().indexes().positionOf(element.index()));
    }

    void follow(Change change) {
        if (change instanceof Change.OfArray ofArray) {
            progress.put(ofArray.array().id(), ofArray.progress());
        } else if (change instanceof Change.OfJob ofJob) {
            JobRecord job = ofJob.job();
            if (job.submission().isArray()) {
                arrays.put(job.id(), job);
                progress.putIfAbsent(
                        job.id(), ArrayProgress.of(job.spec().array().size()));
                theProgressIsTheTruth(job);
            } else if (job.submission().element() != null) {
                follow(ofJob.step(), job, arrays.get(job.submission().element().array()));
            }
        }
    }

    private void follow(Change.JobStep step, JobRecord element, JobRecord array) {
        JobRecord before = elements.put(element.id(), element);
        assertThat(step == Change.JobStep.QUEUED)
                .as("each element is created once")
                .isEqualTo(before == null);
        assertThat(array.outcome()).as("an array ends after its elements").isNull();
        Integer limit = array.spec().array().limit();
        if (step == Change.JobStep.STARTED && limit != null) {
            assertThat(elementsOf(array))
                    .filteredOn(other -> other != null && other.state() == JobState.RUNNING)
                    .hasSizeLessThanOrEqualTo(limit);
        }
        // A commit may end after any change of a job.
        theProgressIsTheTruth(array);
    }

    private void theProgressIsTheTruth(JobRecord array) {
        ArrayProgress stored = progress.get(array.id());
        List<JobRecord> truth = elementsOf(array);
        long busy = 0;
        for (int position = 0; position < truth.size(); position++) {
            JobRecord element = truth.get(position);
            ElementState state = stored.stateAt(position);
            if (element == null) {
                assertThat(state)
                        .isEqualTo(stored.summary().isRestCancelled() ? ElementState.CANCELLED : ElementState.PENDING);
            } else {
                assertThat(state).isEqualTo(ElementState.of(element.state()));
                busy += element.state().isFinal() ? busyTimeOf(element) : 0;
            }
        }
        assertThat(stored.summary().busyByPrice().values().stream()
                        .mapToLong(each -> each)
                        .sum())
                .isEqualTo(busy);
        if (array.state().isFinal()) {
            assertThat(stored.count(ElementState.PENDING) + stored.count(ElementState.ACTIVE))
                    .isZero();
        }
        if (array.state() == JobState.SUCCEEDED) {
            assertThat(truth).allMatch(element -> element != null && element.state() == JobState.SUCCEEDED);
        }
    }

    private static long busyTimeOf(JobRecord element) {
        return element.attempts().stream()
                .flatMap(attempt -> Charge.of(element.submission(), attempt, List.of()).stream())
                .mapToLong(charge -> (charge.to() - charge.from()) * charge.workers())
                .sum();
    }

    private List<JobRecord> elementsOf(JobRecord array) {
        JobArray indexes = array.spec().array();
        return IntStream.range(0, indexes.size())
                .mapToObj(position ->
                        elements.get(array.id() + "_" + indexes.indexes().indexAt(position)))
                .toList();
    }
}
