package io.muster.slurm.submit;

import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.OptionTable;

/** The flags that sbatch and srun share. */
public final class AllocationOptions {
    public static final OptionTable TABLE = OptionTable.failingWith(255)
            .honour("-h --help", "--usage", "-V --version", "-Q --quiet", "-v --verbose")
            .honour("-J --job-name=", "-A --account=", "-p --partition=", "--comment=", "--wckey=")
            .honour("-N --nodes=", "-n --ntasks=", "--ntasks-per-node --tasks-per-node=")
            .honour("-c --cpus-per-task=", "--mincpus=", "-O --overcommit", "--exclusive[=]")
            .honour("--mem=", "--mem-per-cpu=", "--mem-per-gpu=")
            .honour("--gres=", "-G --gpus=", "--gpus-per-node=", "--gpus-per-task=", "--gpu-bind=")
            .honour("--cpus-per-gpu=", "--ntasks-per-gpu=", "-m --distribution=", "--spread-job", "--use-min-nodes")
            .honour("-t --time=", "--signal=", "-b --begin=", "-H --hold", "-d --dependency=")
            .honour("-D --chdir=", "--export=", "-i --input=", "-o --output=", "-e --error=", "--open-mode=")
            .honour("--container-image=", "--mounts=", "--reservation=")
            .warnOf("Muster sends no mail; a queue's webhooks tell of its jobs", "--mail-type=", "--mail-user=")
            .warnOf("limits and shares belong to the queue, which --account chooses", "-q --qos=")
            .warnOf("set a priority with 'muster update --priority'", "--priority=", "--nice[=]")
            .warnOf("set a deadline with 'muster update --deadline'", "--deadline=")
            .warnOf("the job always gets its whole --time", "--time-min=")
            .warnOf("workers are leased as jobs need them", "--reboot", "--delay-boot=")
            .warnOf("a worker runs one job at a time", "-s --oversubscribe", "--mcs-label=")
            .warnOf("a job that loses a worker starts again, unless it has --no-requeue", "-k --no-kill[=]")
            .warnOf("the pool decides where workers run; choose one with --partition", "--prefer=", "--contiguous")
            .warnOf("the pool decides where workers run; choose one with --partition", "--switches=", "--network=")
            .warnOf("the pool decides where workers run; choose one with --partition", "--tmp=", "--gres-flags=")
            .warnOf(
                    "Muster does not bind to sockets or cores; size a task with --cpus-per-task",
                    "--hint=",
                    "--mem-bind=",
                    "-B --extra-node-info=",
                    "--sockets-per-node=",
                    "--cores-per-socket=",
                    "--threads-per-core=",
                    "--ntasks-per-core=",
                    "-S --core-spec=",
                    "--thread-spec=")
            .warnOf("Muster sets no clock speeds; the pool's machines do", "--cpu-freq=", "--gpu-freq=", "--power=")
            .warnOf("'muster status' shows what a job used", "--profile=", "--acctg-freq=")
            .warnOf("a job has its worker's limits; call ulimit in the script", "--propagate[=]")
            .refuse("choose a pool with --partition, or a GPU with --gpus=TYPE:N", "-C --constraint=")
            .refuse(
                    "Muster knows no sockets; use the flag's -per-node form",
                    "--ntasks-per-socket=",
                    "--gpus-per-socket=")
            .refuse("Muster counts no licences; limit the jobs with an array's % or a queue's quota", "-L --licenses=")
            .refuse("a service is one cluster; name it in MUSTER_SERVER", "-M --clusters=", "--cluster-constraint=")
            .refuse("a job runs as its worker's user", "--uid=", "--gid=")
            .refuse("there are no burst buffers; use a volume of the pool", "--bb=", "--bbf=")
            .refuse("name an image with --container-image", "--container=")
            .refuse("name volumes of the pool with --mounts", "--container-mounts=")
            .refuse("submit with --hold to check a job, and then cancel it", "--test-only")
            .refuse("a worker has no name before it is leased; use --nodes", "-F --nodefile=");

    private AllocationOptions() {}

    /** Returns true if it has printed either. For sbatch and srun, {@code --usage} prints the whole help. */
    public static boolean printHelpOrVersion(Arguments arguments, OptionTable table, String usage) {
        if (arguments.has("version")) {
            System.out.println(Invocation.VERSION);
        } else if (arguments.has("help") || arguments.has("usage")) {
            System.out.println(table.help(usage));
        }
        return arguments.lastOf("version", "help", "usage").isPresent();
    }
}
