package io.muster.slurm;

import io.muster.client.SignalHandlers;
import io.muster.protocol.Hmac;
import io.muster.slurm.command.ShellQueries;
import io.muster.slurm.step.Export;
import io.muster.slurm.submit.ResourceRequest;
import io.muster.slurm.submit.Sbatch;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Loads the classes that Slurm's commands need, for the class archive that makes each start quicker. */
public final class SlurmWarmup {
    private SlurmWarmup() {}

    public static void loadClasses() throws IOException, URISyntaxException, ClassNotFoundException {
        File jar = new File(SlurmWarmup.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        try (JarFile classes = new JarFile(jar)) {
            for (JarEntry entry : Collections.list(classes.entries())) {
                if (entry.getName().endsWith(".class")) {
                    Class.forName(entry.getName().replaceFirst("[.]class$", "").replace('/', '.'));
                }
            }
        }
        Hmac.of("key", UUID.randomUUID().toString());
        Export.select("ALL", Map.of("HOST", ShellQueries.hostName()));
        ResourceRequest.of(Sbatch.OPTIONS.parse(List.of("-N2", "--mem=1G", "--gres=gpu")));
        SignalHandlers.on("WINCH", () -> {});
    }
}
