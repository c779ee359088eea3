package io.muster.dispatcher.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.muster.api.Micros;
import io.muster.api.backup.BackupHeader;
import io.muster.api.backup.BackupItem;
import io.muster.api.backup.BackupReader;
import io.muster.api.event.UsageRecord;
import io.muster.api.job.ChangeRequest;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobFile;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobUpdate;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.commit.UsageRecords;
import io.muster.dispatcher.election.Member;
import io.muster.dispatcher.history.HistoryLog;
import io.muster.dispatcher.history.MemoryHistoryLog;
import io.muster.dispatcher.loop.BulkChange;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.report.Period;
import io.muster.dispatcher.report.UsageCalculator;
import io.muster.dispatcher.state.HistoryMark;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.view.Views;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Usage;
import io.muster.protocol.TaskResult;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Takes backups of schedulers in virtual time, and restores them without their output and files. */
final class RestoreFixture {
    private RestoreFixture() {}

    static byte[] backUp(SchedulerHarness source) throws IOException {
        return backUp(source, new MemoryHistoryLog());
    }

    static byte[] backUp(SchedulerHarness source, HistoryLog history) throws IOException {
        BackupHeader header = Backup.headerOf(
                source.state(), source.now, source.settings.currency(), new Backups.Content(false, false), 0);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        new Backup(source.state(), header, null, null, history).writeTo(file, () -> {});
        return file.toByteArray();
    }

    /** Returns the warnings. */
    static List<String> restore(byte[] file, SchedulerHarness target) throws IOException {
        return restore(file, target, new MemoryHistoryLog());
    }

    static List<String> restore(byte[] file, SchedulerHarness target, HistoryLog history) throws IOException {
        try (BackupReader reader = new BackupReader(new ByteArrayInputStream(file))) {
            BackupHeader header = reader.header();
            StagedState staged = new StagedState(new JobLimits(target.settings.limits(), 1L << 30));
            BackupItem item = reader.next();
            for (; item instanceof BackupItem.StateRecord record; item = reader.next()) {
                staged.add(record);
            }
            HistoryCopy archived = new HistoryCopy(history, HistoryMark.of(staged.state()));
            for (; item != null; item = reader.next()) {
                if (item instanceof BackupItem.ArchivedJob job) {
                    archived.add(job);
                }
            }
            HistoryMark mark = archived.finish(reader.trailer());
            InterruptedState backup = InterruptedState.of(
                    staged.state(), Micros.of(header.takenAt()), header.outputEnd(), target.settings);
            OutputRelocation output = new OutputRelocation(backup.state());
            output.finish(0, header.outputEnd());
            RestoreRules rules = new RestoreRules(target.settings, header);
            target.journal.importState(stored -> {
                rules.checkTarget(stored, new Member("http://other", target.oldestLevel));
                rules.checkJobs(backup.state());
                return new RestoreCommits(header, backup, output, mark, stored).commits();
            });
            target.restart();
            return rules.warnings(backup.state(), reader.trailer(), target.now);
        }
    }

    /** Submits a job, and starts it unless it must wait. */
    static void submit(SchedulerHarness service, String fields) {
        JobSpec job = JobFile.read(("{command: x, " + fields + "}").getBytes(UTF_8))
                .jobs()
                .get(0);
        List<JobSpec> admitted = List.of(new Admission(service.settings).admit(job, () -> "unnamed", "default"));
        service.step(batch -> batch.submit(admitted, "ada"));
        service.connectWorkers();
    }

    static void release(SchedulerHarness service, String id) {
        BulkChange release = new BulkChange(
                JobAction.RELEASE,
                ChangeRequest.of(List.of(id), JobUpdate.NOTHING, null),
                "ada",
                job -> {},
                new Admission(service.settings));
        service.step(release::applyTo);
        service.connectWorkers();
    }

    static JobRecord job(SchedulerHarness service, String id) {
        State state = service.state();
        return state.jobs().get(id).record();
    }

    static BigDecimal costOf(SchedulerHarness service, String id, long now) {
        return new Views(service.state(), now, Map.of()).job(job(service, id)).busyCost();
    }

    static void succeed(SchedulerHarness service, String id) {
        service.now += Micros.SECOND;
        int attempt = job(service, id).lastAttempt().number();
        service.step(batch -> batch.updateScheduler(
                scheduler -> scheduler.taskEnded(id, attempt, 0, TaskResult.exited(0, service.now))));
        service.connectWorkers();
    }

    static Map<Account, Usage> costsOf(SchedulerHarness service, long from) {
        return new UsageCalculator(service.state(), service.settings.costLabels(), service.now)
                .byAccount(new Period(from, Micros.NEVER));
    }

    static Map<String, UsageRecord> usageIn(SchedulerHarness service) {
        return service.state()
                .ledger()
                .buckets()
                .map(bucket -> UsageRecords.of(bucket, service.settings.currency()))
                .collect(toMap(UsageRecord::key, record -> record));
    }

    static List<BackupItem> itemsOf(byte[] file) throws IOException {
        List<BackupItem> items = new ArrayList<>();
        try (BackupReader reader = new BackupReader(new ByteArrayInputStream(file))) {
            for (BackupItem item = reader.next(); item != null; item = reader.next()) {
                items.add(item);
            }
        }
        return items;
    }
}
