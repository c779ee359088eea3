package io.muster.protocol.process;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Builds command lines for Java programs that must start quickly and use little memory. */
public final class JvmCommand {
    private JvmCommand() {}

    /** Returns the command that runs a main class from this JVM's class path. */
    public static List<String> forMainClass(Class<?> main, String... options) {
        return forMainClass(main.getName(), System.getProperty("java.class.path"), List.of(options));
    }

    /** Returns this JVM's locale variables. A JVM that it starts needs them to decode its arguments. */
    public static Map<String, String> locale() {
        Map<String, String> locale = new HashMap<>(System.getenv());
        locale.keySet().retainAll(Set.of("LC_ALL", "LC_CTYPE", "LANG", "LOCPATH"));
        return locale;
    }

    static List<String> forMainClass(String main, String classPath, List<String> options) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return Stream.of(
                        List.of(java, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"),
                        options,
                        List.of("-cp", classPath, main))
                .flatMap(List::stream)
                .toList();
    }
}
