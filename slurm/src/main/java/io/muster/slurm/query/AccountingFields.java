package io.muster.slurm.query;

import io.muster.api.job.ResourceUsage;
import io.muster.slurm.job.SlurmState;
import io.muster.slurm.job.TimeFormat;
import io.muster.slurm.job.WaitReasons;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The fields of {@code sacct}. */
final class AccountingFields {
    /** Muster has nothing for these fields, so they are empty. Each has its width. */
    private static final String UNSET = """
            AdminComment%15 AssocID%7 AveCPU%10 AveCPUFreq%10 AveDiskRead%14 AveDiskWrite%14 AvePages%10 AveRSS%10
            AveVMSize%10 BlockID%16 Constraints%19 ConsumedEnergy%14 ConsumedEnergyRaw%17 Container%19 DBIndex%-10
            Flags%19 GID%6 Group%9 Layout%9 MaxDiskRead%12 MaxDiskReadNode%15 MaxDiskReadTask%15 MaxDiskWrite%12
            MaxDiskWriteNode%16 MaxDiskWriteTask%16 MaxPages%8 MaxPagesNode%12 MaxPagesTask%14 MaxRSSNode%10
            MaxRSSTask%10 MaxVMSize%10 MaxVMSizeNode%14 MaxVMSizeTask%14 McsLabel%12 MinCPU%10 MinCPUNode%10
            MinCPUTask%10 QOS%10 QOSRAW%6 ReservationId%8 SubmitLine%20 SystemComment%15 SystemCPU%10
            TRESUsageInAve%14 TRESUsageInMax%14 TRESUsageInMaxNode%18 TRESUsageInMaxTask%18 TRESUsageInMin%14
            TRESUsageInMinNode%18 TRESUsageInMinTask%18 TRESUsageInTot%14 TRESUsageOutAve%15 TRESUsageOutMax%15
            TRESUsageOutMaxNode%19 TRESUsageOutMaxTask%19 TRESUsageOutMin%15 TRESUsageOutMinNode%19
            TRESUsageOutMinTask%19 TRESUsageOutTot%15 UID%6 UserCPU%10 WCKeyID%10
            """;

    private static final String UNKNOWN = "Unknown";

    /** What a column does with a value that is too wide. */
    enum Kind {
        /** It is cut, and ends with a plus. */
        TEXT,
        /** Like {@link #TEXT}. A user wrote it, so it may hold the delimiter. */
        USERS_TEXT,
        /** It is cut without a sign. */
        DATE,
        /** It is never cut. */
        NUMBER
    }

    /** A negative width aligns the column to the left. */
    record Column(String name, int width, Kind kind, Function<AccountingLine, Object> value) {}

    private final Notation notation;
    private final List<Column> columns = new ArrayList<>();

    private AccountingFields(Notation notation) {
        this.notation = notation;
    }

    /** In the order in which Slurm tries them for a shortened name. */
    static List<Column> of(Notation notation) {
        AccountingFields table = new AccountingFields(notation);
        Stream.of(UNSET.split("\\s+")).forEach(declaration -> table.add(declaration, Kind.TEXT, line -> ""));
        table.addIdentity();
        table.addResources();
        table.addTimes();
        table.columns.sort(Comparator.comparing(Column::name, String.CASE_INSENSITIVE_ORDER));
        return table.columns;
    }

    private void addIdentity() {
        add("JobID%-12", Kind.TEXT, line -> notation.id(line.job()) + (line.isStep() ? ".batch" : ""));
        add("JobIDRaw%-12", Kind.TEXT, line -> line.job().number() + (line.isStep() ? ".batch" : ""));
        add(
                "JobName%10",
                Kind.USERS_TEXT, line -> line.isStep() ? "batch" : line.job().name());
        add("Account%10", Kind.TEXT, line -> line.job().account());
        add("Reservation%20", Kind.TEXT, line -> line.isStep() ? "" : line.job().reservation());
        add("Cluster%10", Kind.TEXT, line -> Notation.CLUSTER);
        add("State%10", Kind.TEXT, AccountingLine::state);
        add("ExitCode%8", Kind.TEXT, AccountingLine::exitCode);
        addOfJob("DerivedExitCode%15", Kind.TEXT, line -> "0:0");
        addOfJob("Partition%10", Kind.TEXT, line -> line.job().partition());
        addOfJob("User%9", Kind.USERS_TEXT, line -> line.job().details().login());
        addOfJob("Comment%14", Kind.USERS_TEXT, line -> line.job().details().comment());
        addOfJob("WCKey%10", Kind.USERS_TEXT, line -> line.job().wckey());
        addOfJob("WorkDir%20", Kind.USERS_TEXT, line -> line.job().details().workdir());
        addOfJob("Priority%10", Kind.NUMBER, line -> line.job().priority());
        addOfJob(
                "Reason%22",
                Kind.TEXT, line -> line.job().attempt() == null ? WaitReasons.of(line.job()) : WaitReasons.NONE);
    }

    private void addResources() {
        Stream.of("AllocCPUS%10", "NCPUS%10", "ReqCPUS%8")
                .forEach(declaration -> add(declaration, Kind.NUMBER, AccountingLine::cpus));
        Stream.of("NNodes%8", "ReqNodes%8")
                .forEach(declaration -> add(declaration, Kind.TEXT, AccountingLine::nodeCount));
        add("AllocNodes%10", Kind.TEXT, line -> line.job().attempt() == null ? 0 : line.nodeCount());
        add("NodeList%15", Kind.TEXT, AccountingLine::nodeList);
        add("NTasks%8", Kind.NUMBER, line -> line.isStep() ? 1 : "");
        add("AllocTRES%10", Kind.TEXT, line -> line.job().attempt() == null ? "" : Notation.join(tresOf(line)));
        addOfJob("ReqTRES%10", Kind.TEXT, line -> Notation.join(tresOf(line)));
        addOfJob("ReqMem%10", Kind.TEXT, line -> tresOf(line).getOrDefault("mem", ""));
        add(
                "MaxRSS%10",
                Kind.TEXT, line -> line.peakMemory().map(notation::usedMemory).orElse(""));
        add(
                "TotalCPU%10",
                Kind.TEXT,
                line -> TimeFormat.cpuTime(
                        line.usage().map(ResourceUsage::cpuSeconds).orElse(0.0)));
        Stream.of("ReqCPUFreq%10", "ReqCPUFreqGov%13", "ReqCPUFreqMax%13", "ReqCPUFreqMin%13")
                .forEach(declaration -> add(declaration, Kind.TEXT, line -> line.isStep() ? "0" : UNKNOWN));
    }

    private void addTimes() {
        TimeFormat format = notation.times();
        add("Submit%19", Kind.DATE, line -> format.format(line.times().submit(), UNKNOWN));
        add("Eligible%19", Kind.DATE, line -> format.format(line.times().eligible(), UNKNOWN));
        add(
                "Start%19",
                Kind.DATE,
                line -> format.format(line.times().start(), line.state() == SlurmState.CANCELLED ? "None" : UNKNOWN));
        add("End%19", Kind.DATE, line -> format.format(line.times().end(), UNKNOWN));
        add("Elapsed%10", Kind.NUMBER, line -> TimeFormat.full(line.times().elapsed()));
        add("ElapsedRaw%10", Kind.NUMBER, line -> line.times().elapsed());
        add("CPUTime%10", Kind.NUMBER, line -> TimeFormat.full(line.times().elapsed() * line.cpus()));
        add("CPUTimeRAW%10", Kind.NUMBER, line -> line.times().elapsed() * line.cpus());
        add("Suspended%10", Kind.NUMBER, line -> TimeFormat.full(0));
        addOfJob("Reserved%10", Kind.NUMBER, line -> TimeFormat.full(waitOf(line)));
        addOfJob("ResvCPU%10", Kind.NUMBER, line -> TimeFormat.full(waitOf(line) * line.cpus()));
        addOfJob("ResvCPURAW%10", Kind.NUMBER, line -> waitOf(line) * line.cpus());
        addOfJob("Timelimit%10", Kind.TEXT, line -> limitOf(line, limit -> TimeFormat.full(limit.toSeconds())));
        addOfJob("TimelimitRaw%10", Kind.TEXT, line -> limitOf(line, limit -> (limit.toSeconds() + 59) / 60));
    }

    private void add(String declaration, Kind kind, Function<AccountingLine, Object> value) {
        String[] parts = declaration.split("%", 2);
        columns.add(new Column(parts[0], Integer.parseInt(parts[1]), kind, value));
    }

    /** Adds a field that is empty for a step. */
    private void addOfJob(String declaration, Kind kind, Function<AccountingLine, Object> value) {
        add(declaration, kind, line -> line.isStep() ? "" : value.apply(line));
    }

    private Map<String, String> tresOf(AccountingLine line) {
        return new TreeMap<>(notation.tres(line.job(), line.cpus(), line.nodeCount(), !line.isStep()));
    }

    private static long waitOf(AccountingLine line) {
        Instant eligible = line.times().eligible();
        return eligible == null ? 0 : line.times().waitedSince(eligible);
    }

    private static Object limitOf(AccountingLine line, Function<Duration, Object> notation) {
        Duration limit = line.times().limit();
        if (limit == null) {
            return line.job().attempt() == null ? "Partition_Limit" : Notation.UNLIMITED;
        }
        return notation.apply(limit);
    }
}
