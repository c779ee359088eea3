package io.muster.simulator.trace;

import com.fasterxml.jackson.databind.JsonNode;
import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.ArrayIndexes;
import io.muster.api.job.JobArray;
import io.muster.api.job.SpeculationShare;
import io.muster.simulator.workload.WorkloadJob;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Puts the arrays of a job history together with their elements. An element that ran but is not listed, because the
 * history was printed without elements or has forgotten it, gets an equal part of the time that its array has left over.
 */
final class RecordedArrays {
    /** An id may have been used again, so each has its arrays by submit time. */
    private final Map<String, NavigableMap<Long, Array>> arrays = new HashMap<>();

    private final List<Element> elements = new ArrayList<>();
    private long unlistedElements;

    static final class Element {
        private final ArrayElement place;
        private final WorkloadJob job;
        private final double busySeconds;
        private final boolean wasCancelled;
        private boolean isLinked;

        private Element(JsonNode row, WorkloadJob job) {
            this.place = new ArrayElement(
                    row.at("/element/array").asText(), row.at("/element/index").asInt());
            this.job = job;
            this.busySeconds = row.path("busySeconds").asDouble();
            this.wasCancelled = row.path("state").asText().equals("CANCELLED");
        }

        /** An element whose array is not listed is replayed as a job of its own. */
        void addUnlessLinked(Trace.Builder trace) {
            if (!isLinked) {
                trace.add(job);
            }
        }
    }

    final class Array {
        private final WorkloadJob template;
        private final JobArray shape;
        private final boolean hasEnded;
        private final @Nullable String speculate;
        private final Map<Integer, WorkloadJob> byIndex = new TreeMap<>(Comparator.reverseOrder());
        private boolean isRepeated;

        /** Of the elements that succeeded or failed, and are not in {@link #byIndex}. */
        private long unlisted;

        private double unlistedBusySeconds;

        private Array(JsonNode row, WorkloadJob template) {
            JsonNode field = row.at("/spec/array");
            InvalidInputException.check(field.isTextual() || field.isObject(), "spec.array", "is missing");
            this.template = template;
            this.shape = field.isTextual()
                    ? JobArray.parse(field.asText())
                    : new JobArray(
                            ArrayIndexes.upTo(field.path("parameters").size()),
                            List.of(),
                            field.hasNonNull("limit") ? field.path("limit").asInt() : null);
            InvalidInputException.check(
                    shape.size() <= JobArray.MAX_SIZE && (shape.limit() == null || shape.limit() >= 1),
                    "spec.array",
                    "must have at most 4,000,000 elements, and a limit of at least 1 or none");
            this.speculate = row.at("/spec/speculate").textValue();
            if (speculate != null) {
                SpeculationShare.parse(speculate);
            }
            this.hasEnded = row.hasNonNull("endedAt");
            this.unlisted = (long) row.at("/array/succeeded").asInt()
                    + row.at("/array/failed").asInt();
            this.unlistedBusySeconds = row.path("busySeconds").asDouble();
        }

        /** Adds the highest index first, as a history lists its newest job first. */
        void addTo(Trace.Builder trace) {
            if (isRepeated) {
                trace.skip(SkipReason.REPEATED);
                return;
            }
            if (hasEnded) {
                addUnlisted();
            }
            if (byIndex.isEmpty()) {
                trace.skip(hasEnded ? SkipReason.NEVER_STARTED : SkipReason.NOT_FINISHED);
            }
            byIndex.forEach((index, job) -> trace.add(job.withSpeculation(speculate)
                    .asElement(new WorkloadJob.Element(template.id(), index, shape.limit()), template.submitTime())));
        }

        private void addUnlisted() {
            long runTime = Math.round(Math.max(0, unlistedBusySeconds) * Micros.SECOND / unlisted / template.tasks());
            for (int position = 0; position < shape.size() && unlisted > 0; position++) {
                int index = shape.indexes().indexAt(position);
                if (!byIndex.containsKey(index)) {
                    String id = new ArrayElement(template.id(), index).id();
                    byIndex.put(
                            index,
                            new WorkloadJob(id, template.submitTime(), runTime, template.tasks(), template.spec()));
                    unlisted--;
                    unlistedElements++;
                }
            }
        }
    }

    Array addArray(JsonNode row, WorkloadJob template) {
        Array array = new Array(row, template);
        array.isRepeated = arrays.computeIfAbsent(template.id(), absent -> new TreeMap<>())
                        .putIfAbsent(template.submitTime(), array)
                != null;
        return array;
    }

    Element addElement(JsonNode row, WorkloadJob job) {
        Element element = new Element(row, job);
        elements.add(element);
        return element;
    }

    /** Gives each element to its array. Call this once all rows have been read. */
    void link(Trace.Builder trace) {
        for (Element element : elements) {
            Map.Entry<Long, Array> found =
                    arrays.getOrDefault(element.place.array(), new TreeMap<>()).floorEntry(element.job.submitTime());
            if (found == null || found.getValue().shape.indexes().positionOf(element.place.index()) < 0) {
                continue;
            }
            Array array = found.getValue();
            element.isLinked = true;
            if (array.byIndex.putIfAbsent(element.place.index(), element.job) == null) {
                array.unlisted -= element.wasCancelled ? 0 : 1;
                array.unlistedBusySeconds -= element.busySeconds;
            } else {
                trace.skip(SkipReason.REPEATED);
            }
        }
    }

    /** What the user should know of the result. It is empty if every element had its own run time. */
    String note() {
        return unlistedElements == 0
                ? ""
                : ", with a mean run time for " + Text.count(unlistedElements, "element")
                        + " of arrays; 'muster jobs --elements --json' has the times of those that are still kept";
    }
}
