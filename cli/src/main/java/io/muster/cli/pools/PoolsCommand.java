package io.muster.cli.pools;

import io.muster.api.Text;
import io.muster.api.pool.PoolList;
import io.muster.api.pool.PoolView;
import io.muster.api.pool.ShapeView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.console.Table;
import io.muster.cli.console.Units;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import io.muster.settings.ProviderName;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "List the pools with their load, shapes, prices and volumes.")
public final class PoolsCommand implements Runnable {
    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public void run() {
        format.print(server.client().get(Endpoint.of("pools"), PoolList.class), pools -> {
            Table table = new Table(
                            "NAME",
                            "PROVIDER",
                            "POLICY",
                            "READY",
                            "LEASING",
                            "MIN",
                            "MAX",
                            "ALF",
                            "THRESHOLD",
                            "RUNNING",
                            "QUEUED",
                            "PRICE/HOUR",
                            "MACHINE",
                            "OPTIONS")
                    .hideIfEmpty("MACHINE")
                    .hideIfEmpty("OPTIONS");
            pools.items()
                    .forEach(pool -> table.add(
                            pool.name(),
                            pool.provider(),
                            pool.policy(),
                            pool.readyWorkers(),
                            pool.leasingWorkers(),
                            pool.minWorkers(),
                            pool.maxWorkers(),
                            Text.number(pool.averageLoadFactor()),
                            pool.waitCost() == null && !pool.provider().equals(ProviderName.EXTERNAL.toString())
                                    ? Text.number(pool.alfThreshold())
                                    : null,
                            pool.runningJobs(),
                            pool.queuedJobs(),
                            priceOf(pool),
                            Units.resources(pool.machine()),
                            optionsOf(pool)));
            table.print();
            printShapes(pools.items());
            printVolumes(pools.items());
            if (!pools.routes().isEmpty()) {
                Table routes = new Table("ROUTE", "RULE", "POOLS", "QUEUED");
                pools.routes()
                        .forEach(route -> routes.add(
                                route.name(), route.rule(), String.join(",", route.pools()), route.queuedJobs()));
                Console.print("");
                routes.print();
            }
            pools.items().forEach(PoolsCommand::printNotices);
        });
    }

    private static void printNotices(PoolView pool) {
        if (pool.drained()) {
            Console.printErr("Pool " + pool.name() + " is drained; 'muster resume " + pool.name() + "' ends that");
        }
        if (pool.leaseFailure() != null) {
            Console.printErr("Pool " + pool.name() + " is backing off: " + pool.leaseFailure());
        }
        if (pool.providerFailure() != null) {
            Console.printErr("The provider of pool " + pool.name() + " is failing: " + pool.providerFailure());
        }
    }

    private static @Nullable String optionsOf(PoolView pool) {
        return pool.options().isEmpty()
                ? null
                : pool.options().entrySet().stream()
                        .map(option -> option.getKey() + "=" + option.getValue())
                        .collect(Collectors.joining(","));
    }

    private static String priceOf(PoolView pool) {
        if (pool.shapes().isEmpty()) {
            return Units.price(pool.pricePerHour());
        }
        String lowest = Units.price(pool.shapes().get(0).pricePerHour());
        String highest = Units.price(pool.shapes().get(pool.shapes().size() - 1).pricePerHour());
        return lowest.equals(highest) ? lowest : lowest + "-" + highest;
    }

    private static void printVolumes(List<PoolView> pools) {
        if (pools.stream().allMatch(pool -> pool.volumes().isEmpty())) {
            return;
        }
        Table table = new Table("POOL", "VOLUME", "PATH");
        pools.forEach(pool -> pool.volumes().forEach(volume -> table.add(pool.name(), volume.name(), volume.path())));
        Console.print("");
        table.print();
    }

    private static void printShapes(List<PoolView> pools) {
        if (pools.stream().allMatch(pool -> pool.shapes().isEmpty())) {
            return;
        }
        Table table = new Table("POOL", "SHAPE", "RESOURCES", "WORKERS", "MAX", "PRICE/HOUR");
        for (PoolView pool : pools) {
            for (ShapeView shape : pool.shapes()) {
                table.add(
                        pool.name(),
                        shape.name(),
                        Units.resources(shape.resources()),
                        shape.workers(),
                        shape.maxWorkers(),
                        Units.price(shape.pricePerHour()));
            }
        }
        Console.print("");
        table.print();
    }
}
