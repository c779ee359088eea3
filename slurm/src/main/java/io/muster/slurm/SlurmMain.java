package io.muster.slurm;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.JsonWarmup;
import io.muster.client.ServerLookup;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.control.Scancel;
import io.muster.slurm.control.Scontrol;
import io.muster.slurm.query.Sacct;
import io.muster.slurm.query.Sacctmgr;
import io.muster.slurm.query.Sinfo;
import io.muster.slurm.query.Squeue;
import io.muster.slurm.srun.Srun;
import io.muster.slurm.step.StepdCommand;
import io.muster.slurm.stepd.Slurmstepd;
import io.muster.slurm.submit.Sbatch;
import java.io.IOException;
import java.util.List;

/** The entry point of every command in {@code bin/slurm}. The first argument is the command's name. */
public final class SlurmMain {
    private SlurmMain() {}

    public static void main(String[] args) {
        switch (args[0]) {
            case "sbatch", "squeue", "sacct", "scancel", "scontrol" -> JsonWarmup.startForReadingJobs();
            default -> {}
        }
        List<String> words = List.of(args);
        ApiClient client = new ApiClient(new ServerLookup(null, null)::resolve);
        System.exit(run(Invocation.ofThisProcess(words.get(0), words.subList(1, words.size()), client)));
    }

    static int run(Invocation invocation) {
        try {
            return dispatch(invocation);
        } catch (SlurmFailure failure) {
            invocation.error(String.valueOf(failure.getMessage()));
            return failure.exitCode();
        } catch (InvalidInputException | CommandFailure failure) {
            invocation.error(String.valueOf(failure.getMessage()));
            return 1;
        } catch (IOException | InterruptedException | RuntimeException failure) {
            invocation.error(Text.rootCauseMessage(failure));
            return 1;
        }
    }

    private static int dispatch(Invocation invocation) throws IOException, InterruptedException {
        return switch (invocation.program()) {
            case "sbatch" -> Sbatch.run(invocation);
            case "srun" -> Srun.run(invocation);
            case "squeue" -> Squeue.run(invocation);
            case "sacct" -> Sacct.run(invocation);
            case "sacctmgr" -> Sacctmgr.run(invocation);
            case "sinfo" -> Sinfo.run(invocation);
            case "scancel" -> Scancel.run(invocation);
            case "scontrol" -> Scontrol.run(invocation);
            case "slurmstepd" -> Slurmstepd.run(invocation);
            case StepdCommand.ATTACH -> Srun.attach(invocation);
            case StepdCommand.SIGNAL -> Slurmstepd.signal(invocation);
            // A machine that is moving to Muster still has Slurm's own, which would act on the old cluster.
            case "salloc" -> throw missing("'srun --pty bash' gives a shell in a job");
            case "sattach" -> throw missing("use 'srun --jobid=ID --overlap', or read the job's output file");
            case "sbcast" -> throw missing("use a shared volume, or 'srun cp'");
            case "sprio" -> throw missing("'muster status ID' says why a job waits");
            case "sstat" -> throw missing("'muster status ID' shows what a running job uses");
            default -> throw new SlurmFailure("there is no such command");
        };
    }

    private static SlurmFailure missing(String advice) {
        return new SlurmFailure("Muster does not have this command; " + advice);
    }
}
