package io.muster.dispatcher.files;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.files.Manifest;
import io.muster.api.files.SavedFolder;
import io.muster.api.files.SavedFolderPage;
import io.muster.api.job.ArrayElement;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.FileRecord.Folder;
import io.muster.dispatcher.state.FileRecord.Kind;
import io.muster.dispatcher.state.FileRecord.Name;
import io.muster.dispatcher.state.FileRecord.Saved;
import io.muster.dispatcher.state.FileRecord.Slot;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the outputs and checkpoints of jobs in one state. */
public record SavedFolders(State state) {
    /** Where a page starts. */
    public record Cursor(int index, int rank) {
        public static final Cursor START = new Cursor(Slot.NO_INDEX, 0);

        private static final Pattern FORM = Pattern.compile("(-1|\\d{1,9})\\.(\\d{1,9})");

        public static Cursor parse(String text) {
            Matcher fields = FORM.matcher(text);
            if (!fields.matches()) {
                throw new InvalidInputException(Text.quote(text) + " is not the 'next' of a page");
            }
            return new Cursor(Integer.parseInt(fields.group(1)), Integer.parseInt(fields.group(2)));
        }
    }

    /**
     * The job under which folders are saved. An element's go under its array, which outlasts it.
     *
     * @param index {@link Slot#NO_INDEX} stands for a whole job or array
     */
    private record Owner(long arrival, String id, int index) {
        Owner at(int element) {
            return new Owner(arrival, id, element);
        }
    }

    /** Lists the outputs of the given attempt, or else of the latest of the present run that saved any. */
    public SavedFolderPage outputsOf(JobRecord job, @Nullable Integer attempt, Cursor from, int limit) {
        Function<JobRecord, AttemptStartRange> starts =
                attempt == null ? AttemptStartRange::ofLatestRun : any -> AttemptStartRange.ALL;
        return page(job.submission().queue(), outputsOf(ownerOf(job), starts, attempt, from, limit + 1), limit);
    }

    /** Lists the outputs of one of the task's inputs, whose job may have been forgotten. */
    public SavedFolderPage inputsOf(AssignedTask task, String id, Cursor from) {
        Submission reader = task.job().submission();
        if (!task.job().spec().inputs().contains(id)) {
            throw new InvalidInputException(Refusal.FORBIDDEN, Text.quote(id) + " is not one of the job's inputs");
        }
        long readerArrival = ownerOf(task.job()).arrival();
        boolean needsSuccess = task.job().spec().after().contains(id);
        // A later job may have taken the id of one that was forgotten.
        List<Saved> found = state.jobs()
                .find(id)
                .map(CommittedJob::record)
                .map(this::ownerOf)
                .filter(owner -> owner.arrival() < readerArrival)
                .or(() -> forgottenOwnerOf(id, reader.queue(), readerArrival))
                .map(owner -> outputsOf(
                        owner,
                        job -> AttemptStartRange.ofInputs(job, needsSuccess),
                        null,
                        from,
                        SavedFolderPage.MAX_ITEMS + 1))
                .orElse(List.of());
        return page(reader.queue(), found, SavedFolderPage.MAX_ITEMS);
    }

    /** Lists each rank's latest checkpoint from before the task's attempt, and after the job's latest success. */
    public SavedFolderPage checkpointsOf(AssignedTask task, Cursor from) {
        Owner owner = ownerOf(task.job());
        NavigableMap<Integer, Saved> byRank = new TreeMap<>();
        startedIn(
                        owner,
                        Kind.CHECKPOINT,
                        owner.index(),
                        AttemptStartRange.ofCheckpoints(task.job()).from(),
                        task.attempt().startedAt())
                .values()
                .forEach(saved -> byRank.put(saved.key().rank(), saved));
        return page(task.job().submission().queue(), byRank.tailMap(from.rank()).values(), SavedFolderPage.MAX_ITEMS);
    }

    Saved recordOf(AssignedTask task, Kind kind, Name folder) {
        Owner owner = ownerOf(task.job());
        AttemptRecord attempt = task.attempt();
        return new Saved(
                Slot.of(task.job().submission(), attempt, kind, task.rank()),
                owner.id(),
                attempt.number(),
                attempt.placements().size(),
                folder);
    }

    /** Once its job is forgotten, an id such as {@code sweep_7} may be a job's or an element's. */
    static List<String> possibleOwnersOf(String id) {
        ArrayElement element = ArrayElement.parse(id);
        return element == null ? List.of(id) : List.of(id, element.array());
    }

    /** Returns the job or the element that saved the folder, unless that job or array has been forgotten. */
    Optional<JobRecord> jobOf(Saved saved) {
        return jobOf(new Owner(saved.key().owner(), saved.job(), saved.key().index()));
    }

    private Optional<JobRecord> jobOf(Owner owner) {
        String id = owner.index() == Slot.NO_INDEX ? owner.id() : new ArrayElement(owner.id(), owner.index()).id();
        return state.jobs()
                .find(id)
                .map(CommittedJob::record)
                .filter(job -> ownerOf(job).equals(owner));
    }

    private Owner ownerOf(JobRecord job) {
        Submission.Element element = job.submission().element();
        return element == null
                ? new Owner(job.submission().arrival(), job.id(), Slot.NO_INDEX)
                : new Owner(element.arrayArrival(), element.array(), element.index());
    }

    /** Visits one record of each owner, newest first. */
    private Optional<Owner> forgottenOwnerOf(String id, String queue, long before) {
        NavigableMap<Slot, Saved> all = state.files().saved();
        List<String> ids = possibleOwnersOf(id);
        for (Map.Entry<Slot, Saved> last = all.lowerEntry(firstSlotOf(before));
                last != null;
                last = all.lowerEntry(firstSlotOf(last.getKey().owner()))) {
            Saved saved = last.getValue();
            if (ids.contains(saved.job()) && saved.folder().queue().equals(queue)) {
                boolean isWhole = saved.job().equals(id);
                if (isWhole || saved.key().index() != Slot.NO_INDEX) {
                    int index = isWhole
                            ? Slot.NO_INDEX
                            : Integer.parseInt(id.substring(saved.job().length() + 1));
                    return Optional.of(new Owner(saved.key().owner(), saved.job(), index));
                }
            }
        }
        return Optional.empty();
    }

    /** Stops after the element with which it has {@code wanted} records. */
    private List<Saved> outputsOf(
            Owner owner,
            Function<JobRecord, AttemptStartRange> starts,
            @Nullable Integer attempt,
            Cursor from,
            int wanted) {
        List<Saved> found = new ArrayList<>();
        int lastIndex = owner.index() == Slot.NO_INDEX ? Integer.MAX_VALUE : owner.index();
        Slot next = nextOutput(owner, Math.max(from.index(), owner.index()), 0);
        while (next != null && next.index() <= lastIndex && found.size() < wanted) {
            int index = next.index();
            int firstRank = index == from.index() ? from.rank() : 0;
            AttemptStartRange counted = jobOf(owner.at(index)).map(starts).orElse(AttemptStartRange.ALL);
            startedIn(owner, Kind.OUTPUTS, index, counted.from(), counted.to()).descendingMap().values().stream()
                    .filter(saved -> attempt == null || saved.attempt() == attempt)
                    .findFirst()
                    .map(latest -> latest.key().startedAt())
                    .ifPresent(start -> startedIn(owner, Kind.OUTPUTS, index, start, start + 1).values().stream()
                            .filter(saved -> saved.key().rank() >= firstRank)
                            .forEach(found::add));
            next = nextOutput(owner, index, Micros.NEVER);
        }
        return found;
    }

    private @Nullable Slot nextOutput(Owner owner, int index, long startedAt) {
        Slot next = state.files().saved().ceilingKey(new Slot(owner.arrival(), Kind.OUTPUTS, index, startedAt, 0));
        return next != null && next.owner() == owner.arrival() && next.copy() == 0 && next.kind() == Kind.OUTPUTS
                ? next
                : null;
    }

    /** Returns what the attempts that started in [from, to) have saved. */
    private NavigableMap<Slot, Saved> startedIn(Owner owner, Kind kind, int index, long from, long to) {
        return state.files()
                .saved()
                .subMap(
                        new Slot(owner.arrival(), kind, index, from, 0),
                        true,
                        new Slot(owner.arrival(), kind, index, to, 0),
                        false);
    }

    private static Slot firstSlotOf(long owner) {
        return new Slot(owner, Kind.OUTPUTS, Slot.NO_INDEX, 0, 0);
    }

    private SavedFolderPage page(String queue, Collection<Saved> found, int limit) {
        return new SavedFolderPage(
                queue,
                found.stream().limit(limit).map(this::viewOf).toList(),
                found.stream()
                        .skip(limit)
                        .findFirst()
                        .map(next -> next.key().index() + "." + next.key().rank())
                        .orElse(null));
    }

    /** A folder is missing only if its record was set aside as unreadable. Reading it then fails with its digest. */
    private SavedFolder viewOf(Saved saved) {
        Optional<Manifest> manifest = state.files().folder(saved.folder()).map(Folder::manifest);
        Slot slot = saved.key();
        return new SavedFolder(
                saved.job(),
                slot.index() == Slot.NO_INDEX ? null : slot.index(),
                saved.attempt(),
                slot.rank(),
                saved.width(),
                saved.folder().digest(),
                manifest.map(Manifest::unpackedBytes).orElse(0L),
                manifest.map(Manifest::files).orElse(0L));
    }
}
