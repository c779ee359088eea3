package io.muster.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Json;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.report.PolicyResult;
import io.muster.api.report.Report;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The steps of the demo. Each says what it will do, does it on the service, and fails if the result is another. */
final class DemoSteps {
    private final DemoService service;
    private final DemoKafka kafka;
    private final DemoProgress progress;
    private final ApiClient client;

    DemoSteps(DemoService service, DemoKafka kafka, DemoProgress progress) {
        this.service = service;
        this.kafka = kafka;
        this.progress = progress;
        this.client = service.client();
    }

    /** Returns the report on all the steps' jobs. */
    Report run() throws IOException {
        runGang();
        runArray();
        resumeFromCheckpoint();
        backfill();
        releaseWorkers();
        return report();
    }

    private void runGang() {
        progress.beginStep(
                "A gang arrives on the Kafka topic muster.jobs. Its ranks start together, and add up pi over TCP.");
        progress.printDetail(SampleJob.GANG.yaml());
        kafka.send(SampleJob.GANG.spec());
        awaitSuccess("gang-1");
        List<String> lines = printLogs("gang-1", 1);
        check(
                lines.size() == 4 && lines.stream().allMatch(line -> line.endsWith("add up to 3.141593")),
                "the four ranks did not all get the sum");
    }

    private void runArray() {
        progress.beginStep("An array runs once for each parameter set, and the next job takes its outputs as inputs.");
        submit(SampleJob.SWEEP, SampleJob.GATHER);
        awaitSuccess("gather");
        check(
                printLogs("gather", 1)
                        .equals(List.of("10 terms give 3.041", "100 terms give 3.131", "1000 terms give 3.140")),
                "the job gather did not get each element's output");
    }

    private void resumeFromCheckpoint() {
        progress.beginStep("A job fails halfway. Its retry resumes from what it wrote to $MUSTER_CHECKPOINT_DIR.");
        submit(SampleJob.TRAIN);
        awaitSuccess("train");
        check(
                printLogs("train", 1).equals(List.of("epoch 1 of 4", "epoch 2 of 4"))
                        && printLogs("train", 2).equals(List.of("epoch 3 of 4", "epoch 4 of 4")),
                "the second attempt did not resume where the first had failed");
    }

    private void backfill() throws IOException {
        progress.beginStep(
                "Two teams share the pool. While a wide job waits, backfill runs a short one that will end in time.");
        Path endOfLong = service.folder().resolve("end-of-long");
        submit(SampleJob.longUntil(endOfLong));
        printEventsUntil(() -> progress.hasStarted("long"));
        submit(SampleJob.WIDE, SampleJob.SHORT);
        printEventsUntil(() -> progress.hasStarted("short"));
        JobView wide = client.get(Endpoint.ofJob("wide"), JobView.class);
        progress.print("muster status wide");
        progress.printDetail(wide.state() + " (" + wide.reason() + "): " + wide.message());
        check(wide.state() == JobState.QUEUED, "the short job did not start ahead of the wide one");
        awaitSuccess("short");
        service.createFile(endOfLong);
        awaitSuccess("long");
        awaitSuccess("wide");
    }

    private void releaseWorkers() {
        progress.beginStep("Idle workers are released after the --idle-timeout, so an empty pool costs nothing.");
        printEventsUntil(() -> progress.workers() == 0);
    }

    private Report report() {
        progress.beginStep("The bill is divided among the teams, and the same jobs are replayed under each policy.");
        progress.printDetail("afcfs and ljfs get their default --idle-timeout, so they pay for idle workers longer.");
        progress.print("muster report --by queue --idle shared");
        Report report =
                client.get(Endpoint.of("report").withParam("by", "queue").withParam("idle", "shared"), Report.class);
        List<String> charged = report.groups().stream()
                .filter(group -> group.measures().cost().signum() > 0)
                .map(group -> requireNonNullElse(group.key().get("queue"), ""))
                .toList();
        check(charged.containsAll(SampleJob.TEAMS), "a team was not charged");
        check(
                requireNonNullElse(report.comparison(), List.<PolicyResult>of()).size() > 1,
                "the report compares no policies");
        return report;
    }

    private void submit(SampleJob... jobs) {
        progress.print("muster submit");
        Stream.of(jobs).map(SampleJob::yaml).forEach(progress::printDetail);
        client.post(
                Endpoint.of("jobs"),
                Json.write(Stream.of(jobs).map(SampleJob::spec).toList()),
                JobView[].class);
    }

    private List<String> printLogs(String id, int attempt) {
        progress.print("muster logs " + id + " --attempt " + attempt);
        List<String> lines = client.download(
                Endpoint.ofJob(id).resolve("logs").withParam("attempt", attempt),
                body -> new String(body.readAllBytes(), UTF_8).lines().toList());
        lines.forEach(progress::printDetail);
        return lines;
    }

    private void awaitSuccess(String id) {
        printEventsUntil(() -> progress.hasSucceeded(id));
    }

    private void printEventsUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            service.checkAlive();
            progress.printEvents(kafka.pollEvents());
        }
    }

    private void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new CommandFailure("step " + progress.step() + " of the demo failed: " + otherwise);
        }
    }
}
