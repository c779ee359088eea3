package io.muster.cli;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print a script that makes a shell complete muster's commands and flags.",
        footer = "%nAdd this line to ~/.bashrc, or with zsh to ~/.zshrc:%n  source <(muster completion bash)")
final class CompletionCommand implements Runnable {
    @Parameters(paramLabel = "SHELL", description = "bash or zsh.", completionCandidates = Shells.class)
    String shell = "";

    /** Builds the whole command, with every subcommand. */
    private final Supplier<CommandLine> muster;

    static final class Shells implements Iterable<String> {
        private static final List<String> NAMES = List.of("bash", "zsh");

        @Override
        public Iterator<String> iterator() {
            return NAMES.iterator();
        }
    }

    CompletionCommand(Supplier<CommandLine> muster) {
        this.muster = muster;
    }

    @Override
    public void run() {
        InvalidInputException.check(
                Shells.NAMES.contains(shell), "the shell", Text.quote(shell) + " is neither bash nor zsh");
        // Picocli's script serves both shells: under zsh it loads bashcompinit.
        System.out.print(AutoComplete.bash("muster", muster.get()));
    }
}
