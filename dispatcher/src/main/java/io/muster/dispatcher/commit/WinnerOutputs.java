package io.muster.dispatcher.commit;

import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileIndex;
import io.muster.dispatcher.state.FileRecord.Kind;
import io.muster.dispatcher.state.FileRecord.Saved;
import io.muster.dispatcher.state.FileRecord.Slot;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Makes the outputs of a copy that has won those of its job. This shares a commit with the job's end, so no reader needs
 * to know which attempt won. That is no longer known once an element has been forgotten.
 */
final class WinnerOutputs {
    private WinnerOutputs() {}

    static List<Entry> entriesFor(JobRecord ended, FileIndex files) {
        AttemptRecord winner = ended.winner().filter(AttemptRecord::isCopy).orElse(null);
        if (winner == null) {
            return List.of();
        }
        List<Entry> entries = new ArrayList<>();
        AttemptRecord original = ended.latestAttempts().get(0);
        if (!original.isCopy()) {
            outputsOf(ended, original, files).forEach(saved -> entries.add(new Entry.FileForgotten(saved.key())));
        }
        for (Saved saved : outputsOf(ended, winner, files)) {
            Slot from = saved.key();
            Slot to = new Slot(from.owner(), from.kind(), from.index(), from.startedAt(), from.rank());
            entries.add(new Entry.File(new Saved(to, saved.job(), saved.attempt(), saved.width(), saved.folder())));
            entries.add(new Entry.FileForgotten(from));
        }
        return entries;
    }

    private static Collection<Saved> outputsOf(JobRecord job, AttemptRecord attempt, FileIndex files) {
        return files.saved()
                .subMap(
                        Slot.of(job.submission(), attempt, Kind.OUTPUTS, 0),
                        Slot.of(job.submission(), attempt, Kind.OUTPUTS, Integer.MAX_VALUE))
                .values();
    }
}
