package io.muster.slurm.control;

import io.muster.client.Console;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.OptionTable;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.query.CommonFlags;
import io.muster.slurm.query.ListingOutput;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** {@code scontrol}: shows jobs, hosts and partitions, and holds, releases, requeues and updates jobs. */
public final class Scontrol {
    public static final OptionTable OPTIONS = OptionTable.failingWith(1)
            .honour("-d --details", "-o --oneliner", "-Q --quiet", "-M --clusters --cluster=")
            // No partition is hidden, and no node is in the state FUTURE.
            .honour("-a --all", "--hide", "--local", "-F --future", "-h --help", "--usage", "-V --version")
            .warnOf(CommonFlags.ONE_CLUSTER, "--federation", "--sibling")
            .warnOf("'muster status ID' says more about a job", "-v --verbose")
            .refuse("a change is made as the user whose token is in MUSTER_TOKEN", "-u --uid=");

    private static final String USAGE = """
            scontrol [OPTIONS] COMMAND

            Commands:
              show job [ID], show partition [NAME], show node [LIST], show config
              show hostnames [LIST], show hostlist LIST, show hostlistsorted LIST
              hold IDS, uhold IDS, release IDS, requeue IDS, requeuehold IDS
              update JobId=ID [TimeLimit=[+|-]TIME] [Priority=N] [Nice=N] [Deadline=TIME] [ArrayTaskThrottle=N]
              ping, version, help""";

    private static final List<String> COMMANDS = List.of(
            "show", "hold", "holdu", "uhold", "release", "requeue", "requeuehold", "update", "ping", "version", "help");

    /** Slurm's other commands, by what to use instead. */
    private static final Map<String, String> ADVICE = Map.of(
            "suspend resume",
            "send STOP and CONT with 'scancel --full --signal'; the job keeps its workers, and its time runs on",
            "top",
            "raise the job's priority with 'scontrol update JobId=ID Priority=N'",
            "write",
            "a job's script is sealed, because it may hold secrets; keep a copy when you submit it",
            "notify listpids pidinfo",
            "use 'muster exec' to run a command in a job",
            "wait_job",
            "a job starts only once all its workers are ready, so leave the command out",
            "completing",
            "use 'squeue --states=COMPLETING'",
            "abort cancel_reboot cluster create delete errnumstr fsdampeningfactor reboot reconfigure schedloglevel setdebug"
                    + " setdebugflags shutdown takeover token",
            "operators manage pools with the settings and the muster command");

    private Scontrol() {}

    public static int run(Invocation invocation) {
        Arguments arguments = OPTIONS.parse(invocation.arguments())
                .over(OPTIONS.fromVariables(invocation.environment(), "SLURM_CLUSTERS clusters"));
        if (CommonFlags.printHelpOrVersion(arguments, OPTIONS, USAGE)) {
            return 0;
        }
        CommonFlags.check(arguments, invocation);
        if (arguments.operands().isEmpty()) {
            throw new SlurmFailure("there is no interactive mode; give a command, as 'scontrol --help' lists them");
        }
        String typed = arguments.operands().get(0);
        String command = complete(typed, COMMANDS);
        List<String> words =
                arguments.operands().subList(1, arguments.operands().size());
        try (ListingOutput out = new ListingOutput()) {
            ShowCommand show = new ShowCommand(invocation, arguments, out);
            switch (command) {
                case "" -> {
                    return refuse(typed);
                }
                case "ping" -> {
                    return show.ping();
                }
                case "version" -> out.line(Invocation.VERSION);
                case "help" -> out.line(OPTIONS.help(USAGE));
                default -> {
                    if (words.stream().allMatch(String::isEmpty)) {
                        return fail("too few arguments for keyword:" + typed);
                    }
                    return command.equals("show") ? show.show(words) : change(command, words, invocation);
                }
            }
        }
        return 0;
    }

    /** Returns the keyword that was typed, in any case and perhaps shortened, or an empty text if there is none. */
    static String complete(String typed, List<String> keywords) {
        String lower = typed.toLowerCase(Locale.ROOT);
        return keywords.stream()
                .filter(keyword -> lower.length() >= 2 && keyword.startsWith(lower) && !lower.equals("re"))
                .findFirst()
                .orElse("");
    }

    /** Prints a message as {@code scontrol} prints most of its errors, without its own name. */
    static int fail(String message) {
        Console.printErr(message);
        return 1;
    }

    private static int change(String command, List<String> words, Invocation invocation) {
        JobChanges changes = new JobChanges(invocation);
        switch (command) {
            case "release" -> changes.release(words);
            case "requeue" -> changes.requeue(words, false);
            case "requeuehold" -> changes.requeue(words, true);
            case "update" -> changes.update(UpdateRequest.parse(words, ZonedDateTime.now(ZoneId.systemDefault())));
            default -> changes.hold(words);
        }
        return changes.exitCode();
    }

    private static int refuse(String typed) {
        ADVICE.forEach((commands, advice) -> {
            if (List.of(commands.split(" ")).contains(typed.toLowerCase(Locale.ROOT))) {
                throw new SlurmFailure(typed + " is not supported on Muster: " + advice);
            }
        });
        return fail("invalid keyword: " + typed);
    }
}
