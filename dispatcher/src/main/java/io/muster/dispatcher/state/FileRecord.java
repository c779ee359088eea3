package io.muster.dispatcher.state;

import io.muster.api.files.Manifest;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Submission;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** One thing that the service knows of its stored files. The bytes themselves are in a blob store. */
public sealed interface FileRecord {
    /** A record replaces the one with the same key. */
    Key key();

    /** Identifies a record. */
    sealed interface Key {}

    /** Identifies a {@link Part}. An id is never used again, so a late deletion cannot hit a newer copy. */
    record PartId(long value) implements Key {}

    /** A digest within its queue. It identifies a {@link Folder}. */
    record Name(String queue, String digest) implements Key {}

    /**
     * Identifies what one task has {@link Saved}.
     *
     * @param owner the arrival of the job; for an element, that of its array
     * @param index the element's index, or {@link #NO_INDEX}
     * @param startedAt when the attempt started. Its number would not do, as a forgotten element counts from 1 again
     * @param copy the number of the copy that saved it. Readers see only the slots with 0, to which a winner's are moved
     */
    record Slot(long owner, Kind kind, int index, long startedAt, int rank, int copy) implements Key, Comparable<Slot> {
        public static final int NO_INDEX = -1;

        private static final Comparator<Slot> ORDER = Comparator.comparingLong(Slot::owner)
                .thenComparingInt(Slot::copy)
                .thenComparing(Slot::kind)
                .thenComparingInt(Slot::index)
                .thenComparingLong(Slot::startedAt)
                .thenComparingInt(Slot::rank);

        public Slot(long owner, Kind kind, int index, long startedAt, int rank) {
            this(owner, kind, index, startedAt, rank, 0);
        }

        /** Where a task of this attempt saves. */
        public static Slot of(Submission job, AttemptRecord attempt, Kind kind, int rank) {
            Submission.Element element = job.element();
            return new Slot(
                    element == null ? job.arrival() : element.arrayArrival(),
                    kind,
                    element == null ? NO_INDEX : element.index(),
                    attempt.startedAt(),
                    rank,
                    attempt.copyNumber());
        }

        @Override
        public int compareTo(Slot other) {
            return ORDER.compare(this, other);
        }
    }

    /** What a task saves. */
    enum Kind {
        OUTPUTS,
        CHECKPOINT
    }

    /** A part is recorded before its bytes are written and until they are deleted, so a crash leaves none unknown. */
    enum Phase {
        WRITING,
        STORED,
        DELETING
    }

    /**
     * One copy of a piece of an archive.
     *
     * @param store the id of the blob store that has the bytes
     * @param location where that store put them; null until it has
     * @param at when the write began
     */
    record Part(
            long id,
            String queue,
            Manifest.Part content,
            String store,
            @Nullable String location,
            Phase phase,
            long at) implements FileRecord {
        @Override
        public PartId key() {
            return new PartId(id);
        }

        public Name name() {
            return new Name(queue, content.digest());
        }

        public Part stored(String where) {
            return new Part(id, queue, content, store, where, Phase.STORED, at);
        }

        public Part deleting() {
            return new Part(id, queue, content, store, location, Phase.DELETING, at);
        }
    }

    /**
     * A manifest whose parts were all stored when it was accepted.
     *
     * @param keptUntil it is kept until then even if nothing names it
     */
    record Folder(Name key, Manifest manifest, long keptUntil) implements FileRecord {}

    /**
     * A task's outputs or checkpoint. It may outlast its job, so it repeats what a reader needs to know of that job.
     *
     * @param job the id of the slot's owner
     */
    record Saved(Slot key, String job, int attempt, int width, Name folder) implements FileRecord {}
}
