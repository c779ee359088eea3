package io.muster.agent.terminal;

import io.muster.agent.posix.LibC;
import io.muster.api.HiddenVariables;
import io.muster.api.Text;
import io.muster.api.exec.ExecFrame;
import io.muster.api.exec.ExecTerminal;
import io.muster.protocol.process.JvmCommand;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Runs a command on a pseudo-terminal, and exits with its code. It reads {@link ExecFrame}s of keys and sizes from its
 * standard input, and writes what the terminal shows to its standard output. When it dies, the terminal hangs up.
 */
public final class TerminalMain {
    private static final int CANNOT_RUN = 126;
    private static final int POLL_MILLIS = 100;

    private TerminalMain() {}

    /** Returns the command line of this program. It may write a temporary file into {@code folder}. */
    public static List<String> command(ExecTerminal terminal, Path folder, List<String> argv) {
        List<String> command = new ArrayList<>(
                JvmCommand.forMainClass(TerminalMain.class, "-Xmx16m", "-Xmn2m", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(
                List.of(folder.toString(), Integer.toString(terminal.rows()), Integer.toString(terminal.columns())));
        command.addAll(argv);
        return command;
    }

    /** Returns the environment for {@link #command}, which hides the command's variables but for the {@code markers}. */
    public static Map<String, String> environment(Map<String, String> variables, Set<String> markers) {
        Map<String, String> visible = new HashMap<>(variables);
        // The C library looks for the program on this JVM's own PATH.
        visible.keySet().removeIf(name -> !name.equals("PATH") && !markers.contains(name));
        visible.putAll(JvmCommand.locale());
        return HiddenVariables.hide(variables, visible);
    }

    public static void main(String[] args) {
        try {
            PseudoTerminal terminal = new PseudoTerminal(LibC.load(Path.of(args[0])));
            terminal.resize((short) Integer.parseInt(args[1]), (short) Integer.parseInt(args[2]));
            System.exit(run(terminal, List.of(args).subList(3, args.length)));
        } catch (IOException | RuntimeException | LinkageError e) {
            System.err.print("muster: cannot run the command on a terminal (" + Text.rootCauseMessage(e)
                    + "); --no-tty runs it without one\r\n");
            System.exit(CANNOT_RUN);
        }
    }

    private static int run(PseudoTerminal terminal, List<String> argv) throws IOException {
        int pid = terminal.start(argv, HiddenVariables.restore(System.getenv()));
        new Thread(() -> copyInput(terminal), "input").start();
        CompletableFuture<Integer> exit = CompletableFuture.supplyAsync(() -> {
            int code = terminal.awaitExit(pid);
            // The agent can no longer tell whose they are once this process has gone.
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            return code;
        });
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        byte[] buffer = new byte[ExecFrame.MAX_PAYLOAD_BYTES];
        while (true) {
            boolean hadExited = exit.isDone();
            int length = terminal.read(buffer, POLL_MILLIS);
            if (length < 0 || (length == 0 && hadExited)) {
                return exit.join();
            }
            out.write(buffer, 0, length);
        }
    }

    private static void copyInput(PseudoTerminal terminal) {
        try {
            for (ExecFrame frame = ExecFrame.read(System.in); frame != null; frame = ExecFrame.read(System.in)) {
                if (frame.kind() == ExecFrame.STDIN) {
                    terminal.write(frame.payload());
                } else if (frame.kind() == ExecFrame.RESIZE) {
                    ByteBuffer size = ByteBuffer.wrap(frame.payload());
                    terminal.resize(size.getShort(), size.getShort());
                }
            }
        } catch (IOException e) {
            System.err.print("muster: the terminal takes no more input: " + e.getMessage() + "\r\n");
        }
    }
}
