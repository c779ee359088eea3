package io.muster.dispatcher.admission;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.state.Jobs;
import io.muster.policies.facts.Elements;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Keeps the ids of elements, such as {@code sweep_7}, from being those of other jobs too. An instance serves one decision. */
public final class ElementIds {
    /** The ids of the jobs that were accepted in this decision, and so are not in the state yet. */
    private final NavigableSet<String> acceptedIds = new TreeSet<>();

    /** Finds the element with this id among arrays that are not in the state yet. */
    public static Optional<JobSpec> find(String id, Map<String, JobSpec> jobs) {
        ArrayElement element = ArrayElement.parse(id);
        JobSpec array = element == null ? null : jobs.get(element.array());
        int position = element == null || array == null ? -1 : positionIn(array, element);
        return position < 0 ? Optional.empty() : Optional.of(Elements.spec(requireNonNull(array), position));
    }

    /** Refuses a job that has the id of an element. {@code jobWithId} finds the jobs that were accepted or come with it. */
    public static void checkJob(String id, Function<String, Optional<JobSpec>> jobWithId) {
        ArrayElement element = ArrayElement.parse(id);
        if (element != null
                && jobWithId
                        .apply(element.array())
                        .filter(array -> positionIn(array, element) >= 0)
                        .isPresent()) {
            throw new InvalidInputException(
                    Refusal.ID_CONFLICT,
                    "the id '" + id + "' belongs to an element of array " + element.array()
                            + ", so this job was not run");
        }
    }

    /** Refuses a new array if one of its elements would have the id of an earlier job. */
    public void checkArray(JobSpec array, Jobs stored) {
        if (array.array() == null) {
            return;
        }
        String id = requireNonNull(array.id());
        Stream.concat(stored.idsLikeElementsOf(id), acceptedIds.subSet(id + "_0", id + "_:").stream())
                .filter(other -> find(other, Map.of(id, array)).isPresent())
                .findFirst()
                .ifPresent(other -> {
                    throw new InvalidInputException(
                            Refusal.ID_CONFLICT,
                            "an element of array " + id + " would have the id '" + other
                                    + "', which belongs to another job, so the array was not run");
                });
    }

    public void addAccepted(String id) {
        if (ArrayElement.parse(id) != null) {
            acceptedIds.add(id);
        }
    }

    private static int positionIn(JobSpec job, ArrayElement element) {
        JobArray array = job.array();
        return array == null ? -1 : array.indexes().positionOf(element.index());
    }
}
