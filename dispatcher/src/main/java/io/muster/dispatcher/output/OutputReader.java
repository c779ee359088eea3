package io.muster.dispatcher.output;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.job.OutputWarnings;
import io.muster.api.job.OutputWarnings.OutputWarning;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.OutputRange;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Elements;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.TaskPlacement;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a job's output from the output topic, and can follow it as it is written. */
public final class OutputReader {
    /** While no output arrives, a follower checks this often whether its client is still connected. */
    private static final Duration CLIENT_CHECK_INTERVAL = Duration.ofSeconds(2);

    private static final String SEE_LIMITS = "; see limits.outputAge and limits.totalOutput";

    private static final String NOT_RESTORED = "the job was restored from a backup that lacks its output";

    private final OutputTopic topic;
    private final CommittedState committed;

    /**
     * What to read.
     *
     * @param rank null for all ranks
     * @param attempt null for the latest attempt and, when following, the later ones
     * @param progress whether to send each update of a line that a rank rewrites, such as a progress bar
     */
    public record Query(
            String job,
            @Nullable Integer rank,
            @Nullable Integer attempt,
            boolean follow,
            boolean progress,
            LineSelection lines) {}

    public OutputReader(OutputTopic topic, CommittedState committed) {
        this.topic = topic;
        this.committed = committed;
    }

    /** Refuses an invalid query now, while the response can still carry an error status. */
    public void check(Query query) {
        CommittedJob job = committed.get().jobs().get(query.job());
        if (job.record().submission().isArray()) {
            throw new InvalidInputException(
                    "job " + query.job() + " is an array, and only its elements have output; read one such as "
                            + Elements.spec(job.record().spec(), 0).id());
        }
        int tasks = job.record().spec().tasks();
        int attempts = job.outputs().size();
        Integer rank = query.rank();
        InvalidInputException.check(
                rank == null || (rank >= 0 && rank < tasks), "rank", "must be from 0 to " + (tasks - 1));
        int attempt = firstAttempt(query, job);
        boolean mayCome = query.attempt() == null || (query.follow() && attempt == attempts + 1);
        InvalidInputException.check(
                attempt >= 1 && (attempt <= attempts || mayCome),
                "attempt",
                attempt + " does not exist; the job has had " + Text.count(attempts, "attempt"));
        // A follower goes on to later attempts of an elastic job, which may have the rank.
        if (rank != null && attempt <= attempts && !query.follow()) {
            int width = job.record().attempts().get(attempt - 1).placements().size();
            InvalidInputException.check(
                    rank < width,
                    "rank",
                    "must be from 0 to " + (width - 1) + ", as attempt " + attempt + " has "
                            + Text.count(width, "task"));
        }
        OutputRange range = attempt <= attempts ? job.outputs().get(attempt - 1) : OutputRange.startingAt(0);
        if (range.equals(OutputRange.NOT_RESTORED)) {
            throw new InvalidInputException(Refusal.OUTPUT_EXPIRED, NOT_RESTORED);
        }
        if (range.from() < range.to() && range.to() <= topic.start()) {
            throw new InvalidInputException(
                    Refusal.OUTPUT_EXPIRED, "the output has expired, or its topic was deleted" + SEE_LIMITS);
        }
    }

    /** Lists what may be missing from a job's output, without reading the output. */
    public OutputWarnings warnings(String id) {
        CommittedJob job = committed.get().jobs().get(id);
        long end = topic.end();
        Predicate<OutputRange> holdsAny = range -> range.from() < Math.min(range.to(), end);
        long start = job.outputs().stream().anyMatch(holdsAny) ? topic.start() : 0;
        List<OutputWarning> warnings = new ArrayList<>();
        for (AttemptRecord attempt : job.record().attempts()) {
            Consumer<String> warn = message -> warnings.add(new OutputWarning(attempt.number(), message));
            Outcome outcome = attempt.outcome();
            if (outcome != null) {
                outcome.warnings().forEach(warn);
            }
            if (attempt.placements().stream().anyMatch(TaskPlacement::wasLost)) {
                warn.accept("a worker was lost, so the end of its rank's output may be missing");
            }
            OutputRange range = job.outputs().get(attempt.number() - 1);
            if (range.equals(OutputRange.NOT_RESTORED)) {
                warn.accept(NOT_RESTORED);
            } else if (holdsAny.test(range) && range.from() < start) {
                // The range holds the output of other jobs too, so the expired records may have been theirs.
                warn.accept(
                        (range.to() <= start ? "the output has expired" : "the start of the output may have expired")
                                + SEE_LIMITS);
            }
        }
        return new OutputWarnings(warnings);
    }

    /** Gives backups the output as it is stored. */
    public OutputCopy chunks() {
        return new OutputCopy(topic);
    }

    /** The offset after all the output that has been stored. */
    public long end() {
        return topic.end();
    }

    public void copy(Query query, OutputStream out, BooleanSupplier clientIsGone) throws IOException {
        try (ChunkReader reader = topic.reader()) {
            int attempt = firstAttempt(query, committed.get().jobs().get(query.job()));
            if (query.follow() && query.attempt() == null) {
                attempt = nextAttempt(query, firstToFollow(query, attempt), clientIsGone);
            }
            CommittedJob job = awaitStart(query, attempt, clientIsGone);
            while (has(job, attempt)) {
                copyAttempt(query, job, attempt++, reader, out, clientIsGone);
                if (query.attempt() != null || !query.follow()) {
                    return;
                }
                attempt = nextAttempt(query, attempt, clientIsGone);
                job = awaitStart(query, attempt, clientIsGone);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** A replica that has ended may still win, so the search begins with the first. */
    private int firstToFollow(Query query, int latest) {
        List<AttemptRecord> together =
                committed.get().jobs().get(query.job()).record().latestAttempts();
        return !together.isEmpty() && together.get(0).isCopy() ? together.get(0).number() : latest;
    }

    /** Steps over the copies that lose, and so waits for the job to show which those are. */
    private int nextAttempt(Query query, int from, BooleanSupplier clientIsGone) throws IOException {
        for (int number = from; ; number++) {
            CommittedJob job = awaitStart(query, number, clientIsGone);
            if (!has(job, number) || !job.record().attempts().get(number - 1).isCopy()) {
                return number;
            }
            int index = number - 1;
            job = waitFor(query, latest -> !has(latest, index + 1) || isDecided(latest.record(), index), clientIsGone);
            if (!has(job, number) || job.record().lastAttempt().number() == number) {
                return number;
            }
        }
    }

    private static boolean isDecided(JobRecord job, int index) {
        return job.state().isFinal() || job.attempts().stream().skip(index).anyMatch(later -> !later.isCopy());
    }

    private CommittedJob awaitStart(Query query, int attempt, BooleanSupplier clientIsGone) throws IOException {
        Predicate<CommittedJob> settled =
                job -> has(job, attempt) || job.record().state().isFinal() || !query.follow();
        return waitFor(query, settled, clientIsGone);
    }

    /** An element that is forgotten loses its attempts, but can still be found. */
    private static boolean has(CommittedJob job, int attempt) {
        return job.outputs().size() >= attempt;
    }

    private void copyAttempt(
            Query query,
            CommittedJob started,
            int attempt,
            ChunkReader reader,
            OutputStream out,
            BooleanSupplier clientIsGone)
            throws IOException {
        CommittedJob job = started;
        long offset = Math.max(job.outputs().get(attempt - 1).from(), topic.start());
        long tailAt = tailAt(query.lines());
        long linesToSkip = linesBeforeTail(query, job, attempt, offset, tailAt, reader);
        AttemptText text = textOf(query, job, attempt, tailAt, linesToSkip, out);
        Predicate<CommittedJob> over = latest -> !query.follow()
                || !has(latest, attempt)
                || latest.record().attempts().get(attempt - 1).hasEnded();
        while (true) {
            long end = query.follow() || query.lines().tail() == null ? topic.end() : tailAt;
            long to =
                    has(job, attempt) ? Math.min(job.outputs().get(attempt - 1).to(), end) : end;
            topic.read(reader, offset, to, text);
            if (over.test(job)) {
                text.finish();
                return;
            }
            out.flush();
            offset = to;
            job = waitFor(query, over.or(same -> topic.end() > to), clientIsGone);
        }
    }

    private CommittedJob waitFor(Query query, Predicate<CommittedJob> condition, BooleanSupplier clientIsGone)
            throws IOException {
        while (!clientIsGone.getAsBoolean()) {
            Predicate<State> met =
                    state -> state.jobs().find(query.job()).map(condition::test).orElse(true);
            CommittedJob job = committed
                    .whenJob(query.job(), met, CLIENT_CHECK_INTERVAL)
                    .join()
                    .jobs()
                    .get(query.job());
            if (condition.test(job)) {
                return job;
            }
        }
        throw new IOException("the client has gone");
    }

    private long tailAt(LineSelection lines) {
        return lines.tail() == null ? 0 : Math.min(requireNonNullElse(lines.tailAt(), Long.MAX_VALUE), topic.end());
    }

    /** Counts the lines in a first pass over the output, so that a tail of any length takes no memory. */
    private long linesBeforeTail(
            Query query, CommittedJob job, int attempt, long from, long tailAt, ChunkReader reader) {
        Integer tail = query.lines().tail();
        if (tail == null) {
            return 0;
        }
        OutputRange range = job.outputs().get(attempt - 1);
        AttemptText counter = textOf(query, job, attempt, tailAt, Long.MAX_VALUE, OutputStream.nullOutputStream());
        topic.read(reader, from, Math.min(range.to(), tailAt), counter);
        // A follower that resumes must get the same count, though the attempt may have ended meanwhile.
        if (!query.follow()) {
            counter.finish();
        }
        return Math.max(0, counter.lines() - tail);
    }

    private static AttemptText textOf(
            Query query, CommittedJob job, int attempt, long tailAt, long linesToSkip, OutputStream out) {
        boolean labelled = query.rank() == null && job.record().spec().tasks() > 1;
        return new AttemptText(
                query, AssignedTask.keyPrefix(job.record().submission(), attempt), labelled, tailAt, linesToSkip, out);
    }

    private static int firstAttempt(Query query, CommittedJob job) {
        JobRecord record = job.record();
        int latest = record.attempts().isEmpty()
                ? 1
                : record.winner().orElseGet(record::lastAttempt).number();
        return requireNonNullElse(query.attempt(), latest);
    }
}
