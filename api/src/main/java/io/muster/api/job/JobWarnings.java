package io.muster.api.job;

import io.muster.api.Text;
import io.muster.api.document.ConfusableCharacters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Warns how a value was read where its author may have meant something else. The job is still accepted. No warning
 * repeats the command or a value of {@code env}, which may be secret.
 *
 * <p>It is public only for Muster's other modules, and is not offered to other programs.
 */
public final class JobWarnings {
    private static final Pattern BARE_NUMBER = Pattern.compile("\\d+([.,]\\d+)?");
    private static final Pattern NEEDS_EXPANSION = Pattern.compile("^~(/|$)|\\$[{(]?[A-Z_]{2}");
    private static final Pattern SHELL_WORD = Pattern.compile("\\$[{(]?[A-Z_][A-Z\\d_]+[})]?|&&|\\|\\|?|>>?|2>&1");
    private static final Pattern MPI_LAUNCHER = Pattern.compile("(\\S*/)?mpi(run|exec)\\s");
    private static final Pattern WHOLE_LINE = Pattern.compile("[\\w.-]+ .*", Pattern.DOTALL);

    private JobWarnings() {}

    /**
     * Returns at most one warning for each field, by the field's name. Each continues a sentence that starts with that name.
     *
     * @param typed gives the text of a duration or deadline as it was written
     */
    public static Map<String, String> of(JobSpec job, Function<String, Optional<String>> typed) {
        Map<String, String> warnings = new LinkedHashMap<>();
        for (String field : List.of("timeLimit", "estimate", "silenceLimit", "warnBefore")) {
            typed.apply(field).flatMap(JobWarnings::ofDuration).ifPresent(warning -> warnings.put(field, warning));
        }
        for (String field : List.of("deadline", "startAfter")) {
            typed.apply(field).flatMap(JobWarnings::ofDeadline).ifPresent(warning -> warnings.put(field, warning));
        }
        if (isDueBeforeItMayStart(job)) {
            warnings.putIfAbsent(
                    "deadline", "is not later than the time at which the job may start, so it will be missed");
        }
        Optional.ofNullable(job.workdir())
                .flatMap(workdir -> ofWorkdir(workdir, job))
                .ifPresent(warning -> warnings.put("workdir", warning));
        job.outputs().stream()
                .flatMap(pattern -> ofOutput(pattern).stream())
                .findFirst()
                .ifPresent(warning -> warnings.put("outputs", warning));
        Optional.ofNullable(job.array())
                .filter(array -> array.size() == 1 && array.indexes().indexAt(0) > 1)
                .map(array -> array.indexes().indexAt(0))
                .ifPresent(index -> warnings.put(
                        "array",
                        index + " is read as one element with that index; for " + index + " elements write 0-"
                                + (index - 1)));
        ofCommand(job.command()).or(() -> ofMpiLauncher(job)).ifPresent(warning -> warnings.put("command", warning));
        job.env().entrySet().stream()
                .flatMap(variable -> ofVariable(variable.getKey(), variable.getValue()).stream())
                .findFirst()
                .ifPresent(warning -> warnings.put("env", warning));
        return warnings;
    }

    /** Slurm and LSF count a bare number in minutes. */
    private static Optional<String> ofDuration(String typed) {
        String text = typed.strip();
        return BARE_NUMBER.matcher(text).matches()
                ? Optional.of(
                        text + " is read as " + text + " seconds; write " + text + "s or, for minutes, " + text + "m")
                : Optional.empty();
    }

    private static Optional<String> ofDeadline(String typed) {
        String text = typed.strip();
        String advice = "; write a duration like 2h, or a time like 2027-01-04T18:00:00Z";
        if (Deadline.looksLikeTimeOfDay(text)) {
            return Optional.of(text + " is read as that long after submission, not as a time of day" + advice);
        }
        return BARE_NUMBER.matcher(text).matches()
                ? Optional.of(text + " is read as " + text + " seconds after submission" + advice)
                : Optional.empty();
    }

    private static boolean isDueBeforeItMayStart(JobSpec job) {
        Deadline due = job.deadline();
        Deadline start = job.startAfter();
        // A time and a duration can be compared only once the time of submission is known.
        return due != null
                && start != null
                && (due.at() == null) == (start.at() == null)
                && due.dueAt(0) <= start.dueAt(0);
    }

    private static Optional<String> ofWorkdir(String workdir, JobSpec job) {
        String expansion = NEEDS_EXPANSION.matcher(workdir).find()
                ? " is taken as typed, since no shell expands ~ or $ in it"
                : "";
        if (workdir.startsWith("/") && job.upload() != null) {
            return Optional.of(Text.quote(workdir) + " is a path on the worker, so the task does not start in its"
                    + " upload, which is in $MUSTER_SCRATCH; give a relative path for a folder of the upload");
        }
        if (workdir.startsWith("/") && !job.outputs().isEmpty() && (job.array() != null || job.tasks() > 1)) {
            return Optional.of(Text.quote(workdir) + " is one folder for all tasks that share a disk, so each may keep"
                    + " the others' files as its outputs; send a folder with upload instead");
        }
        if (workdir.startsWith("/") || job.upload() != null || !job.inputs().isEmpty()) {
            return expansion.isEmpty() ? Optional.empty() : Optional.of(Text.quote(workdir) + expansion);
        }
        return Optional.of(Text.quote(workdir) + (expansion.isEmpty() ? "" : expansion + ", and")
                + " is read as a path in the task's scratch folder, which starts empty; send a folder with upload, or"
                + " give an absolute path on the worker");
    }

    private static Optional<String> ofOutput(String pattern) {
        if (NEEDS_EXPANSION.matcher(pattern).find()) {
            return Optional.of(Text.quote(pattern) + " is taken as typed, since no shell expands ~ or $ in it; a * can"
                    + " stand for what varies");
        }
        return pattern.startsWith("!") || pattern.contains(", ")
                ? Optional.of(
                        Text.quote(pattern) + " is read as one path to keep; list each path as an item of its own,"
                                + " and only those that you want")
                : Optional.empty();
    }

    private static Optional<String> ofCommand(JobCommand command) {
        List<String> argv = command.argv();
        if (!command.shell() && argv.get(0).startsWith("#!")) {
            return Optional.of(
                    "is a script, but is read as the name of a program; give a script as the string command of a job file");
        }
        if (!command.shell()
                && argv.size() == 1
                && WHOLE_LINE.matcher(argv.get(0)).matches()) {
            return Optional.of("is one word with spaces in it, and is read as the name of a program; give each argument"
                    + " as a word of its own, or start it with sh -c");
        }
        if (!command.shell() && !argv.contains("-c") && argv.stream().anyMatch(SHELL_WORD.asMatchPredicate())) {
            return Optional.of("is run without a shell, so a word like $NAME, | or && is passed on as typed; start it"
                    + " with sh -c if it needs one");
        }
        return ConfusableCharacters.describeFirstInCommand(command.text())
                .map(character ->
                        "has " + character + ", which is passed on as typed and not as the one it looks like");
    }

    private static Optional<String> ofMpiLauncher(JobSpec job) {
        return !job.mpi()
                        && job.tasks() > 1
                        && MPI_LAUNCHER.matcher(job.command().text()).lookingAt()
                ? Optional.of("starts an MPI program, and is run once on each of the " + job.tasks()
                        + " workers; set mpi to run it once across them")
                : Optional.empty();
    }

    private static Optional<String> ofVariable(String name, String value) {
        return ConfusableCharacters.describeFirst(name)
                .map(character -> "has " + character + " in the name " + Text.quote(name))
                .or(() -> NEEDS_EXPANSION.matcher(value).find()
                        ? Optional.of(Text.quote(name) + " is taken as typed, since no shell expands ~ or $ in it;"
                                + " set it in the command if it needs that")
                        : Optional.empty());
    }
}
