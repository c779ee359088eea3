package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.harness.ChildProcess;
import io.muster.harness.Launcher;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A machine made of Linux namespaces, with its own name, network, processes and shared memory. It shares this machine's
 * files, as if they were on a network volume, except for the folder where its workers keep their tasks.
 *
 * <p>All its processes end when it is closed, or when the test's JVM dies. It adds nothing to this machine's network.
 */
final class NamespaceHost implements AutoCloseable {
    /** The shell stays as process 1, to reap orphans, until its standard input ends. */
    private static final String INIT_SCRIPT = """
            set -e
            echo "$1" >/proc/sys/kernel/hostname
            mount -t sysfs sysfs /sys
            mount -t tmpfs tmpfs /dev/shm
            mkdir -p .muster/joined
            mount -t tmpfs tmpfs .muster/joined
            ip link set lo up
            echo booted
            cat
            exit
            """;

    private final Launcher launcher;
    private final String address;
    private final ChildProcess unshare;
    private final long initPid;

    private NamespaceHost(Launcher launcher, String name, String address) {
        this.launcher = launcher;
        this.address = address;
        unshare = launcher.startCommand(List.of(
                        "unshare",
                        "--net",
                        "--uts",
                        "--ipc",
                        "--pid",
                        "--fork",
                        "--mount-proc",
                        "sh",
                        "-c",
                        INIT_SCRIPT,
                        "-",
                        name))
                .awaitText("booted");
        initPid = unshare.handle().children().findFirst().orElseThrow().pid();
    }

    /** Skips the test where namespaces cannot be made. */
    static void requireNamespaces(Launcher launcher) {
        List.of("ip", "unshare", "nsenter", "mount").forEach(Prerequisites::requireProgram);
        ChildProcess trial =
                launcher.startCommand(List.of("unshare", "--net", "--pid", "--fork", "--mount-proc", "true"));
        Prerequisites.requireInCi(trial.awaitExit().exitCode() == 0, "the right to make namespaces: " + trial.err());
    }

    /** Creates the first host of a network. It has the bridge to which {@link #addHost} connects the others. */
    static NamespaceHost createNetwork(Launcher launcher, String name, String address) {
        NamespaceHost hub = new NamespaceHost(launcher, name, address);
        hub.runChecked("ip", "link", "add", "eth0", "type", "bridge");
        hub.bringUp();
        return hub;
    }

    NamespaceHost addHost(String name, String itsAddress) {
        NamespaceHost host = new NamespaceHost(launcher, name, itsAddress);
        assertSucceeds(launcher.startCommand(List.of("ip link add %s netns %d type veth peer name eth0 netns %d"
                .formatted(name, initPid, host.initPid)
                .split(" "))));
        runChecked("ip", "link", "set", name, "master", "eth0", "up");
        host.bringUp();
        return host;
    }

    /** Makes this host's workers of one pool keep their tasks in a folder that the other hosts can see. */
    void keepTasksIn(Path folder, String pool) {
        runChecked("ln", "-s", folder.toString(), ".muster/joined/" + pool);
    }

    ChildProcess muster(String... arguments) {
        return start(launcher.installation().resolve("bin/muster").toString(), arguments);
    }

    ChildProcess start(List<String> command) {
        List<String> words = new ArrayList<>(
                List.of("nsenter", "--target=" + initPid, "--net", "--uts", "--ipc", "--pid", "--mount", "--wd", "--"));
        words.addAll(command);
        return launcher.startCommand(words);
    }

    @Override
    public void close() {
        unshare.writeInput("").awaitExit();
    }

    private void bringUp() {
        runChecked("ip", "address", "add", address + "/24", "dev", "eth0");
        runChecked("ip", "link", "set", "eth0", "up");
    }

    private void runChecked(String command, String... arguments) {
        assertSucceeds(start(command, arguments));
    }

    ChildProcess start(String command, String... arguments) {
        return start(Stream.concat(Stream.of(command), Stream.of(arguments)).toList());
    }

    private static void assertSucceeds(ChildProcess process) {
        assertThat(process.awaitExit().exitCode()).as(process.toString()).isZero();
    }
}
