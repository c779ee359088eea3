package io.muster.agent.files;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Makes and removes a task's {@linkplain TaskPaths#gangLink link}. Workers that share a machine share one link. */
record GangLink(Path link, Path scratch) {
    /** On rank 0's machine the link must be rank 0's, or mpirun would not take it for its own folder. */
    void create(int rank) throws IOException {
        if (rank == 0) {
            Path next = Files.createSymbolicLink(Path.of(link + ".new"), scratch);
            Files.move(next, link, StandardCopyOption.ATOMIC_MOVE);
            return;
        }
        try {
            Files.createSymbolicLink(link, scratch);
        } catch (FileAlreadyExistsException ofAnotherRank) {
            // This machine's processes start in that rank's folder.
        }
    }

    void delete() {
        try {
            if (Files.isSymbolicLink(link) && Files.readSymbolicLink(link).equals(scratch)) {
                Files.delete(link);
            }
        } catch (IOException e) {
            System.err.println("cannot remove a link: " + e);
        }
    }
}
