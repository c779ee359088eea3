package io.muster.agent.files;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.protocol.Assignment;
import io.muster.protocol.Hmac;
import io.muster.protocol.TaskFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Where the files of a task that has any lie on its worker. */
public record TaskPaths(Assignment task, Path scratch) {
    static final String INPUTS = "inputs";

    /** Returns the variables that tell the task of these places. */
    public Map<String, String> variables() {
        Map<String, String> variables = new HashMap<>();
        if (!files().inputs().isEmpty()) {
            variables.put("MUSTER_INPUTS_DIR", scratch.resolve(INPUTS).toString());
        }
        if (files().checkpoint()) {
            variables.put("MUSTER_CHECKPOINT_DIR", checkpoint().toString());
        }
        gangLink()
                .ifPresent(link -> variables.put(
                        "PWD", link.resolve(relativeWorkdir()).normalize().toString()));
        return variables;
    }

    TaskFiles files() {
        return requireNonNull(task.files());
    }

    Path workdir() {
        return scratch.resolve(relativeWorkdir());
    }

    /** It lies beside the scratch folder, so that no pattern of the outputs takes it by accident. */
    Path checkpoint() {
        return scratch.resolveSibling("checkpoint");
    }

    /**
     * Returns the path of a link to the scratch folder that is the same on every worker of an MPI gang. mpirun starts
     * each process in the folder that its own {@code PWD} names, and a scratch folder's real path is on one worker only.
     * The name comes from the attempt's secret, so no other user of the machine can take it first.
     */
    Optional<Path> gangLink() {
        String secret = task.mpiSecret();
        if (secret == null || relativeWorkdir().startsWith("/")) {
            return Optional.empty();
        }
        // A container can write to this folder even if its root is read-only.
        Path memory = Path.of("/dev/shm");
        Path folder = Files.isDirectory(memory) ? memory : Path.of("/tmp");
        return Optional.of(folder.resolve("muster-" + Hmac.of(secret, "folder").substring(0, 24)));
    }

    private String relativeWorkdir() {
        return requireNonNullElse(task.workdir(), "");
    }
}
