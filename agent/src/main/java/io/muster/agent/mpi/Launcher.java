package io.muster.agent.mpi;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Stands in for ssh: takes options, a host and a command, and exits with the command's code. */
public final class Launcher {
    private Launcher() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> words = Stream.of(args)
                .skip(Rendezvous.ARGUMENTS)
                .dropWhile(word -> word.startsWith("-"))
                .toList();
        try (Rendezvous.Line head = Rendezvous.of(args).call()) {
            head.out().writeBoolean(false);
            head.out().writeUTF(words.get(0));
            head.out().writeUTF(String.join(" ", words.subList(1, words.size())));
            int code = head.in().readInt();
            if (code == Head.NO_SUCH_HOST) {
                System.err.println("muster: no rank of this gang is waiting on " + words.get(0));
            }
            System.exit(code);
        }
    }
}
