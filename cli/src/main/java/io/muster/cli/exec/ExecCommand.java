package io.muster.cli.exec;

import io.muster.api.Json;
import io.muster.api.exec.ExecEnd;
import io.muster.api.exec.ExecRequest;
import io.muster.api.exec.ExecView;
import io.muster.cli.client.ApiClient;
import io.muster.cli.client.Endpoint;
import io.muster.cli.client.ServerFlags;
import io.muster.cli.console.Console;
import io.muster.cli.failure.CommandFailure;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Run a command, or a shell, inside a task of a running job.",
        customSynopsis = "muster exec ID [OPTIONS] [-- COMMAND...]",
        footer = "%nIt exits with the command's code, or with 255 if the session ended first.")
public final class ExecCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "ID", description = "The job, or an array's element such as sweep_7.")
    String id = "";

    @Parameters(index = "1..*", paramLabel = "COMMAND", description = "A program and its arguments (default: a shell).")
    List<String> command = new ArrayList<>();

    @Option(names = "--rank", paramLabel = "N", description = "The task, from 0 (default: 0).")
    int rank;

    @Option(
            names = {"-T", "--no-tty"},
            description = "Give the command no terminal, even if this command has one.")
    boolean noTerminal;

    @Mixin
    ServerFlags server = new ServerFlags();

    private volatile boolean interrupted;

    @Override
    public Integer call() {
        ApiClient client = server.client();
        LocalTerminal terminal = noTerminal ? null : LocalTerminal.find();
        Endpoint exec = Endpoint.ofJob(id).resolve("exec");
        byte[] request = Json.write(new ExecRequest(rank, command, terminal == null ? null : terminal.describe()));
        ExecView session = ApiClient.ifSupported(() -> client.post(exec, request, ExecView.class))
                .orElseThrow(() -> new CommandFailure("the service is of release 0.1.0, which has no exec"));
        RemoteCommand remote = new RemoteCommand(client, exec.resolve(session.id()));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            interrupted = true;
            if (terminal != null) {
                terminal.restore();
            }
            remote.close();
        }));
        ExecEnd end = run(remote, terminal);
        if (end.message() != null && !interrupted) {
            Console.printErr(
                    "muster: " + (end.exitCode() == ExecEnd.CUT_SHORT ? "the session ended: " : "") + end.message());
        }
        return end.exitCode();
    }

    private static ExecEnd run(RemoteCommand remote, @Nullable LocalTerminal terminal) {
        try {
            if (terminal != null) {
                terminal.makeRaw();
                terminal.onResize(() -> remote.resize(terminal::describe));
                // The window may have changed since the session was opened.
                remote.resize(terminal::describe);
            }
            return remote.run(
                    new FileInputStream(FileDescriptor.in),
                    new FileOutputStream(FileDescriptor.out),
                    new FileOutputStream(FileDescriptor.err));
        } finally {
            if (terminal != null) {
                terminal.restore();
            }
        }
    }
}
