package io.muster.agent;

import static java.util.Objects.requireNonNull;

import io.muster.agent.pod.Pod;
import io.muster.api.HiddenVariables;
import io.muster.protocol.AgentProtocol;
import io.muster.protocol.TlsTrust;
import io.muster.protocol.process.NewSession;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import javax.net.ssl.HttpsURLConnection;

/** The agent program. Its one argument is its working folder, and its other settings are environment variables. */
public final class AgentMain {
    private static final Pod POD = Pod.of(System.getenv());

    private static volatile String causeOfExit = "the agent was told to stop";

    private AgentMain() {}

    public static void main(String[] args) throws IOException, InterruptedException, GeneralSecurityException {
        if (args.length == 2 && args[0].equals(AgentProtocol.SWEEP_FLAG)) {
            TaskFolder.sweep(Path.of(args[1]));
            return;
        }
        if (args.length != 1) {
            exitWithError("usage: muster-agent FOLDER");
        }
        useVfork();
        // An agent that fails must exit, so that the dispatcher sees a lost worker and not a failed task.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> exitWithError(failure.toString()));
        String worker = requiredVariable(AgentProtocol.WORKER_VARIABLE);
        Path folder = Files.createDirectories(Path.of(args[0])).toRealPath();
        String trusted = System.getenv().getOrDefault(AgentProtocol.TRUSTED_VARIABLE, "");
        if (!trusted.isEmpty()) {
            HttpsURLConnection.setDefaultSSLSocketFactory(
                    TlsTrust.sslContext(trusted).getSocketFactory());
        }
        ApiAccess api = ApiAccess.of(requiredVariable(AgentProtocol.SERVER_VARIABLE), folder, trusted);
        HttpDispatcherClient dispatcher =
                new HttpDispatcherClient(api, worker, requiredVariable(AgentProtocol.CREDENTIAL_VARIABLE));
        Agent agent = new Agent(
                dispatcher,
                new WorkerContext(
                        worker,
                        folder,
                        HiddenVariables.restore(System.getenv()),
                        new TaskStarter(NewSession.onThisMachine()),
                        POD,
                        api),
                requiredVariable(AgentProtocol.ADDRESS_VARIABLE));
        boolean joined = System.getenv(AgentProtocol.JOINED_VARIABLE) != null;
        POD.setTerminationMessage("the agent was killed, or has crashed");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            POD.setTerminationMessage(causeOfExit);
            agent.terminate();
            if (joined) {
                dispatcher.leave();
            }
        }));
        if (joined) {
            new Thread(AgentMain::exitWhenInputEnds, "parent").start();
        }
        causeOfExit = agent.run();
        System.err.println(causeOfExit);
        agent.shutDown();
        System.exit(0);
    }

    /**
     * By default the JDK starts each process through a helper program, which doubles the cost. vfork avoids that, but
     * Java 25 deprecates it.
     */
    private static void useVfork() {
        if (System.getProperty("os.name").equals("Linux") && Runtime.version().feature() < 25) {
            System.setProperty("jdk.lang.Process.launchMechanism", "VFORK");
        }
    }

    private static void exitWhenInputEnds() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println(e.getMessage());
        }
        System.exit(0);
    }

    private static String requiredVariable(String variable) {
        return requireNonNull(System.getenv(variable), variable + " is not set");
    }

    private static void exitWithError(String message) {
        System.err.println(message);
        causeOfExit = message;
        System.exit(1);
    }
}
