package io.muster.system;

import static io.muster.system.CommandAssertions.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.harness.ChildProcess;
import io.muster.harness.Launcher;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Completion in real shells, which need no service. */
class CompletionIT {
    @TempDir
    Path home;

    private ChildProcess inShell(List<String> shell, String script) {
        Launcher muster = Launcher.ofThisBuild(home);
        return muster.withVariable("PATH", muster.installation() + "/bin:" + System.getenv("PATH"))
                .startCommand(
                        Stream.concat(shell.stream(), Stream.of("-c", script)).toList())
                .awaitExit();
    }

    @Test
    void bashCompletesCommandsAndTheFlagsOfEach() {
        ChildProcess bash = inShell(List.of("bash"), """
                source <(muster completion bash)
                function=$(complete -p muster | sed 's/.*-F \\([^ ]*\\).*/\\1/')
                for line in 'muster sub' 'muster logs a --ti' 'muster run --time-l' 'muster completion z'; do
                  COMP_LINE=$line COMP_WORDS=($line) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                  $function 2> /dev/null
                  echo "${COMPREPLY[@]}"
                done
                """);

        assertThat(bash.out().lines())
                .as(bash.toString())
                .containsExactly("submit", "--timestamps", "--time-limit", "zsh");
    }

    @Test
    void zshCompletesAFlagWhenTabIsPressed() {
        String zsh = Prerequisites.requireProgram("zsh");

        ChildProcess typed = inShell(List.of("timeout", "60", zsh, "-f"), """
                zmodload zsh/zpty
                zpty shell zsh -f -i
                zpty -w shell 'source <(muster completion zsh); muster() { echo "got:$*:$((6 * 7))"; }; echo $((40 + 1))ready'
                zpty -r shell ignored '*41ready*'
                zpty -w shell $'muster log\\t--times\\t'
                zpty -r shell line '*:42*'
                print -r -- $line
                """);

        assertThat(typed.out()).as(typed.toString()).contains("got:logs --timestamps:42");
    }

    @Test
    void anotherShellIsRefused() {
        assertRefused(Launcher.ofThisBuild(home).run("completion", "fish"), 2, "'fish' is neither bash nor zsh");
    }
}
