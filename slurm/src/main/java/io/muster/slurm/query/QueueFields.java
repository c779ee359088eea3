package io.muster.slurm.query;

import io.muster.slurm.job.RunTimes;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.job.TimeFormat;
import io.muster.slurm.job.WaitReasons;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fields of {@code squeue}. */
final class QueueFields {
    /** Muster has nothing for these fields. Each line starts with what Slurm prints if the field is not set. */
    private static final String UNSET = """
            (null): %f feature FEATURES, %q qos QOS, %W licenses LICENSES
            (null): %Y schednodes SCHEDNODES, admin_comment ADMIN_COMMENT, system_comment SYSTEM_COMMENT
            (null): burstbuffer BURST_BUFFER, burstbufferstate BURST_BUFFER_STATE, clusterfeature CLUSTER_FEATURES
            (null): container CONTAINER, mcslabel MCSLABEL, network NETWORK, prefer PREFER, %g groupname GROUP
            N/A: %X corespec CORE_SPEC, cpus-per-tres CPUS_PER_TRES, mem-per-tres MEM_PER_TRES, hetjobid HET_JOB_ID
            N/A: hetjobidset HET_JOB_ID_SET, hetjoboffset HET_JOB_OFFSET, ntpercore NTASKS_PER_CORE
            N/A: ntpersocket NTASKS_PER_SOCKET, preempttime PREEMPT_TIME, resizetime RESIZE_TIME, tres-bind TRES_BIND
            N/A: tres-freq TRES_FREQ, tres-per-job TRES_PER_JOB, tres-per-socket TRES_PER_SOCKET
            N/A: tres-per-task TRES_PER_TASK, lastschedeval LAST_SCHED_EVAL, %U userid UID, %G groupid GROUP
            NA: origin ORIGIN, originraw ORIGIN_RAW, siblingsactive ACTIVE_SIBLINGS, siblingsviable VIABLE_SIBLINGS
            NA: siblingsactiveraw ACTIVE_SIBLINGS_RAW, siblingsviableraw VIALBLE_SIBLINGS_RAW
            0: %d mintmpdisk MIN_TMP_DISK, %O contiguous CONTIGUOUS, allocsid ALLOC_SID, associd ASSOC_ID
            0: boardspernode BOARDS_PER_NODE, derivedec DERIVED_EC, ntperboard NTASKS_PER_BOARD, reboot REBOOT
            0: ntpernode NTASKS_PER_NODE, reqswitch REQ_SWITCH, sperboard SOCKETS_PER_BOARD
            0:00: delayboot DELAY_BOOT, mintime TIME_MIN, wait4switch WAIT4SWITCH
            *: %H sockets SOCKETS_PER_NODE, %I cores CORES_PER_SOCKET, %J threads THREADS_PER_CORE
            *:*:*: %z sct S:C:T
            NotSet: profile PROFILE
            : %n reqnodes REQ_NODES, %x EXC_NODES, %s selectjobinfo\s
            """;

    private static final BigDecimal MAX_PRIORITY = BigDecimal.valueOf(0xffff_ffffL);

    private final Notation notation;
    private final List<Field<SlurmJob>> fields = new ArrayList<>(Field.constants(UNSET));

    private QueueFields(Notation notation) {
        this.notation = notation;
    }

    static List<Field<SlurmJob>> of(Notation notation) {
        QueueFields table = new QueueFields(notation);
        table.addIdentity();
        table.addState();
        table.addResources();
        table.addTimes();
        return table.fields;
    }

    private void addIdentity() {
        add("%i jobarrayid JOBID", notation::id);
        add("%A jobid JOBID", SlurmJob::number);
        add("%F arrayjobid ARRAY_JOB_ID", SlurmJob::arrayId);
        add("%K arraytaskid ARRAY_TASK_ID", notation::indexes);
        add("%j name NAME", SlurmJob::name);
        add("%u username USER", job -> job.details().login());
        add("%a account ACCOUNT", SlurmJob::account);
        add("%P partition PARTITION", SlurmJob::partition);
        add("cluster CLUSTER", job -> Notation.CLUSTER);
        add("%k comment COMMENT", job -> Notation.orNull(job.details().comment()));
        add("%w wckey WCKEY", job -> Notation.orNull(job.wckey()));
        add("%v reservation RESERVATION", job -> Notation.orNull(job.reservation()));
        add("%o command COMMAND", JobFacts::command);
        add("%Z workdir WORK_DIR", job -> Notation.orNull(job.details().workdir()));
        add("allocnodes ALLOC_NODES", job -> Notation.orNull(job.details().submitHost()));
        add("batchflag BATCH_FLAG", job -> job.isBatch() ? 1 : 0);
        add("stdin STDIN", JobFacts::standardInput);
        add("stdout STDOUT", JobFacts::standardOutput);
        add("stderr STDERR", JobFacts::standardError);
    }

    private void addState() {
        add("%t statecompact ST", job -> job.state().code());
        add("%T state STATE", job -> job.state().name());
        add("%r reason REASON", WaitReasons::of);
        add(
                "%R reasonlist NODELIST(REASON)",
                job -> switch (job.state()) {
                    case PENDING, FAILED, TIMEOUT, OUT_OF_MEMORY -> "(" + WaitReasons.of(job) + ")";
                    default -> job.nodeList();
                });
        add("%E dependency DEPENDENCY", JobFacts::dependency);
        // Slurm prints the status that wait(2) returns.
        add("exit_code EXIT_CODE", job -> (job.exitCode() << 8) | job.stopSignal());
        add("requeue REQUEUE", JobFacts::requeue);
        add("restartcnt RESTART_COUNT", SlurmJob::run);
        add("%y nice NICE", JobFacts::nice);
        add("%Q prioritylong PRIORITY", SlurmJob::priority);
        add("%p priority PRIORITY", job -> new Field.Ranked(job.priority(), fraction(job.priority())));
    }

    private void addResources() {
        add("%D numnodes NODES", SlurmJob::nodeCount);
        add("maxnodes MAX_NODES", job -> job.view().spec().tasks());
        add("%C numcpus CPUS", SlurmJob::cpus);
        add("maxcpus MAX_CPUS", SlurmJob::cpus);
        add("%c mincpus MIN_CPUS", job -> job.details().cpusPerTask());
        add("cpus-per-task CPUS_PER_TASK", job -> job.details().cpusPerTask());
        add("numtasks TASKS", job -> job.details().ntasks());
        add(
                "%m minmemory MIN_MEMORY",
                job -> {
                    long bytes = job.view().spec().taskResources().memoryBytes();
                    return new Field.Ranked(bytes, notation.memory(bytes));
                });
        add("%b tres-per-node gres TRES_PER_NODE", JobFacts::tresPerNode);
        add("tres-alloc tres TRES_ALLOC", notation::tres);
        // A worker runs one job at a time.
        add("%h oversubscribe OVER_SUBSCRIBE", job -> "NO");
        add("%N nodelist NODELIST", SlurmJob::nodeList);
        add("%B batchhost EXEC_HOST", job -> job.nodes().stream().findFirst().orElse("n/a"));
    }

    private void addTimes() {
        addTime("%V submittime SUBMIT_TIME", RunTimes::submit);
        addTime("eligibletime ELIGIBLE_TIME", RunTimes::eligible);
        addTime("accruetime ACCRUE_TIME", RunTimes::eligible);
        addTime("%S starttime START_TIME", RunTimes::expectedStart);
        addTime("%e endtime END_TIME", RunTimes::expectedEnd);
        add("deadline DEADLINE", job -> time(job.view().dueAt()));
        add("%M timeused TIME", job -> duration(notation.timesOf(job).elapsed()));
        add("%l timelimit TIME_LIMIT", job -> limitLess(job, 0));
        add("%L timeleft TIME_LEFT", job -> limitLess(job, notation.timesOf(job).elapsed()));
        add("pendingtime PENDING_TIME", job -> {
            RunTimes times = notation.timesOf(job);
            return times.waitedSince(times.submit());
        });
    }

    private void add(String declaration, Function<SlurmJob, Object> value) {
        fields.add(Field.of(declaration, value));
    }

    private void addTime(String declaration, Function<RunTimes, @Nullable Instant> time) {
        add(declaration, job -> time(time.apply(notation.timesOf(job))));
    }

    private Field.Ranked time(@Nullable Instant time) {
        return new Field.Ranked(
                time == null ? Long.MAX_VALUE : time.getEpochSecond(),
                notation.times().format(time, Notation.NOT_AVAILABLE));
    }

    /** The default order compares this field, so it avoids the slow {@code String.format}. */
    private static String fraction(int priority) {
        return BigDecimal.valueOf(priority)
                .divide(MAX_PRIORITY, 14, RoundingMode.HALF_EVEN)
                .toPlainString();
    }

    private static Field.Ranked limitLess(SlurmJob job, long seconds) {
        Duration limit = job.view().spec().timeLimit();
        return limit == null
                ? new Field.Ranked(Long.MAX_VALUE, Notation.UNLIMITED, true)
                : duration(Math.max(0, limit.toSeconds() - seconds));
    }

    private static Field.Ranked duration(long seconds) {
        return new Field.Ranked(seconds, TimeFormat.brief(seconds), true);
    }
}
