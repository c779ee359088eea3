package io.muster.agent.mpi;

import java.io.IOException;
import java.util.List;

/**
 * The program that mpirun calls in place of ssh. It takes options, a host and a command, sends them to the
 * {@link Head}, and exits with the command's code.
 */
public final class Launcher {
    /** The option which says that MPICH is calling, and that standard input holds the output of {@code env -0}. */
    static final String HYDRA = "--hydra";

    private Launcher() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> given = List.of(args).subList(Rendezvous.ARGUMENTS, args.length);
        List<String> words =
                given.stream().dropWhile(word -> word.startsWith("-")).toList();
        if (words.size() < 2) {
            System.err.println("usage: " + MpiTask.LAUNCHER + " HOST COMMAND...");
            System.exit(2);
        }
        boolean hydra = given.get(0).equals(HYDRA);
        try (Rendezvous.Connection head = Rendezvous.of(args).connect()) {
            head.out().writeBoolean(false);
            head.out().writeUTF(words.get(0));
            head.out().writeUTF(String.join(" ", words.subList(1, words.size())));
            head.out().writeBoolean(hydra);
            if (hydra) {
                byte[] variables = System.in.readAllBytes();
                head.out().writeInt(variables.length);
                head.out().write(variables);
            } else {
                head.out().writeUTF(System.getProperty("user.dir"));
            }
            System.exit(exitCode(head));
        }
    }

    private static int exitCode(Rendezvous.Connection head) {
        try {
            return head.in().readInt();
        } catch (IOException headHasEnded) {
            // Open MPI 5's mpirun does not wait for its daemons. The job's own exit code says how it went.
            return 0;
        }
    }
}
