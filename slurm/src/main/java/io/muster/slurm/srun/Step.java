package io.muster.slurm.srun;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.muster.api.Text;
import io.muster.api.job.ArrayElement;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.ShellQueries;
import io.muster.slurm.job.FileNames;
import io.muster.slurm.step.Background;
import io.muster.slurm.step.Channel;
import io.muster.slurm.step.JobAddress;
import io.muster.slurm.step.SignalOrder;
import io.muster.slurm.step.StepGrant;
import io.muster.slurm.step.StepLaunch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A step that has been granted. It starts the tasks on their nodes, carries their streams, and collects their exits. */
final class Step {
    /** A program that SIGPIPE kills exits with this code. */
    private static final int BROKEN_PIPE = 141;

    private final Invocation invocation;
    private final Arguments arguments;
    private final StepVariables variables;
    private final StepControl control;
    private final AtomicInteger worstExit = new AtomicInteger();

    private record Task(int id, TaskStream output, TaskStream error, StepStreams.Source input) {}

    private record Destination(Channel node, int task) {}

    Step(Invocation invocation, Arguments arguments, StepVariables variables, StepControl control) {
        this.invocation = invocation;
        this.arguments = arguments;
        this.variables = variables;
        this.control = control;
    }

    /** Returns the highest exit code of the tasks. */
    int run(JobAddress job, int gpusPerTask) throws IOException, InterruptedException {
        StepGrant grant = variables.grant();
        Path workdir =
                invocation.folder().resolve(arguments.get("chdir").orElse("")).normalize();
        // Every file is opened before any task starts, so that a wrong name wastes no work.
        List<Map<Integer, Task>> tasks = openStreams(workdir);
        Map<String, String> environment = variables.ofStep(invocation.environment());
        String prolog = ShellQueries.umaskAndLimits();
        Map<StepStreams.Source, List<Destination>> inputs = new HashMap<>();
        List<Background.Running> nodes = new ArrayList<>();
        for (int place = 0; place < tasks.size(); place++) {
            JobAddress.NodeAddress address = grant.addresses().get(place);
            Channel node = job.at(address.host(), address.port()).connect();
            node.send(new StepLaunch(
                    grant.step(),
                    arguments.operands(),
                    invocation.variable("PATH").orElse(""),
                    workdir.toString(),
                    prolog,
                    StepStreams.shareAFile(arguments),
                    environment,
                    variables.fromWorker(invocation.environment(), environment),
                    variables.tasksOn(place, gpusPerTask)));
            Map<Integer, Task> ofNode = tasks.get(place);
            String name = variables.nameOf(grant.shares().get(place));
            ofNode.forEach((id, task) -> inputs.computeIfAbsent(task.input(), any -> new ArrayList<>())
                    .add(new Destination(node, id)));
            nodes.add(Background.start(() -> follow(node, name, ofNode)));
        }
        inputs.forEach((source, destinations) -> Background.start(() -> copyInput(source, destinations)));
        nodes.forEach(Background.Running::await);
        return worstExit.get();
    }

    private List<Map<Integer, Task>> openStreams(Path workdir) {
        Map<String, String> job = invocation.environment();
        String array = job.get("SLURM_ARRAY_JOB_ID");
        FileNames ofJob = FileNames.ofBatch(
                job.getOrDefault("SLURM_JOB_ID", ""),
                array == null ? null : ArrayElement.parse(array + "_" + job.get("SLURM_ARRAY_TASK_ID")),
                job.getOrDefault("SLURM_JOB_NAME", ""),
                invocation.login(),
                "");
        StepStreams streams = new StepStreams(arguments, workdir, variables.taskCount());
        List<Map<Integer, Task>> tasks = new ArrayList<>();
        for (StepGrant.Share share : variables.grant().shares()) {
            Map<Integer, Task> ofNode = new HashMap<>();
            for (int id : share.tasks()) {
                FileNames names = ofJob.ofTask(variables.grant().step(), variables.nameOf(share), tasks.size(), id);
                ofNode.put(
                        id,
                        new Task(
                                id,
                                streams.outputOf(id, names),
                                streams.errorOf(id, names),
                                streams.inputOf(id, names)));
            }
            tasks.add(ofNode);
        }
        return tasks;
    }

    private void follow(Channel node, String name, Map<Integer, Task> tasks) {
        try (node) {
            for (int running = tasks.size(); running > 0; ) {
                Channel.Frame frame = node.receiveFrame();
                if (!deliver(frame, requireNonNull(tasks.get(frame.task())), name)) {
                    return;
                }
                running -= frame.kind() == Channel.Kind.EXIT ? 1 : 0;
            }
        } catch (IOException | RuntimeException e) {
            invocation.error("Node failure on " + name + ": " + Text.rootCauseMessage(e));
            fail(1);
        }
    }

    /** Returns false if the output cannot be written. That ends the step, whose result would have a gap. */
    private boolean deliver(Channel.Frame frame, Task task, String node) {
        try {
            switch (frame.kind()) {
                case STDOUT -> task.output().write(frame.content().array());
                case STDERR -> task.error().write(frame.content().array());
                default -> {
                    task.output().finish();
                    task.error().finish();
                    exited(
                            task.id(),
                            node,
                            Integer.parseInt(new String(frame.content().array(), UTF_8)));
                }
            }
            return true;
        } catch (IOException e) {
            boolean readerHasGone = "Broken pipe".equals(e.getMessage());
            if (!readerHasGone) {
                invocation.error("cannot write the output of task " + task.id() + ": " + e.getMessage());
            }
            fail(readerHasGone ? BROKEN_PIPE : 1);
            return false;
        }
    }

    private void exited(int task, String node, int code) {
        worstExit.accumulateAndGet(code, Math::max);
        if (code != 0) {
            invocation.error(node + ": task " + task + ": " + describe(code));
        }
        control.taskExited(code);
    }

    private void fail(int code) {
        worstExit.accumulateAndGet(code, Math::max);
        control.send(SignalOrder.KILL);
    }

    /** Java reports a signal as an exit code, so only the usual ones are taken for signals. */
    private static String describe(int code) {
        return switch (code) {
            case 130 -> "Interrupt";
            case 134 -> "Aborted";
            case 137 -> "Killed";
            case 138 -> "User defined signal 1";
            case 139 -> "Segmentation fault";
            case 140 -> "User defined signal 2";
            case 143 -> "Terminated";
            default -> "Exited with exit code " + code;
        };
    }

    /** Every task gets all of the input, and then its end. */
    private static void copyInput(StepStreams.Source source, List<Destination> destinations) {
        try (InputStream input = source.open()) {
            byte[] buffer = new byte[Channel.MAX_FRAME_BYTES];
            for (int length = input.read(buffer); length >= 0 && !destinations.isEmpty(); length = input.read(buffer)) {
                sendTo(destinations, Arrays.copyOf(buffer, length));
            }
        } catch (IOException unreadable) {
            // A closed standard input, as nohup leaves it, is an empty one.
        }
        sendTo(destinations, new byte[0]);
    }

    private static void sendTo(List<Destination> destinations, byte[] bytes) {
        for (Iterator<Destination> rest = destinations.iterator(); rest.hasNext(); ) {
            Destination next = rest.next();
            try {
                next.node().sendFrame(Channel.Kind.STDIN, next.task(), bytes);
            } catch (IOException nodeHasFinished) {
                rest.remove();
            }
        }
    }
}
