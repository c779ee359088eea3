package io.muster.cli.files;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.files.SavedFolder;
import io.muster.api.files.SavedFolderPage;
import io.muster.api.job.ArrayView;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobView;
import io.muster.archive.ArchiveException;
import io.muster.archive.OutputLayout;
import io.muster.archive.PartSource;
import io.muster.archive.Sizes;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Fetch the files that a job's outputs kept.",
            "An array's elements go in DIR/INDEX, and a gang's ranks in rank-N."
        })
public final class DownloadCommand implements Runnable {
    private static final int NAMED = 5;

    /** One task's outputs, and the folder that they are now in. */
    record Fetched(String folder, SavedFolder outputs) {}

    @Parameters(paramLabel = "ID", description = "A job, an array, or an element such as sweep_7.")
    String id = "";

    @Option(names = "--to", paramLabel = "DIR", description = "The folder to fill (default: one named like the job).")
    @Nullable
    Path to;

    @Option(names = "--rank", paramLabel = "N", description = "Only this rank's, and without a folder rank-N.")
    @Nullable
    Integer rank;

    @Option(names = "--attempt", paramLabel = "N", description = "Of this attempt (default: the latest that kept any).")
    @Nullable
    Integer attempt;

    @Option(names = "--overwrite", description = "Replace files that differ.")
    boolean overwrite;

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public void run() {
        FileApi api = new FileApi(server.client());
        JobView job = api.job(id);
        DownloadFolder folder = new DownloadFolder(requireNonNullElse(to, Path.of(id)), overwrite);
        check(job, folder.root());
        List<SavedFolder> found = list(api);
        if (found.isEmpty()) {
            throw new CommandFailure(describeNothing(job));
        }
        List<String> problems = new ArrayList<>();
        List<Fetched> fetched = fetch(api, Objects.requireNonNull(job.spec().queue()), found, folder, problems);
        if (format.isJson()) {
            OutputFormat.printJson(fetched);
        }
        if (!fetched.isEmpty()) {
            long bytes =
                    fetched.stream().mapToLong(one -> one.outputs().bytes()).sum();
            Console.printErr("muster: the outputs of " + Text.count(fetched.size(), "task") + " ("
                    + Sizes.describe(bytes) + ") are in " + folder.root());
        }
        warnings(job, found).forEach(warning -> Console.printErr("muster: warning: " + warning));
        if (!problems.isEmpty()) {
            problems.stream().limit(NAMED).forEach(problem -> Console.printErr("muster: " + problem));
            throw new CommandFailure("the outputs of " + Text.count(problems.size(), "task") + " were not fetched");
        }
    }

    private void check(JobView job, Path folder) {
        if (job.archived()) {
            throw new InvalidInputException("job " + id + " is only in the history, which keeps no files");
        }
        if (job.spec().outputs().isEmpty()) {
            throw new InvalidInputException("job " + id + " names no outputs, so it keeps no files; 'muster logs " + id
                    + "' prints what it printed");
        }
        int tasks = job.spec().tasks();
        InvalidInputException.check(
                rank == null || (rank >= 0 && rank < tasks), "--rank", "must be from 0 to " + (tasks - 1));
        InvalidInputException.check(attempt == null || attempt >= 1, "--attempt", "must be at least 1");
        InvalidInputException.check(
                Files.isDirectory(folder) || !Files.exists(folder),
                "--to",
                Text.quote(folder.toString()) + " is not a folder");
    }

    private List<SavedFolder> list(FileApi api) {
        List<SavedFolder> found = new ArrayList<>();
        String cursor = null;
        do {
            SavedFolderPage page = api.outputs(id, attempt, cursor);
            page.items().stream()
                    .filter(saved -> saved.files() > 0 && (rank == null || rank == saved.rank()))
                    .forEach(found::add);
            cursor = page.next();
        } while (cursor != null);
        return found;
    }

    /** One task's problem does not keep the others' outputs from being fetched. */
    private List<Fetched> fetch(
            FileApi api, String queue, List<SavedFolder> found, DownloadFolder folder, List<String> problems) {
        List<Fetched> fetched = new ArrayList<>();
        long bytes = found.stream().mapToLong(SavedFolder::bytes).sum();
        try (TransferBar bar = new TransferBar("Fetching", bytes)) {
            PartSource parts = part -> {
                bar.advance(part.bytes());
                return api.part(queue, part);
            };
            for (SavedFolder saved : found) {
                Path place = OutputLayout.folderOf(saved, id, rank == null && saved.width() > 1);
                String target = folder.root().resolve(place).toString();
                try {
                    List<Path> conflicts = folder.add(place, api.manifest(queue, saved.digest()), parts);
                    if (conflicts.isEmpty()) {
                        fetched.add(new Fetched(target, saved));
                    } else {
                        problems.add(describe(conflicts));
                    }
                } catch (IOException e) {
                    problems.add("cannot fill " + target + ": " + ArchiveException.describe(e));
                }
            }
        }
        return fetched;
    }

    private String describe(List<Path> conflicts) {
        String paths = Text.list(conflicts.stream().map(Path::toString).toList(), NAMED);
        return overwrite
                ? "a folder is in the way of a file: " + paths
                : "something else is already at " + paths + "; --overwrite replaces it";
    }

    private List<String> warnings(JobView job, List<SavedFolder> found) {
        List<String> warnings = new ArrayList<>(MissingOutputs.describe(job, found, rank));
        if (!job.state().isFinal()) {
            warnings.add("job " + id + " is still " + job.state());
        }
        ArrayView tally = job.array();
        if (tally != null && tally.failed() + tally.cancelled() > 0) {
            warnings.add("the outputs of elements that did not succeed may be incomplete: " + tally.describe());
        }
        int latest = job.attempts().isEmpty() ? 0 : job.lastAttempt().number();
        if (attempt == null && found.get(0).attempt() < latest) {
            warnings.add("these are the outputs of attempt " + found.get(0).attempt() + " of " + latest);
        }
        return warnings;
    }

    private String describeNothing(JobView job) {
        String nothing = "job " + id + " has no outputs" + (rank == null ? "" : " from rank " + rank)
                + (attempt == null ? "" : " in attempt " + attempt);
        boolean isReplicated = job.attempts().stream().anyMatch(each -> each.replica() != null);
        boolean hasWinner = job.attempts().stream().anyMatch(AttemptView::won);
        if (isReplicated && !hasWinner) {
            return nothing + (job.state().isFinal() ? "" : " yet") + "; it is " + job.state()
                    + ", and only the outputs that its replicas agree on are kept";
        }
        boolean hasCopies = job.attempts().stream().anyMatch(each -> each.copy() != null);
        if (hasCopies && job.attempts().stream().anyMatch(this::isAskedForAndLost)) {
            return nothing + "; only the " + (isReplicated ? "agreed" : "winning attempt's")
                    + " outputs are kept, and you get them without --attempt";
        }
        String earlier = attempt == null && !isReplicated && job.attempts().size() > 1
                ? "; --attempt gives an earlier attempt's"
                : "";
        return job.state().isFinal()
                ? nothing + "; 'muster logs " + id + "' may say why" + earlier
                : nothing + " yet; it is " + job.state() + ", and a task's are kept when it ends" + earlier;
    }

    private boolean isAskedForAndLost(AttemptView view) {
        return attempt != null
                && view.number() == attempt
                && !view.won()
                && (view.copy() != null || "SUPERSEDED".equals(view.reason()));
    }
}
