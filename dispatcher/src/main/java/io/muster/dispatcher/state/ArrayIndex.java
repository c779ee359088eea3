package io.muster.dispatcher.state;

import io.muster.api.job.ArrayElement;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.Elements;
import io.muster.policies.facts.Submission;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/**
 * What {@link Jobs} keeps for the sake of arrays.
 *
 * @param progress by the array's arrival number
 * @param elementLikeIds the ids such as {@code train_7} of the jobs that are no elements, which no array may claim
 * @param unfinishedElements the part of {@link Jobs#unfinished} that is elements
 */
record ArrayIndex(
        TreePMap<Long, ArrayProgress> progress, TreePSet<String> elementLikeIds, Jobs.Total unfinishedElements) {
    static final ArrayIndex NONE = new ArrayIndex(TreePMap.empty(), TreePSet.empty(), new Jobs.Total(0, 0));

    /** The index after a job has been added, changed or removed. */
    ArrayIndex after(@Nullable CommittedJob before, @Nullable CommittedJob after) {
        CommittedJob either = after == null ? before : after;
        if (either == null) {
            return this;
        }
        Submission job = either.record().submission();
        if (job.element() != null) {
            return new ArrayIndex(progress, elementLikeIds, count(count(unfinishedElements, before, -1), after, 1));
        }
        if (before != null && after != null) {
            return this;
        }
        boolean isElementLike = ArrayElement.parse(job.id()) != null;
        TreePSet<String> ids = elementLikeIds;
        if (isElementLike) {
            ids = after == null ? ids.minus(job.id()) : ids.plus(job.id());
        }
        TreePMap<Long, ArrayProgress> arrays = progress;
        if (job.isArray()) {
            arrays = after == null
                    ? arrays.minus(job.arrival())
                    : arrays.plus(
                            job.arrival(), ArrayProgress.of(Elements.of(job).size()));
        }
        return isElementLike || job.isArray() ? new ArrayIndex(arrays, ids, unfinishedElements) : this;
    }

    ArrayIndex with(long arrival, ArrayProgress changed) {
        return new ArrayIndex(progress.plus(arrival, changed), elementLikeIds, unfinishedElements);
    }

    ArrayIndex withId(String id) {
        return ArrayElement.parse(id) == null
                ? this
                : new ArrayIndex(progress, elementLikeIds.plus(id), unfinishedElements);
    }

    /** The ids that start with this one, an underscore and a digit. The colon is the character after 9. */
    Stream<String> idsLikeElementsOf(String array) {
        return elementLikeIds.subSet(array + "_0", array + "_:").stream();
    }

    private static Jobs.Total count(Jobs.Total total, @Nullable CommittedJob element, int sign) {
        return element == null || element.record().state().isFinal()
                ? total
                : total.plus(sign, sign * element.heapBytes());
    }
}
