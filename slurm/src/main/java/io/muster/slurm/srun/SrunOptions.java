package io.muster.slurm.srun;

import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.OptionTable;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.submit.AllocationOptions;
import io.muster.slurm.submit.TaskFlags;
import java.util.Map;
import java.util.function.Consumer;

/** The flags of srun, and the variables that stand for them. */
public final class SrunOptions {
    public static final OptionTable OPTIONS = AllocationOptions.TABLE
            .honour("-l --label", "-u --unbuffered", "-K --kill-on-bad-exit[=]", "-W --wait=", "--pty")
            .honour("-w --nodelist=", "-x --exclude=", "-r --relative=", "--exact", "--overlap", "--jobid=")
            .honour("-I --immediate[=]", "-E --preserve-env", "--mpi=", "--cpu-bind --cpu_bind=")
            .honour("-X --disable-status", "--quit-on-interrupt")
            .warnOf("Muster binds no devices; use --gpus-per-task", "--accel-bind=")
            .warnOf("it tunes Slurm's own messages", "--msg-timeout=", "-T --threads=", "--slurmd-debug=")
            .warnOf("let the program choose a free port", "--resv-ports[=]")
            .refuse(
                    "put the program on a shared volume",
                    "--bcast[=]",
                    "--bcast-exclude=",
                    "--send-libs[=]",
                    "--compress[=]")
            .refuse("call it from the script", "--prolog=", "--epilog=", "--task-prolog=", "--task-epilog=")
            .refuse("run a script that chooses by SLURM_PROCID", "--multi-prog")
            .refuse("all of a job's workers are alike", "--het-group=")
            .refuse("every step belongs to a job", "-Z --no-allocate")
            .refuse("Muster forwards no X11; use --pty for a terminal", "--x11[=]");

    /** These stand for the same flags in a job and outside one. */
    private static final String[] VARIABLES = {
        "SLURM_NPROCS ntasks",
        "SLURM_NTASKS ntasks",
        "SLURM_NNODES nodes",
        "SLURM_JOB_NUM_NODES nodes",
        "SLURM_NTASKS_PER_NODE ntasks-per-node",
        "SRUN_CPUS_PER_TASK cpus-per-task",
        "SLURM_GPUS_PER_TASK gpus-per-task",
        "SLURM_NTASKS_PER_GPU ntasks-per-gpu",
        "SLURM_GPU_BIND gpu-bind",
        "SLURM_GRES gres",
        "SLURM_STEP_GRES gres",
        "SLURM_DISTRIBUTION distribution",
        "SLURM_OVERCOMMIT overcommit",
        "SLURM_OVERLAP overlap",
        "SLURM_EXACT exact",
        "SLURM_EXPORT_ENV export",
        "SRUN_EXPORT_ENV export",
        "SLURM_OPEN_MODE open-mode",
        "SLURM_STDINMODE input",
        "SLURM_STDOUTMODE output",
        "SLURM_STDERRMODE error",
        "SLURM_LABELIO label",
        "SLURM_UNBUFFEREDIO unbuffered",
        "SLURM_KILL_BAD_EXIT kill-on-bad-exit",
        "SLURM_WAIT wait",
        "SLURM_MPI_TYPE mpi",
        "SLURM_WORKING_DIR chdir",
        "SLURM_TIMELIMIT time",
        "SLURM_ACCOUNT account",
        "SLURM_PARTITION partition",
        "SLURM_RESERVATION reservation",
        "SLURM_CONSTRAINT constraint",
        "SLURM_TASK_PROLOG task-prolog",
        "SLURM_TASK_EPILOG task-epilog"
    };

    private SrunOptions() {}

    static Arguments withVariables(Arguments given, Map<String, String> environment) {
        return given.over(OPTIONS.fromVariables(environment, VARIABLES));
    }

    /** A step runs on the workers that its job already has. */
    static void refuseFlagsOfJobs(Arguments given) {
        given.lastOf("container-image", "mounts", "dependency").ifPresent(flag -> {
            throw new SlurmFailure(
                    "--" + flag.option().name() + " is not supported on Muster for a step: give it to sbatch");
        });
    }

    /** Refuses or warns of what the table cannot tell from a flag's name. */
    static void check(Arguments arguments, Consumer<String> warnings) {
        arguments.checkSupport(warnings);
        TaskFlags.of(arguments);
        if (arguments.operands().isEmpty()) {
            throw new SlurmFailure("No command given to execute.");
        }
        if (arguments.operands().contains(":")) {
            throw new SlurmFailure("heterogeneous steps are not supported on Muster: start one srun for each program");
        }
        String mpi = arguments.get("mpi").orElse("none");
        if (!mpi.equals("none")) {
            throw new SlurmFailure("--mpi=" + mpi + " is not supported on Muster: start an MPI program with mpirun");
        }
        if (!arguments.get("cpu-bind").orElse("none").matches("q|quiet|((q|quiet|v|verbose),)?no(ne)?")) {
            warnings.accept("--cpu-bind is ignored: Muster does not bind tasks to cores; use taskset");
        }
    }
}
