package io.muster.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.protocol.process.NewSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A worker's first task and its later ones start in different ways, and must not be able to tell. */
class TaskStarterTest {
    private static final Map<String, String> ENVIRONMENT = Map.of("PATH", "bin:/usr/bin:/bin", "A", "b=c d", "E", "");

    private final TaskStarter first = new TaskStarter(NewSession.onThisMachine());
    private final TaskStarter later = new TaskStarter(NewSession.onThisMachine());

    @TempDir
    Path folder;

    @BeforeEach
    void prepare() throws IOException {
        later.prepareForLaterTasks(folder);
        Files.createDirectory(folder.resolve("bin"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                // The last seven digits stand for the signals that programs use.
                "exec sed -nE 's/^Sig(Blk|Ign).*(.{7})$/\\2/p' /proc/self/status; 0 0000000 0000000",
                "[ $(cut -d' ' -f6 /proc/$$/stat) = $$ ] && echo leader; 0 leader",
                "exec ls /proc/self/fd; 0 0 1 2 3",
                "cat && ls && echo error >&2; 0 bin output error",
                "echo \"$A|${E-unset}|${HOME-unset}\"; 0 b=c d||unset",
                "exit 7; 7",
                "kill -KILL $$; 137"
            })
    void aCommandStartsAlike(String script, String outcome) throws Exception {
        assertThat(List.of(run(first, "sh", "-c", script), run(later, "sh", "-c", script)))
                .containsOnly(outcome);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {"#!/bin/sh; 0 bin/program <> <a b>", "# no interpreter; 0 bin/program <> <a b>"})
    void aScriptIsFoundOnTheTasksPath(String firstLine, String outcome) throws Exception {
        writeProgram(firstLine + "\necho $0 \"<$1>\" \"<$2>\"");

        assertThat(List.of(run(first, "program", "", "a b"), run(later, "program", "", "a b")))
                .containsOnly(outcome);
    }

    @Test
    void aMissingInterpreterIsExplainedAlike() throws Exception {
        writeProgram("#!/no/such/interpreter");

        assertThat(run(later, "program")).startsWith("127").isEqualTo(run(first, "program"));
    }

    @Test
    void anArgumentIsNeverCutShortAtANul() {
        assertThatThrownBy(() -> run(later, "echo", "a\0b")).hasMessageContaining("null character");
    }

    @Test
    void laterTasksNeedNoHelperPrograms() throws Exception {
        writeProgram("#!/bin/sh\necho through a helper");
        Files.move(folder.resolve("bin/program"), folder.resolve("bin/setsid"));
        TaskStarter starter =
                new TaskStarter(NewSession.using(folder.resolve("bin").toString()));
        assertThat(run(starter, "echo", "directly")).isEqualTo("0 through a helper");

        starter.prepareForLaterTasks(folder);

        assertThat(run(starter, "echo", "directly")).isEqualTo("0 directly");
    }

    private void writeProgram(String script) throws IOException {
        Files.setPosixFilePermissions(
                Files.writeString(folder.resolve("bin/program"), script), PosixFilePermissions.fromString("rwx------"));
    }

    /** Returns the exit code and the words of the output. */
    private String run(TaskStarter starter, String... argv) throws Exception {
        Path output = Files.writeString(folder.resolve("output"), "");
        String file = TaskProcess.findProgram(argv[0], folder, ENVIRONMENT.get("PATH"));
        int code = starter.start(new TaskStarter.Command(file, List.of(argv), folder, ENVIRONMENT), output)
                .exit()
                .await();
        return (code + " " + Files.readString(output)).strip().replaceAll("\\s+", " ");
    }
}
