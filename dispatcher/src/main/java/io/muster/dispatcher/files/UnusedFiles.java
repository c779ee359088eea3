package io.muster.dispatcher.files;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileRecord.Folder;
import io.muster.dispatcher.state.FileRecord.Kind;
import io.muster.dispatcher.state.FileRecord.Name;
import io.muster.dispatcher.state.FileRecord.Part;
import io.muster.dispatcher.state.FileRecord.Phase;
import io.muster.dispatcher.state.FileRecord.Saved;
import io.muster.dispatcher.state.FileRecord.Slot;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One search for the files that nothing needs. Jobs keep saved folders, both keep folders, and folders keep parts.
 *
 * <p>A finished job keeps its files as a waiting one does, because it can be retried until it is forgotten.
 */
final class UnusedFiles {
    private static final int MAX_ENTRIES = 10_000;

    /** A write that has taken this long has failed, or its leader has. */
    private static final long WRITE_TIMEOUT = 300 * Micros.SECOND;

    /** Parts without a manifest are given up once their queue has sent no more of them for this long. */
    private static final long UPLOAD_TIMEOUT = Micros.HOUR;

    private record JobId(String queue, String id) {}

    private record Rank(long owner, int index, int rank) {}

    private final State state;
    private final long unusedAge;
    private final long now;
    private final List<Entry> entries = new ArrayList<>();

    /** The arrival of the newest job that takes inputs from each id. */
    private final Map<JobId, Long> lastReaders = new HashMap<>();

    private final Set<Rank> withLaterCheckpoint = new HashSet<>();
    private final Set<Name> neededFolders = new HashSet<>();
    private final Set<Name> neededParts = new HashSet<>();
    private final Set<Name> releasedParts = new HashSet<>();

    /** {@code accepted} are the new jobs that the state does not have yet. */
    UnusedFiles(State state, Collection<JobSpec> accepted, Duration unusedAge, long now) {
        this.state = state;
        this.unusedAge = Micros.of(unusedAge);
        this.now = now;
        for (CommittedJob job : state.jobs().all()) {
            keepFilesOf(job.record().spec(), job.arrival());
        }
        // The jobs whose outputs these take are still in the state, so their own arrival does not matter.
        accepted.forEach(job -> keepFilesOf(job, 0));
        sweepSaved();
        sweepFolders();
        sweepParts();
    }

    /** Whatever refers to a record goes before it, so the list is safe to cut short. */
    List<Entry> entries() {
        return entries.subList(0, Math.min(entries.size(), MAX_ENTRIES));
    }

    private void keepFilesOf(JobSpec job, long arrival) {
        String upload = job.upload();
        if (upload != null) {
            neededFolders.add(new Name(requireNonNull(job.queue()), upload));
        }
        for (String input : job.inputs()) {
            SavedFolders.possibleOwnersOf(input)
                    .forEach(id -> lastReaders.merge(new JobId(requireNonNull(job.queue()), id), arrival, Math::max));
        }
    }

    private void sweepSaved() {
        for (Saved saved : state.files().saved().descendingMap().values()) {
            Slot slot = saved.key();
            boolean isNeeded = slot.kind() == Kind.OUTPUTS ? needsOutputs(saved) : needsCheckpoint(saved);
            if (isNeeded) {
                neededFolders.add(saved.folder());
            } else {
                entries.add(new Entry.FileForgotten(slot));
            }
        }
    }

    private boolean needsOutputs(Saved saved) {
        if (saved.key().copy() > 0) {
            // The commit that ends the job has moved the winner's. A job that is retried may find older ones still
            // here.
            return new SavedFolders(state)
                    .jobOf(saved)
                    .filter(job -> !job.state().isFinal())
                    .isPresent();
        }
        long owner = saved.key().owner();
        return state.jobs().withArrival(owner).isPresent()
                || lastReaders.getOrDefault(new JobId(saved.folder().queue(), saved.job()), 0L) > owner;
    }

    /** Takes each rank's checkpoints newest first. */
    private boolean needsCheckpoint(Saved saved) {
        Slot slot = saved.key();
        JobRecord job = new SavedFolders(state).jobOf(saved).orElse(null);
        if (job == null || !AttemptStartRange.ofCheckpoints(job).contains(slot.startedAt())) {
            return false;
        }
        // A running attempt's own checkpoint replaces none yet, as its other ranks may still be restoring.
        return (job.state() == JobState.RUNNING && job.lastAttempt().startedAt() == slot.startedAt())
                || withLaterCheckpoint.add(new Rank(slot.owner(), slot.index(), slot.rank()));
    }

    private void sweepFolders() {
        for (Folder folder : state.files().folders()) {
            boolean isNeeded = folder.keptUntil() > now || neededFolders.contains(folder.key());
            Set<Name> parts = isNeeded ? neededParts : releasedParts;
            folder.manifest()
                    .parts()
                    .forEach(part -> parts.add(new Name(folder.key().queue(), part.digest())));
            if (!isNeeded) {
                entries.add(new Entry.FileForgotten(folder.key()));
            }
        }
    }

    private void sweepParts() {
        List<Part> unlisted = new ArrayList<>();
        Map<String, Long> lastWrites = new HashMap<>();
        for (Part part : state.files().parts()) {
            if (part.phase() == Phase.WRITING && part.at() + WRITE_TIMEOUT <= now) {
                entries.add(new Entry.File(part.deleting()));
            } else if (part.phase() == Phase.STORED && !neededParts.contains(part.name())) {
                unlisted.add(part);
                lastWrites.merge(part.queue(), part.at(), Math::max);
            }
        }
        for (Part part : unlisted) {
            if (releasedParts.contains(part.name())
                    || part.at() + unusedAge <= now
                    || requireNonNull(lastWrites.get(part.queue())) + UPLOAD_TIMEOUT <= now) {
                entries.add(new Entry.File(part.deleting()));
            }
        }
    }
}
