package io.muster.cli.pools;

import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.pool.MachineView;
import io.muster.api.pool.PoolList;
import io.muster.api.pool.PoolView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.console.Units;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code drain} and {@code resume} commands, which take a pool out of service and put it back. */
public final class MaintenanceCommands {
    private static final long POLL_MILLIS = 500;

    private MaintenanceCommands() {}

    private static PoolView post(ApiClient client, String pool, String action) {
        Names.check("the pool", pool);
        return client.post(Endpoint.of("pools", pool, action), new byte[0], PoolView.class);
    }

    @Command(
            description =
                    "Let a pool's running gangs finish, start no more, and release its workers. Jobs are still accepted, and wait.")
    public static final class Drain implements Callable<Integer> {
        @Parameters(paramLabel = "POOL", description = "The pool.")
        String name = "";

        @Option(names = "--wait", description = "Return once its last worker is gone.")
        boolean wait;

        @Mixin
        OutputFormat format = new OutputFormat();

        @Mixin
        ServerFlags server = new ServerFlags();

        @Override
        public Integer call() throws InterruptedException {
            ApiClient client = server.client();
            PoolView pool = post(client, name, "drain");
            while (wait && workersOf(pool) > 0) {
                Thread.sleep(POLL_MILLIS);
                pool =
                        client
                                .retryWhileUnavailable(() -> client.get(Endpoint.of("pools"), PoolList.class))
                                .items()
                                .stream()
                                .filter(each -> each.name().equals(name) && each.drained())
                                .findFirst()
                                .orElseThrow(
                                        () -> new CommandFailure("pool " + name + " was resumed before it was empty"));
            }
            format.print(
                    pool,
                    drained -> Console.print("Pool " + name + " starts no gangs until it is resumed. It has "
                            + Text.count(workersOf(drained), "worker") + ", "
                            + Text.count(drained.runningJobs(), "running job") + " and " + drained.queuedJobs()
                            + " queued."));
            return 0;
        }

        private static int workersOf(PoolView pool) {
            return pool.leasingWorkers() + pool.readyWorkers() + pool.releasingWorkers();
        }
    }

    @Command(description = "Let a drained pool lease workers and start gangs again.")
    public static final class Resume implements Runnable {
        @Parameters(paramLabel = "POOL", description = "The pool.")
        String name = "";

        @Option(names = "--machine", paramLabel = "NAME", description = "Only end the rest of this outvoted machine.")
        @Nullable
        String machine;

        @Mixin
        OutputFormat format = new OutputFormat();

        @Mixin
        ServerFlags server = new ServerFlags();

        @Override
        public void run() {
            if (machine != null) {
                Names.check("the pool", name);
                Names.check("--machine", machine);
                Endpoint endpoint = Endpoint.of("pools", name, "machines", machine, "resume");
                format.print(
                        server.client().post(endpoint, new byte[0], MachineView.class),
                        view -> Console.print("Machine " + view.name()
                                + (view.restsUntil() == null
                                        ? " may join pool " + name + "."
                                        : " still rests for its failures, until " + Units.time(view.restsUntil()))));
                return;
            }
            format.print(
                    post(server.client(), name, "resume"),
                    pool -> Console.print("Pool " + name + " is in service, with "
                            + Text.count(pool.queuedJobs(), "queued job") + "."));
        }
    }
}
