package io.muster.vm.kubernetes;

import static io.muster.vm.kubernetes.PodStatusReader.formatCause;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Why a worker's image cannot be pulled, or cannot run the agent.
 *
 * @param mayPass false if the registry or the container runtime has said that the image itself is at fault
 */
record ImageProblem(String cause, boolean mayPass) {
    private static final Set<String> NEVER_PULLED = Set.of("InvalidImageName", "ErrImageNeverPull");

    /** What containerd and CRI-O say when a registry has answered. Many registries deny access to what does not exist. */
    private static final Pattern NO_SUCH_IMAGE = Pattern.compile(
            ": not found|manifest unknown|name unknown|no image found in|access denied|resource is denied|40[13] (Unauthorized|Forbidden)",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern NO_SHELL = Pattern.compile("/bin/sh.{0,40}(no such file|not found)");
    private static final Pattern NO_AGENT =
            Pattern.compile(WorkerPodFactory.AGENT_IN_IMAGE_PATH + "/start.{0,5}No such file");
    private static final Set<String> NOT_STARTED = Set.of("StartError", "ContainerCannotRun");
    private static final Set<Integer> COMMAND_CANNOT_RUN = Set.of(126, 127);

    static Optional<ImageProblem> of(ContainerState worker) {
        if (worker.getWaiting() != null) {
            return ofPull(worker.getWaiting());
        }
        return worker.getTerminated() == null ? Optional.empty() : ofStart(worker.getTerminated());
    }

    /** The kubelet may get over a first failure by itself. Before Kubernetes 1.32, only that one has the registry's answer. */
    private static Optional<ImageProblem> ofPull(ContainerStateWaiting waiting) {
        String reason = String.valueOf(waiting.getReason());
        boolean isBackingOff = reason.equals("ImagePullBackOff");
        boolean isCertain = NEVER_PULLED.contains(reason)
                || ((isBackingOff || reason.equals("ErrImagePull"))
                        && NO_SUCH_IMAGE
                                .matcher(String.valueOf(waiting.getMessage()))
                                .find());
        return isCertain || isBackingOff
                ? Optional.of(new ImageProblem(formatCause(reason, waiting.getMessage()), !isCertain))
                : Optional.empty();
    }

    private static Optional<ImageProblem> ofStart(ContainerStateTerminated end) {
        String message = String.valueOf(end.getMessage());
        if (message.contains("exec format error")) {
            return certain("the image is built for another processor than its node has", end);
        }
        if (NO_AGENT.matcher(message).find()) {
            return certain("the pool has agentInImage, but the image has no agent", end);
        }
        if (NO_SHELL.matcher(message).find()) {
            return certain("the image has no /bin/sh", end);
        }
        if (COMMAND_CANNOT_RUN.contains(Optional.ofNullable(end.getExitCode()).orElse(0))) {
            return certain("the agent cannot run in its container, which exited with code " + end.getExitCode(), end);
        }
        return NOT_STARTED.contains(String.valueOf(end.getReason()))
                ? Optional.of(new ImageProblem(formatCause(end.getReason(), end.getMessage()), true))
                : Optional.empty();
    }

    private static Optional<ImageProblem> certain(String cause, ContainerStateTerminated end) {
        return Optional.of(new ImageProblem(formatCause(cause, end.getMessage()), false));
    }
}
