package io.muster.api.agent;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Starts commands in a session of their own, which a terminal's Ctrl-C does not reach and which marks their children. */
public final class NewSession {
    private static final String PERL_SETSID =
            "POSIX::setsid(); exec { $ARGV[0] } @ARGV; warn \"$ARGV[0]: $!\\n\"; exit 126";

    private final List<String> prefix;

    private NewSession(List<String> prefix) {
        this.prefix = prefix;
    }

    public static NewSession onThisMachine() {
        return using(System.getenv().getOrDefault("PATH", "") + ":/usr/bin:/bin");
    }

    /** Uses setsid, or else perl, which macOS has. With neither, commands stay in the caller's session. */
    public static NewSession using(String searchPath) {
        return new NewSession(find("setsid", searchPath)
                .map(setsid -> List.of(setsid, "--"))
                .or(() -> find("perl", searchPath).map(perl -> List.of(perl, "-MPOSIX", "-e", PERL_SETSID, "--")))
                .orElse(List.of()));
    }

    public ProcessBuilder command(List<String> argv) {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(argv);
        return new ProcessBuilder(command);
    }

    private static Optional<String> find(String program, String searchPath) {
        return Stream.of(searchPath.split(":", -1))
                .map(folder -> Path.of(folder, program))
                .filter(file -> file.isAbsolute() && Files.isExecutable(file))
                .map(Path::toString)
                .findFirst();
    }
}
