package io.muster.cli.pools;

import io.muster.api.Text;
import io.muster.api.pool.MachineList;
import io.muster.api.pool.MachineView;
import io.muster.api.pool.ReputationView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.console.Table;
import io.muster.cli.console.Units;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.Endpoint;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "List the machines that have joined, with their hardware and records.")
public final class MachinesCommand implements Runnable {
    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public void run() {
        format.print(server.client().get(Endpoint.of("machines"), MachineList.class), machines -> {
            Table table = new Table(
                            "NAME",
                            "POOL",
                            "WORKERS",
                            "HARDWARE",
                            "FIRST JOINED",
                            "AVAILABLE",
                            "FAILURES",
                            "AGREED",
                            "OUTVOTED",
                            "CHECKED",
                            "RESTS UNTIL",
                            "AGENT")
                    .hideIfEmpty("AGREED", "OUTVOTED", "CHECKED");
            machines.items()
                    .forEach(machine -> table.add(
                            machine.name(),
                            machine.pool(),
                            machine.workers().isEmpty() ? null : Text.shorten(String.join(",", machine.workers()), 40),
                            Units.resources(machine.hardware()),
                            Units.time(machine.firstJoinedAt()),
                            Math.round(100 * machine.availability()) + "%",
                            machine.failures(),
                            cell(machine, ReputationView::agreed),
                            cell(machine, ReputationView::outvoted),
                            cell(machine, reputation -> Math.round(100 * reputation.checkRate()) + "%"),
                            Units.time(machine.restsUntil()),
                            AgentLevelText.of(machine.agentLevel())));
            table.print();
        });
    }

    private static @Nullable Object cell(MachineView machine, Function<ReputationView, Object> value) {
        return machine.reputation() == null ? null : value.apply(machine.reputation());
    }
}
