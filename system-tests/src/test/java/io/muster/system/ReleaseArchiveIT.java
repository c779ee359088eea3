package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import io.muster.harness.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The release archive, unpacked outside the checkout into a folder whose name contains a space. */
class ReleaseArchiveIT {
    private static Launcher muster;
    private static Path temporary;

    @BeforeAll
    static void unpack(@TempDir Path folder) throws IOException {
        String release = "muster-" + System.getProperty("muster.version");
        Path home = Files.createDirectory(folder.resolve("my home"));
        temporary = Files.createDirectory(folder.resolve("tmp"));
        muster = new Launcher(
                home.resolve(release),
                home,
                Map.of(
                        "MUSTER_CLIENT_JAVA_OPTS",
                        "-Djava.io.tmpdir=" + temporary,
                        "JAVA_TOOL_OPTIONS",
                        "-XX:+NoSuchOption"));
        assertThat(muster.startCommand(List.of(
                                "tar", "xzf", Launcher.checkout() + "/distribution/target/" + release + ".tar.gz"))
                        .awaitExit()
                        .exitCode())
                .isZero();
        awaitClassArchive();
    }

    /** A command builds it in the background, which a short test would take for a process that was left behind. */
    private static Path awaitClassArchive() {
        Path archive = muster.installation().resolve("lib/cli.jsa");
        assertThat(muster.run("--version").err()).isEmpty();
        Await.until(() -> archive.toFile().length(), bytes -> bytes > 0);
        Await.until(ReleaseArchiveIT::itsProcesses, List::isEmpty);
        return archive;
    }

    private static List<String> itsProcesses() {
        return ProcessHandle.allProcesses()
                .flatMap(process -> process.info().commandLine().stream())
                .filter(line -> line.contains(muster.home().toString()))
                .toList();
    }

    @AfterEach
    void nothingIsLeftBehind() {
        assertThat(itsProcesses()).isEmpty();
        assertThat(temporary).isDirectoryNotContaining("glob:**/muster-demo-*");
    }

    @Test
    void theDemoRunsEachStepAndReportsByTeam() {
        ChildProcess demo = muster.run("demo");

        assertThat(demo.exitCode()).as(demo.toString()).isZero();
        assertThat(demo.err())
                .containsSubsequence("leased: ", "gang-1 started", "all 4 parts add up to 3.141593")
                .containsSubsequence(
                        "sweep_2 started", "gather started", "10 terms give 3.041", "1000 terms give 3.140")
                .containsSubsequence("train will be retried", "exited with code 1", "--attempt 2", "epoch 3 of 4")
                .containsOnlyOnce("epoch 1 of 4")
                .containsSubsequence("long started", "short started", "QUEUED (", "wide started", "released: ")
                .doesNotContain("Exception", "WARN", "INFO", "Job event=");
        assertThat(demo.out())
                .containsPattern("Jobs +9\n")
                .containsPattern("\nbiology +5 ")
                .containsPattern("\nphysics +4 ")
                .contains("Response time", "Lease time", "Cost (USD)")
                .contains("CPE of AFCFS against BACKFILL", "CPE of LJFS against BACKFILL");
    }

    @Test
    void theDemoFailsIfAJobSucceedsWithTheWrongResult(@TempDir Path tools) throws IOException {
        // The job that gathers the array's outputs prints them with cat.
        Path silentCat = Files.writeString(tools.resolve("cat"), "#!/bin/sh\n");
        assertThat(silentCat.toFile().setExecutable(true)).isTrue();

        ChildProcess demo =
                muster.withVariable("PATH", tools + ":" + System.getenv("PATH")).run("demo");

        assertThat(demo.exitCode()).as(demo.toString()).isEqualTo(1);
        assertThat(demo.err()).contains("muster: step 2 of the demo failed: the job gather did not get");
        assertThat(demo.out()).isEmpty();
    }

    @Test
    void theClassArchiveIsBuiltAgainOnlyForAnotherJava() throws IOException {
        FileTime built = Files.getLastModifiedTime(awaitClassArchive());
        assertThat(Files.getLastModifiedTime(awaitClassArchive())).isEqualTo(built);

        Files.setLastModifiedTime(muster.installation().resolve("lib/cli.jsa.java"), FileTime.fromMillis(86_400_000));

        assertThat(Files.getLastModifiedTime(awaitClassArchive())).isGreaterThan(built);
    }

    @Test
    void theCommandsOfItsReadmeWork() throws IOException {
        String readme = Files.readString(muster.installation().resolve("README.md"));
        Launcher inItsFolder = new Launcher(muster.installation(), muster.installation(), muster.variables());

        assertThat(readme).doesNotContain("mvnw", "./muster");
        GuideRunner.runOnOwnHost(inItsFolder, readme, new OutputMatcher());
    }

    @Test
    void noLinkIsBrokenInItsManualOrInTheReadmeOfTheCheckout() throws IOException {
        List<String> broken =
                new ArrayList<>(MarkdownLinks.brokenIn(Launcher.checkout().resolve("README.md")));
        try (Stream<Path> files = Files.walk(muster.installation())) {
            for (Path page :
                    files.filter(file -> file.toString().endsWith(".md")).toList()) {
                broken.addAll(MarkdownLinks.brokenIn(page));
            }
        }

        assertThat(broken).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"INT, gang-1 started, 130", "TERM, long started, 143"})
    void anInterruptedDemoCleansUp(String signal, String moment, int exitCode) {
        ChildProcess demo =
                muster.start("demo").awaitText(moment).signal(signal).awaitExit();

        assertThat(demo.exitCode()).isEqualTo(exitCode);
    }
}
