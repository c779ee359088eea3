package io.muster.cli;

import io.muster.api.document.Fields;
import io.muster.api.document.OtherSchedulerTerms;
import io.muster.api.document.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Suggests what the user meant by an unknown command or flag. Picocli's own suggestions mislead: it offers
 * {@code --grace-period} for {@code --gres}.
 */
final class UsageAdvice {
    /** For each of our commands, its names in Slurm, PBS, kubectl, Docker and SkyPilot. */
    private static final Map<String, List<String>> FOREIGN_COMMANDS = Map.of(
            "submit", List.of("sbatch", "qsub", "apply", "create"),
            "run", List.of("srun", "exec", "launch"),
            "jobs", List.of("squeue", "sacct", "qstat", "queue", "ls", "list", "ps"),
            "status", List.of("describe", "inspect", "show"),
            "logs", List.of("tail", "output"),
            "cancel", List.of("scancel", "qdel", "kill", "stop", "delete", "rm"),
            "pools", List.of("sinfo", "partitions"),
            "workers", List.of("nodes"));

    /** Maps the short flags of sbatch and srun to their long names. */
    private static final Map<String, String> SLURM_FLAGS = Map.of(
            "-N", "nodes",
            "-t", "time",
            "-p", "partition",
            "-A", "account",
            "-J", "job-name",
            "-D", "chdir",
            "-G", "gpus",
            "-c", "cpus-per-task",
            "-o", "output",
            "-a", "array");

    private UsageAdvice() {}

    static String adviceFor(CommandLine.ParameterException error) {
        CommandSpec command = error.getCommandLine().getCommandSpec();
        Optional<String> advice = error instanceof CommandLine.UnmatchedArgumentException unknown
                ? unknown.getUnmatched().stream().findFirst().flatMap(argument -> forUnknownArgument(argument, command))
                : Optional.empty();
        return advice.orElse("see '" + command.qualifiedName() + " --help'");
    }

    private static Optional<String> forUnknownArgument(String argument, CommandSpec command) {
        if (argument.startsWith("-")) {
            return forUnknownFlag(argument.split("=", 2)[0], command);
        }
        return command.subcommands().keySet().stream()
                .filter(name -> FOREIGN_COMMANDS.getOrDefault(name, List.of()).contains(argument))
                .findFirst()
                .or(() -> Spelling.nearest(argument, command.subcommands().keySet()))
                .map(Spelling::didYouMean);
    }

    private static Optional<String> forUnknownFlag(String flag, CommandSpec command) {
        List<String> flags = command.optionsMap().keySet().stream()
                .filter(name -> name.startsWith("--"))
                .toList();
        Optional<String> foreign = command.name().equals("run")
                ? OtherSchedulerTerms.advice(SLURM_FLAGS.getOrDefault(flag, flag), UsageAdvice::runFlagOf)
                : Optional.empty();
        return foreign.or(() -> Spelling.nearest(flag, flags).map(Spelling::didYouMean))
                .or(() -> command.name().equals("exec")
                        ? Optional.of("put -- before the command, as in: muster exec ID -- ls -l")
                        : Optional.empty());
    }

    private static String runFlagOf(String field) {
        return field.equals("command") ? "-- COMMAND" : Fields.flagOf(field);
    }
}
