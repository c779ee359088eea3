package io.muster.api.job;

import static io.muster.api.InvalidInputException.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.HiddenVariables;
import io.muster.api.Micros;
import io.muster.api.Names;
import io.muster.api.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Validates a new job. Stored jobs are never validated again, so a rule can be added or tightened. */
final class JobRules {
    private static final int ATTEMPT_LIMIT = 1000;
    private static final int MAX_PROCESSES = 4096;
    private static final int MAX_MOUNTS = 32;
    private static final int MAX_PATH_BYTES = 4095;
    private static final int MAX_FILE_NAME_BYTES = 255;
    private static final Pattern IMAGE = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._/:@-]{0,511}");

    /** Release 0.1.0 cannot read a JSON field name of over 50,000 bytes, and a character takes at most three. */
    private static final int MAX_KEY_LENGTH = 16_000;

    private static final Instant FIRST_DEADLINE = Instant.parse("0000-01-01T00:00:00Z");
    private static final Instant LAST_DEADLINE = Instant.parse("9999-12-31T23:59:59.999Z");

    private JobRules() {}

    static void checkAll(JobSpec job) {
        checkNames(job);
        checkTask(job);
        checkUnset(job);
        checkAttempts(job);
        checkScheduling(job);
        checkWorkers(job);
        checkEnding(job);
        FileRules.checkAll(job);
        ArrayRules.checkAll(job);
        SpeculationShare.checkAll(job);
        Replication.checkAll(job);
    }

    private static void checkNames(JobSpec job) {
        Names.check("id", job.id());
        Names.check("pool", job.pool());
        Names.check("queue", job.queue());
        Names.check("reservation", job.reservation());
        check(!job.labels().containsKey(""), "labels", "has an empty name");
        job.labels().keySet().forEach(name -> checkKey("labels", name));
        job.env().keySet().forEach(name -> checkKey("env", name));
    }

    /** The keys of {@code env} and {@code labels} are stored as JSON field names. */
    private static void checkKey(String field, String name) {
        check(name.length() <= MAX_KEY_LENGTH, field, "has a name that is past the limit of 16,000 characters");
    }

    private static void checkTask(JobSpec job) {
        check(job.tasks() >= 1, "tasks", "must be at least 1");
        checkCommand(job.command());
        String workdir = job.workdir();
        check(workdir == null || !(workdir.isBlank() || workdir.contains("\0")), "workdir", "must be a path");
        if (workdir != null) {
            checkPath("workdir", "a path", workdir);
        }
        checkVariables("env", job.env(), job.mpi());
        for (String secret : job.secrets()) {
            Names.checkSecret("secrets", secret);
            check(!job.env().containsKey(secret), "secrets", "has " + secret + ", which env has too");
        }
        check(
                job.image() == null || IMAGE.matcher(job.image()).matches(),
                "image",
                "must be a reference such as registry.example/team/train:1.2");
    }

    static void checkVariables(String field, Map<String, String> variables, boolean mpi) {
        variables.forEach((variable, value) -> {
            check(!variable.isEmpty() && !variable.contains("="), field, "has a name that is empty or holds '='");
            check(!(variable + value).contains("\0"), field, "must not hold a NUL character");
            checkLength(
                    field,
                    "a variable, " + Text.quote(variable) + ",",
                    variable + "=" + value,
                    JobCommand.MAX_ARGUMENT_BYTES - (mpi ? HiddenVariables.ADDED_BYTES : 0));
        });
    }

    private static void checkUnset(JobSpec job) {
        for (String variable : job.unset()) {
            check(!variable.isEmpty() && !variable.contains("="), "unset", "has a name that is empty or holds '='");
            check(!variable.contains("\0"), "unset", "must not hold a NUL character");
            // The agent finds a task's processes by a MUSTER_ variable, and the MPI launcher reads others.
            check(
                    !variable.startsWith("MUSTER_"),
                    "unset",
                    "has " + variable + ", but a task always keeps its MUSTER_ variables");
            check(!job.env().containsKey(variable), "unset", "has " + variable + ", which env sets");
            check(!job.secrets().contains(variable), "unset", "has " + variable + ", which secrets sets");
            check(
                    !job.mpi() || !variable.equals("PATH"),
                    "unset",
                    "has PATH, on which MPI must find Muster's launcher");
        }
    }

    private static void checkCommand(JobCommand command) {
        check(
                !command.argv().isEmpty()
                        && !command.argv().get(command.shell() ? 2 : 0).isBlank(),
                "command",
                "must not be empty");
        check(
                command.argv().stream().noneMatch(word -> word.contains("\0")),
                "command",
                "must not hold a NUL character");
        List<String> interpreter = command.interpreter();
        List<String> words = interpreter.isEmpty() ? command.argv() : interpreter;
        checkPath("command", "a program's path", words.get(0));
        words.forEach(word -> checkLength("command", "an argument", word, JobCommand.MAX_ARGUMENT_BYTES));
        check(
                !command.shell()
                        || !command.text()
                                .lines()
                                .findFirst()
                                .orElseThrow()
                                .strip()
                                .equals(JobCommand.SHEBANG),
                "command",
                "names no interpreter after #!");
    }

    static void checkPath(String field, String what, String path) {
        checkLength(field, what, path, MAX_PATH_BYTES);
        for (String name : path.split("/", -1)) {
            checkLength(field, "a file name", name, MAX_FILE_NAME_BYTES);
        }
    }

    private static void checkLength(String field, String what, String text, int limit) {
        int bytes = text.getBytes(UTF_8).length;
        // The message is built only when it is needed, because this runs for each word of each job.
        if (bytes > limit) {
            check(false, field, "has " + what + " of " + bytes + " bytes, past Linux's limit of " + limit);
        }
    }

    private static void checkAttempts(JobSpec job) {
        check(
                job.timeLimit() == null || Micros.of(job.timeLimit()) > 0,
                "timeLimit",
                "must be above 0; leave it out for no limit");
        check(!job.gracePeriod().isNegative(), "gracePeriod", "must not be negative");
        check(job.retries() >= 0 && job.retries() < ATTEMPT_LIMIT, "retries", "must be from 0 to 999");
        check(job.maxAttempts() >= 1 && job.maxAttempts() <= ATTEMPT_LIMIT, "maxAttempts", "must be from 1 to 1000");
        check(
                !job.preemptible() || job.maxAttempts() > 1,
                "preemptible",
                "needs maxAttempts of at least 2, to run again");
    }

    private static void checkWorkers(JobSpec job) {
        if (job.resources() != null) {
            ResourcesReader.checkValue(job.resources());
        }
        check(job.fewestTasks() >= 1, "minTasks", "must be at least 1");
        check(job.fewestTasks() <= job.tasks(), "minTasks", "must not be more than tasks");
        Integer processes = job.processesPerTask();
        check(
                processes == null || (processes >= 1 && processes <= MAX_PROCESSES),
                "processesPerTask",
                "must be from 1 to 4,096");
        check(job.mounts().size() <= MAX_MOUNTS, "mounts", "is past the limit of 32 volumes");
        job.mounts().forEach(volume -> Names.check("mounts", volume));
    }

    private static void checkEnding(JobSpec job) {
        check(
                job.silenceLimit() == null || job.silenceLimit().toSeconds() >= 1,
                "silenceLimit",
                "must be at least 1s; leave it out for no limit");
        Duration warning = job.warnBefore();
        if (warning != null) {
            check(Micros.of(warning) > 0, "warnBefore", "must be above 0; leave it out for no warning");
            check(
                    job.timeLimit() != null && warning.compareTo(job.timeLimit()) < 0,
                    "warnBefore",
                    "needs a timeLimit that is longer");
        }
        check(job.warnSignal() == null || warning != null, "warnSignal", "needs warnBefore");
    }

    private static boolean isWritable(@Nullable Deadline when) {
        Instant time = when == null ? null : when.at();
        return time == null || !(time.isBefore(FIRST_DEADLINE) || time.isAfter(LAST_DEADLINE));
    }

    private static void checkScheduling(JobSpec job) {
        check(
                job.estimate() == null || Micros.of(job.estimate()) > 0,
                "estimate",
                "must be above 0; leave it out if it is not known");
        check(
                job.priority() >= -JobSpec.MAX_PRIORITY && job.priority() <= JobSpec.MAX_PRIORITY,
                "priority",
                "must be from -1,000,000 to 1,000,000");
        check(
                isWritable(job.deadline()),
                "deadline",
                "must lie in the years 0 to 9999 in UTC; leave it out for no deadline");
        check(isWritable(job.startAfter()), "startAfter", "must lie in the years 0 to 9999 in UTC");
        job.after().forEach(id -> Names.check("after", id));
        job.afterAny().forEach(id -> Names.check("afterAny", id));
    }
}
