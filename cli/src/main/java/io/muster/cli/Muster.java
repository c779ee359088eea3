package io.muster.cli;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.cli.backup.BackupCommand;
import io.muster.cli.backup.RestoreCommand;
import io.muster.cli.demo.DemoCommand;
import io.muster.cli.exec.ExecCommand;
import io.muster.cli.files.DownloadCommand;
import io.muster.cli.files.UploadCommand;
import io.muster.cli.jobs.CancelCommand;
import io.muster.cli.jobs.ChangeCommand;
import io.muster.cli.jobs.JobsCommand;
import io.muster.cli.jobs.LogsCommand;
import io.muster.cli.jobs.RunCommand;
import io.muster.cli.jobs.StatusCommand;
import io.muster.cli.jobs.SubmitCommand;
import io.muster.cli.jobs.WaitCommand;
import io.muster.cli.join.AgentCommand;
import io.muster.cli.join.JoinCommand;
import io.muster.cli.launch.BrokerCommand;
import io.muster.cli.launch.TokenCommand;
import io.muster.cli.launch.UpCommand;
import io.muster.cli.pools.BudgetsCommand;
import io.muster.cli.pools.MachinesCommand;
import io.muster.cli.pools.MaintenanceCommands;
import io.muster.cli.pools.PoolsCommand;
import io.muster.cli.pools.ReportCommand;
import io.muster.cli.pools.ReservationsCommand;
import io.muster.cli.pools.ReserveCommand;
import io.muster.cli.pools.UnreserveCommand;
import io.muster.cli.pools.WorkersCommand;
import io.muster.cli.settings.CheckCommand;
import io.muster.cli.settings.ReloadCommand;
import io.muster.cli.simulate.SimulateCommand;
import io.muster.cli.simulate.TuneCommand;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import io.muster.client.JsonWarmup;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The entry point of the {@code muster} command. It parses the arguments with picocli and runs one subcommand. To add a
 * subcommand, list it in {@link #commands}.
 *
 * <p>The subcommand runs on the main thread, and the process exits when it returns. Only the subcommand that was asked
 * for is loaded in full, which keeps the start quick.
 *
 * <p>An exception is reported as one message on standard error, without a stack trace. Bad usage or input exits with
 * code 2, and any other failure with code 1.
 */
@Command(
        name = "muster",
        description =
                "Runs gangs of tasks on workers that it leases and releases with the load, and says what that cost.",
        synopsisSubcommandLabel = "COMMAND",
        versionProvider = Muster.Version.class,
        footer = "%nStart with 'muster demo'. 'muster COMMAND --help' says more about each.")
public final class Muster implements Runnable {
    static final Map<String, Supplier<Object>> COMMANDS = commands();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    public static void main(String[] args) {
        switch (args.length == 0 ? "" : args[0]) {
            case "run" -> JsonWarmup.startForSubmitting();
            case "submit", "jobs", "status", "logs", "wait", "cancel" -> JsonWarmup.startForReadingJobs();
            default -> {}
        }
        // Picocli reads options by reflection, which is slow, so it gets only the requested subcommand.
        boolean known = args.length > 0 && COMMANDS.containsKey(args[0]);
        CommandLine commandLine = commandLine(known ? Set.of(args[0]) : Set.of());
        if (!known) {
            COMMANDS.forEach((name, command) -> commandLine.addSubcommand(name, summarySpecOf(command.get())));
        }
        try {
            System.exit(commandLine.execute(args));
        } catch (OutOfMemoryError e) {
            String variable = known && Set.of("simulate", "tune").contains(args[0])
                    ? "MUSTER_JAVA_OPTS"
                    : "MUSTER_CLIENT_JAVA_OPTS";
            System.exit(reportFailure(
                    new CommandFailure("out of memory; allow more with " + variable + ", such as -Xmx8g")));
        }
    }

    static CommandLine commandLine(Set<String> commands) {
        // Picocli would load these converters and Groovy's closures by reflection. No option needs them.
        System.setProperty("picocli.converters.excludes", "java[.](sql|time)[.].*");
        System.setProperty("picocli.disable.closures", "true");
        CommandLine commandLine = new CommandLine(new Muster());
        commands.forEach(name -> commandLine.addSubcommand(
                name, requireNonNull(COMMANDS.get(name)).get()));
        commandLine
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(32)
                .setParameterExceptionHandler(Muster::reportUsageError)
                .setExecutionExceptionHandler((failure, command, parsed) -> reportFailure(failure));
        Optional.ofNullable(commandLine.getSubcommands().get("run")).ifPresent(run -> run.setStopAtPositional(true));
        return commandLine;
    }

    @Override
    public void run() {
        throw new InvalidInputException(
                "give a command: " + String.join(", ", COMMANDS.keySet()) + "; see 'muster --help'");
    }

    private static Map<String, Supplier<Object>> commands() {
        Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
        commands.put("demo", DemoCommand::new);
        commands.put("up", UpCommand::new);
        commands.put("broker", BrokerCommand::new);
        commands.put("check", CheckCommand::new);
        commands.put("reload", ReloadCommand::new);
        commands.put("submit", SubmitCommand::new);
        commands.put("run", RunCommand::new);
        commands.put("jobs", JobsCommand::new);
        commands.put("status", StatusCommand::new);
        commands.put("logs", LogsCommand::new);
        commands.put("upload", UploadCommand::new);
        commands.put("download", DownloadCommand::new);
        commands.put("exec", ExecCommand::new);
        commands.put("wait", WaitCommand::new);
        commands.put("cancel", CancelCommand::new);
        commands.put("update", ChangeCommand.Update::new);
        commands.put("hold", ChangeCommand.Hold::new);
        commands.put("release", ChangeCommand.Release::new);
        commands.put("requeue", ChangeCommand.Requeue::new);
        commands.put("retry", ChangeCommand.Retry::new);
        commands.put("workers", WorkersCommand::new);
        commands.put("pools", PoolsCommand::new);
        commands.put("join", JoinCommand::new);
        commands.put("agent", AgentCommand::new);
        commands.put("machines", MachinesCommand::new);
        commands.put("drain", MaintenanceCommands.Drain::new);
        commands.put("resume", MaintenanceCommands.Resume::new);
        commands.put("reserve", ReserveCommand::new);
        commands.put("reservations", ReservationsCommand::new);
        commands.put("unreserve", UnreserveCommand::new);
        commands.put("backup", BackupCommand::new);
        commands.put("restore", RestoreCommand::new);
        commands.put("token", TokenCommand::new);
        commands.put("report", ReportCommand::new);
        commands.put("budgets", BudgetsCommand::new);
        commands.put("simulate", SimulateCommand::new);
        commands.put("tune", TuneCommand::new);
        commands.put("completion", () -> new CompletionCommand(() -> commandLine(commands.keySet())));
        return commands;
    }

    /** Builds a spec with only the description, which is all that the list of subcommands needs. */
    private static CommandLine.Model.CommandSpec summarySpecOf(Object command) {
        CommandLine.Model.CommandSpec outline = CommandLine.Model.CommandSpec.create();
        outline.usageMessage()
                .description(requireNonNull(command.getClass().getAnnotation(Command.class))
                        .description());
        return outline;
    }

    private static int reportUsageError(CommandLine.ParameterException error, String[] args) {
        Console.printErr("muster: " + error.getMessage() + "; " + UsageAdvice.adviceFor(error));
        return CommandLine.ExitCode.USAGE;
    }

    private static int reportFailure(Exception failure) {
        Console.printErr("muster: "
                + (failure instanceof InvalidInputException || failure instanceof CommandFailure
                        ? failure.getMessage()
                        : Text.rootCauseMessage(failure)));
        return failure instanceof InvalidInputException ? CommandLine.ExitCode.USAGE : CommandLine.ExitCode.SOFTWARE;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"muster " + Muster.class.getPackage().getImplementationVersion()};
        }
    }
}
