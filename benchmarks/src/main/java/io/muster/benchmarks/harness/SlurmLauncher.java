package io.muster.benchmarks.harness;

import io.muster.harness.Launcher;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs gangs with {@code srun}, on a private Slurm that the script {@code slurm-lab} starts. It needs root. */
public final class SlurmLauncher implements GangLauncher, AutoCloseable {
    private static final String LAB =
            Launcher.checkout().resolve("benchmarks/slurm-lab").toString();

    private final Map<String, String> variables;

    public SlurmLauncher(Path folder) {
        variables = Map.of("SLURM_LAB_DIR", folder.toString(), "SLURM_CONF", folder + "/slurm.conf");
        GangLauncher.spawn(List.of(List.of(LAB, "up", Integer.toString(WORKERS))), variables);
    }

    @Override
    public void run(List<String> command) {
        GangLauncher.spawn(List.of(GangLauncher.concat(List.of("srun", "-Q", "-N" + RANKS), command)), variables);
    }

    @Override
    public void close() {
        GangLauncher.spawn(List.of(List.of(LAB, "down")), variables);
    }
}
