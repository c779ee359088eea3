package io.muster.dispatcher.files;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileRecord.Part;
import io.muster.dispatcher.state.FileRecord.Phase;
import io.muster.dispatcher.state.State;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jboss.logging.Logger;

/**
 * Deletes the files that nothing needs. One thread of the leader runs it.
 *
 * <p>A commit first makes a part unreadable, then its bytes are deleted, and a second commit drops its record. So the
 * next leader finishes what this one began, and a leader that has been replaced can delete nothing that is in use.
 */
public final class FileSweeper {
    private static final Logger LOG = Logger.getLogger(FileSweeper.class);
    private static final Duration INTERVAL = Duration.ofSeconds(10);
    private static final int PARTS_PER_COMMIT = 500;

    private final FileJournal journal;
    private final Blobs blobs;
    private final Supplier<Duration> unusedAge;
    private final InstantSource clock;
    private final SweeperPause pause;
    private Instant sweptAt = Instant.EPOCH;
    private boolean isFailing;

    FileSweeper(
            FileJournal journal, Blobs blobs, Supplier<Duration> unusedAge, InstantSource clock, SweeperPause pause) {
        this.journal = journal;
        this.blobs = blobs;
        this.unusedAge = unusedAge;
        this.clock = clock;
        this.pause = pause;
    }

    /** Sweeps if it is time to. */
    public void tick() {
        Duration interval = Collections.min(List.of(INTERVAL, unusedAge.get().dividedBy(2)));
        if (Duration.between(sweptAt, clock.instant()).abs().compareTo(interval) >= 0) {
            sweptAt = clock.instant();
            pause.unlessPaused(this::sweep);
        }
    }

    void sweep() {
        State state = journal.latest();
        // The first search spares the scheduler thread when there is nothing to do. The second cannot miss a new job.
        if (!state.files().isEmpty() && !garbageIn(state, List.of()).isEmpty()) {
            journal.commit("sweep-files", batch -> {
                List<Entry> entries = garbageIn(batch.state(), batch.acceptedJobs());
                entries.forEach(batch::add);
                return entries.size();
            });
        }
        List<Part> unreadable = journal.latest().files().parts().stream()
                .filter(part -> part.phase() == Phase.DELETING)
                .toList();
        try {
            for (int from = 0; from < unreadable.size(); from += PARTS_PER_COMMIT) {
                delete(unreadable.subList(from, Math.min(unreadable.size(), from + PARTS_PER_COMMIT)));
            }
            blobs.reclaim();
            isFailing = false;
        } catch (KafkaException | UnavailableException | InvalidInputException e) {
            if (!isFailing) {
                LOG.warnf("Expired files cannot be deleted yet: %s", Text.printable(Text.rootCauseMessage(e)));
            }
            isFailing = true;
        }
    }

    private List<Entry> garbageIn(State state, Collection<JobSpec> accepted) {
        return new UnusedFiles(state, accepted, unusedAge.get(), Micros.of(clock.instant())).entries();
    }

    private void delete(List<Part> parts) {
        blobs.delete(parts);
        journal.commit("parts-deleted", batch -> {
            parts.forEach(part -> batch.add(new Entry.FileForgotten(part.key())));
            return parts.size();
        });
    }
}
