package io.muster.slurm.control;

import io.muster.api.job.JobArray;
import io.muster.slurm.job.BatchDetails;
import io.muster.slurm.job.RunTimes;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.job.TimeFormat;
import io.muster.slurm.job.WaitReasons;
import io.muster.slurm.query.JobFacts;
import io.muster.slurm.query.Notation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The lines of {@code scontrol show job} for one job. A fact that Muster lacks is shown as Slurm shows one that is not set. */
record JobLines(SlurmJob job, Notation notation, boolean inDetail) {
    private static final String UNKNOWN = "Unknown";

    /** Slurm's keys start with a capital. One that follows a space in users' text would pass for a field. */
    private static final Pattern KEY = Pattern.compile("(JobState|JobId|ExitCode| [A-Z][\\w/:]*)=");

    List<String> lines() {
        return Stream.of(ofState(), ofTimes(), ofResources(), ofFiles())
                .flatMap(List::stream)
                .toList();
    }

    private List<String> ofState() {
        List<String> lines = new ArrayList<>();
        String array = job.array() == null
                ? ""
                : " ArrayJobId=" + job.arrayId() + " ArrayTaskId=" + notation.indexes(job)
                        + job.arraySpec()
                                .map(JobArray::limit)
                                .map(limit -> " ArrayTaskThrottle=" + limit)
                                .orElse("");
        lines.add("JobId=" + job.number() + array + " JobName=" + asText(job.name()));
        lines.add("UserId=" + asText(job.details().login()) + "(N/A) GroupId=(null)(N/A) MCS_label=N/A");
        lines.add("Priority=" + job.priority() + " Nice=" + JobFacts.nice(job) + " Account=" + job.account()
                + " QOS=(null)" + (job.wckey().isEmpty() ? "" : " WCKey=" + asText(job.wckey())));
        lines.add("JobState=" + job.state() + " Reason=" + WaitReasons.of(job) + " Dependency="
                + asText(JobFacts.dependency(job)));
        lines.add("Requeue=" + JobFacts.requeue(job) + " Restarts=" + job.run() + " BatchFlag="
                + (job.isBatch() ? 1 : 0) + " Reboot=0 ExitCode=" + job.exitCode() + ":" + job.stopSignal());
        if (inDetail) {
            lines.add("DerivedExitCode=0:0");
        }
        return lines;
    }

    private List<String> ofTimes() {
        RunTimes times = notation.timesOf(job);
        TimeFormat format = notation.times();
        Duration limit = times.limit();
        String eligible = format.format(times.eligible(), UNKNOWN);
        return List.of(
                "RunTime=" + TimeFormat.full(times.elapsed()) + " TimeLimit="
                        + (limit == null ? Notation.UNLIMITED : TimeFormat.full(limit.toSeconds())) + " TimeMin=N/A",
                "SubmitTime=" + format.format(times.submit(), UNKNOWN) + " EligibleTime=" + eligible,
                "AccrueTime=" + eligible,
                "StartTime=" + format.format(times.expectedStart(), UNKNOWN) + " EndTime="
                        + format.format(times.expectedEnd(), UNKNOWN) + " Deadline="
                        + format.format(job.view().dueAt(), Notation.NOT_AVAILABLE),
                "SuspendTime=None SecsPreSuspend=0 LastSchedEval=Unknown Scheduler=Main");
    }

    private List<String> ofResources() {
        BatchDetails details = job.details();
        List<String> lines = new ArrayList<>();
        lines.add("Partition=" + job.partition() + " AllocNode:Sid=" + asText(Notation.orNull(details.submitHost()))
                + ":0");
        lines.add("ReqNodeList=(null) ExcNodeList=(null)");
        lines.add("NodeList=" + job.nodeList());
        job.nodes().stream().limit(1).forEach(first -> lines.add("BatchHost=" + first));
        lines.add("NumNodes=" + job.nodeCount() + " NumCPUs=" + job.cpus() + " NumTasks=" + details.ntasks()
                + " CPUs/Task=" + details.cpusPerTask() + " ReqB:S:C:T=0:0:*:*");
        lines.add("TRES=" + notation.tres(job));
        lines.add("Socks/Node=* NtasksPerN:B:S:C=0:0:*:* CoreSpec=*");
        lines.add("MinCPUsNode=" + details.cpusPerTask() + " MinMemoryNode="
                + notation.memory(job.view().spec().taskResources().memoryBytes()) + " MinTmpDiskNode=0");
        lines.add("Features=(null) DelayBoot=00:00:00");
        if (!job.reservation().isEmpty()) {
            lines.add("Reservation=" + job.reservation());
        }
        lines.add("OverSubscribe=NO Contiguous=0 Licenses=(null) Network=(null)");
        return lines;
    }

    private List<String> ofFiles() {
        List<String> lines = new ArrayList<>();
        lines.add("Command=" + asText(JobFacts.command(job)));
        lines.add("WorkDir=" + asText(Notation.orNull(job.details().workdir())));
        if (!job.details().comment().isEmpty()) {
            lines.add("Comment=" + asText(job.details().comment()) + " ");
        }
        if (job.isBatch()) {
            lines.add("StdErr=" + asText(JobFacts.standardError(job)));
            lines.add("StdIn=" + asText(JobFacts.standardInput(job)));
            lines.add("StdOut=" + asText(JobFacts.standardOutput(job)));
        }
        lines.add("Power=");
        if (job.view().spec().taskResources().gpus() > 0) {
            lines.add("TresPerNode=" + JobFacts.tresPerNode(job));
        }
        lines.add("");
        return lines;
    }

    /** Tools search the record for a key such as {@code JobState=}, and must not find it in a job's name. */
    private static String asText(String text) {
        return KEY.matcher(Notation.printable(text))
                .replaceAll("$1" + Matcher.quoteReplacement(Notation.escape("=", "=")));
    }
}
