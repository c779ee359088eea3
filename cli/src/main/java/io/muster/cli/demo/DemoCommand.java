package io.muster.cli.demo;

import io.muster.api.report.Report;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.results.ReportText;
import io.muster.client.Console;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Run a gang, an array, a retry and two teams' jobs on a temporary service, and show the bill.")
public final class DemoCommand implements Callable<Integer> {
    private static final List<String> POOL_FLAGS =
            List.of("--policy=backfill", "--max-workers=6", "--idle-timeout=2s", "--price-per-hour=3.60");

    @Option(names = "--keep", description = "Leave the service running afterwards, until Ctrl-C.")
    boolean keep;

    @Mixin
    OutputFormat format = new OutputFormat();

    @Override
    public Integer call() throws IOException, InterruptedException {
        DemoProgress progress = new DemoProgress();
        Console.printErr("Starting Muster and its Kafka in a temporary folder. Its workers are local processes.");
        progress.print("muster up " + String.join(" ", POOL_FLAGS));
        try (DemoService service = DemoService.start(POOL_FLAGS)) {
            String dashboard = service.awaitReady();
            try (DemoKafka kafka = new DemoKafka(service.bootstrap())) {
                Report report = new DemoSteps(service, kafka, progress).run();
                Console.printErr("");
                format.print(report, ReportText::print);
            }
            if (keep) {
                Console.printErr("");
                Console.printErr(dashboard);
                Console.printErr("Still running, with Kafka at " + service.bootstrap()
                        + "; Ctrl-C stops it. In another terminal, try");
                Console.printErr("  muster jobs --data " + service.folder());
                Console.printErr("  muster run --data " + service.folder() + " -n 4 -- hostname");
                service.awaitExit();
            }
        }
        return 0;
    }
}
