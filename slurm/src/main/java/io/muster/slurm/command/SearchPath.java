package io.muster.slurm.command;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Looks for programs and scripts as Slurm does. */
public final class SearchPath {
    private SearchPath() {}

    /** Returns the files of this name on the path and then in the folder. A name with a slash is not sought on the path. */
    public static Stream<Path> filesNamed(String name, String path, Path folder) {
        String folders = name.contains("/") ? "" : path + ":";
        return Stream.of(folders.split(":", -1))
                .map(entry -> folder.resolve(entry).resolve(name))
                .filter(Files::isRegularFile);
    }
}
