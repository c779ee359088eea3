package io.muster.vm.kubernetes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.CapabilitiesBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EmptyDirVolumeSource;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.SeccompProfileBuilder;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import io.muster.api.job.Resources;
import io.muster.protocol.AgentProtocol;
import io.muster.protocol.process.PodVariables;
import io.muster.protocol.process.WorkerSpec;
import io.muster.settings.KubernetesSettings;
import io.muster.settings.PoolSettings;
import io.muster.settings.Shape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds a worker's pod from its pool's template, its shape and its volumes. It adds the agent, and uses safe defaults where the template is
 * silent.
 */
final class WorkerPodFactory {
    static final String INSTANCE = "muster.io/instance";
    static final String WORKER = "muster.io/worker";
    static final String POOL = "muster.io/pool";
    static final String TEMPLATE = "muster.io/template";
    static final String SHAPE = "muster.io/shape";
    static final String MOUNTS = "muster.io/mounts";
    static final String AGENT_IN_IMAGE_PATH = "/opt/muster-agent";

    private static final String CONTAINER = "muster.io/container";
    private static final String AGENT_MOUNT_PATH = "/muster";
    private static final String SHARED_MEMORY = "/dev/shm";
    private static final long USER = 65_532;
    private static final long DEFAULT_GRACE_SECONDS = 30;

    private final KubernetesSettings settings;
    private final Map<String, PoolSettings> pools;

    WorkerPodFactory(KubernetesSettings settings, Map<String, PoolSettings> pools) {
        this.settings = settings;
        this.pools = pools;
    }

    /** Returns workers whose pods use every template, shape and volume, each under the name of the setting that it tries. */
    Map<String, WorkerSpec> samples() {
        Map<String, WorkerSpec> samples = new LinkedHashMap<>();
        pools.forEach((name, pool) -> {
            String prefix = "pools." + name;
            List<Shape> shapes = pool.shapes().listed();
            if (shapes.isEmpty()) {
                samples.put(prefix + ".template", sample(name, null, List.of()));
            }
            for (Shape shape : shapes) {
                samples.put(
                        prefix + ".shapes." + shape.name() + ", or the pool's template",
                        sample(name, shape.name(), List.of()));
            }
            String anyShape = shapes.isEmpty() ? null : shapes.get(0).name();
            for (String volume : requireNonNull(pool.template()).volumes().keySet()) {
                samples.put(prefix + ".volumes." + volume, sample(name, anyShape, List.of(volume)));
            }
        });
        return samples;
    }

    private static WorkerSpec sample(String pool, @Nullable String shape, List<String> mounts) {
        return new WorkerSpec("check", pool, "", "", null, shape, Resources.NONE, mounts);
    }

    static String workerOf(Pod pod) {
        return pod.getMetadata().getLabels().getOrDefault(WORKER, "");
    }

    /** A webhook may put its sidecar first. A pod of release 0.1.0 does not name its worker, but only that has the id. */
    static Container workerContainerOf(Pod pod) {
        String name = pod.getMetadata().getAnnotations().get(CONTAINER);
        List<Container> containers = pod.getSpec().getContainers();
        return containers.stream()
                .filter(container -> name != null
                        ? name.equals(container.getName())
                        : container.getEnv().stream()
                                .anyMatch(variable -> AgentProtocol.WORKER_VARIABLE.equals(variable.getName())))
                .findFirst()
                .orElse(containers.get(0));
    }

    String nameOf(String worker) {
        return settings.name() + "-" + worker;
    }

    /** Returns true if the pod was created from the current settings of its pool, its shape and its volumes. */
    boolean isCurrent(Pod pod) {
        Map<String, String> annotations = pod.getMetadata().getAnnotations();
        PoolSettings pool = pools.get(annotations.getOrDefault(POOL, ""));
        String shape = pod.getMetadata().getLabels().get(SHAPE);
        String mounts = annotations.get(MOUNTS);
        return pool != null
                && (shape != null || pool.shapes().listed().isEmpty())
                && PodRecipe.find(pool, shape, mounts == null ? List.of() : List.of(mounts.split(",", -1)))
                        .filter(recipe -> recipe.digest(settings.forPool(pool)).equals(annotations.get(TEMPLATE)))
                        .isPresent();
    }

    /** @throws IllegalArgumentException if the settings give no such pod */
    Pod build(WorkerSpec workerSpec, List<OwnerReference> owners) {
        PodRecipe recipe = Optional.ofNullable(pools.get(workerSpec.pool()))
                .flatMap(pool -> PodRecipe.find(pool, workerSpec.shape(), workerSpec.mounts()))
                .orElseThrow(() -> new IllegalArgumentException(
                        "pool " + workerSpec.pool() + " no longer has the shape or the volumes of this worker"));
        PodTemplateSpec given = recipe.podTemplate();
        PodSpec spec = given.getSpec();
        Container worker = spec.getContainers().get(0);
        worker.setName(requireNonNullElse(worker.getName(), "worker"));
        Optional.ofNullable(workerSpec.image()).ifPresent(worker::setImage);
        spec.setRestartPolicy("Never");
        spec.setAutomountServiceAccountToken(requireNonNullElse(spec.getAutomountServiceAccountToken(), false));
        spec.setEnableServiceLinks(requireNonNullElse(spec.getEnableServiceLinks(), false));
        if (Objects.equals(spec.getHostNetwork(), true)) {
            // Such a pod would otherwise use its node's resolver, which does not know the dispatcher's Service.
            spec.setDnsPolicy(requireNonNullElse(spec.getDnsPolicy(), "ClusterFirstWithHostNet"));
        }
        applySecurityDefaults(spec, worker, recipe.template().fixedUser());
        // The setting covers only the pool's images, so a job that names its own still needs the init container.
        injectAgent(spec, worker, workerSpec, recipe.template().agentInImage() && workerSpec.image() == null);
        describePodToAgent(spec, worker, recipe, workerSpec);
        addHomeUserAndSharedMemory(spec, worker);
        return new PodBuilder()
                .withMetadata(metadata(
                        requireNonNullElse(given.getMetadata(), new ObjectMeta()),
                        workerSpec,
                        worker.getName(),
                        recipe,
                        owners))
                .withSpec(spec)
                .build();
    }

    private KubernetesSettings settingsOf(WorkerSpec workerSpec) {
        return settings.forPool(requireNonNull(pools.get(workerSpec.pool())));
    }

    private ObjectMeta metadata(
            ObjectMeta given, WorkerSpec workerSpec, String container, PodRecipe recipe, List<OwnerReference> owners) {
        ObjectMeta metadata = new ObjectMetaBuilder()
                .withName(nameOf(workerSpec.id()))
                .withNamespace(settingsOf(workerSpec).namespace())
                .withOwnerReferences(owners)
                .addToLabels(given.getLabels())
                .addToLabels(INSTANCE, settings.name())
                .addToLabels(WORKER, workerSpec.id())
                .addToLabels(POOL, PodLabeler.labelValue(workerSpec.pool()))
                .addToAnnotations("kubectl.kubernetes.io/default-container", container)
                .addToAnnotations("cluster-autoscaler.kubernetes.io/safe-to-evict", "false")
                .addToAnnotations("karpenter.sh/do-not-disrupt", "true")
                .addToAnnotations(given.getAnnotations())
                .addToAnnotations(POOL, workerSpec.pool())
                .addToAnnotations(CONTAINER, container)
                .addToAnnotations(TEMPLATE, recipe.digest(settingsOf(workerSpec)))
                .build();
        metadata.getLabels().compute(SHAPE, (label, old) -> workerSpec.shape());
        metadata.getAnnotations()
                .compute(
                        MOUNTS,
                        (annotation, old) ->
                                workerSpec.mounts().isEmpty() ? null : String.join(",", workerSpec.mounts()));
        return metadata;
    }

    /** Applies Pod Security's restricted profile, except where the template says otherwise. */
    private static void applySecurityDefaults(PodSpec spec, Container worker, boolean fixedUser) {
        PodSecurityContext pod = requireNonNullElse(spec.getSecurityContext(), new PodSecurityContext());
        if (fixedUser) {
            pod.setRunAsUser(requireNonNullElse(pod.getRunAsUser(), USER));
            pod.setRunAsGroup(requireNonNullElse(pod.getRunAsGroup(), pod.getRunAsUser()));
        }
        pod.setSeccompProfile(requireNonNullElse(
                pod.getSeccompProfile(),
                new SeccompProfileBuilder().withType("RuntimeDefault").build()));
        SecurityContext container = requireNonNullElse(worker.getSecurityContext(), new SecurityContext());
        pod.setRunAsNonRoot(requireNonNullElse(
                pod.getRunAsNonRoot(),
                !Objects.equals(pod.getRunAsUser(), 0L) && !Objects.equals(container.getRunAsUser(), 0L)));
        if (!Objects.equals(container.getPrivileged(), true)) {
            container.setAllowPrivilegeEscalation(requireNonNullElse(container.getAllowPrivilegeEscalation(), false));
            container.setCapabilities(requireNonNullElse(
                    container.getCapabilities(),
                    new CapabilitiesBuilder().withDrop("ALL").build()));
        }
        spec.setSecurityContext(pod);
        worker.setSecurityContext(container);
    }

    private void injectAgent(PodSpec spec, Container worker, WorkerSpec workerSpec, boolean isInImage) {
        VolumeMount mount = new VolumeMountBuilder()
                .withName("muster")
                .withMountPath(AGENT_MOUNT_PATH)
                .build();
        spec.getVolumes()
                .add(new VolumeBuilder()
                        .withName(mount.getName())
                        .withEmptyDir(new EmptyDirVolumeSource())
                        .build());
        worker.getVolumeMounts().add(mount);
        worker.setArgs(List.of());
        if (isInImage) {
            worker.setCommand(List.of("/bin/sh", AGENT_IN_IMAGE_PATH + "/start", AGENT_MOUNT_PATH));
        } else {
            spec.getInitContainers().add(agentInstaller(worker, workerSpec, mount));
            worker.setCommand(List.of("/bin/sh", AGENT_MOUNT_PATH + "/start"));
        }
        worker.setTerminationMessagePolicy(
                requireNonNullElse(worker.getTerminationMessagePolicy(), "FallbackToLogsOnError"));
        workerSpec
                .agentVariables(settingsOf(workerSpec).server())
                .forEach((name, value) -> worker.getEnv().add(variable(name, value)));
        worker.getEnv()
                .add(new EnvVarBuilder()
                        .withName(AgentProtocol.ADDRESS_VARIABLE)
                        .withNewValueFrom()
                        .withNewFieldRef("v1", "status.podIP")
                        .endValueFrom()
                        .build());
    }

    private Container agentInstaller(Container worker, WorkerSpec workerSpec, VolumeMount mount) {
        return new ContainerBuilder()
                .withName("muster-agent")
                .withImage(settingsOf(workerSpec).agentImage())
                .withImagePullPolicy(settings.agentImagePullPolicy())
                .withArgs(AGENT_MOUNT_PATH)
                .withVolumeMounts(mount)
                // A quota requires resources on every container. An init container with the same ones adds nothing to
                // the pod's total.
                .withResources(worker.getResources())
                .withSecurityContext(worker.getSecurityContext())
                .build();
    }

    private static void describePodToAgent(PodSpec spec, Container worker, PodRecipe recipe, WorkerSpec workerSpec) {
        long grace = requireNonNullElse(spec.getTerminationGracePeriodSeconds(), DEFAULT_GRACE_SECONDS);
        String memory =
                ShapeResources.describeMemoryLimit(workerSpec.shape(), worker).orElse("");
        String messageFile = requireNonNullElse(worker.getTerminationMessagePath(), "/dev/termination-log");
        worker.getEnv()
                .addAll(List.of(
                        variable(WorkerSpec.MEMORY_LIMIT_VARIABLE, memory),
                        variable(
                                PodVariables.LOG,
                                Boolean.toString(recipe.template().podLog())),
                        variable(PodVariables.GRACE_PERIOD, Long.toString(grace)),
                        variable(PodVariables.TERMINATION_MESSAGE, messageFile)));
    }

    /**
     * MPI and PyTorch need a home, a user name and shared memory. A numeric user has neither of the first two, and a
     * container has only 64 MiB of the third.
     */
    private static void addHomeUserAndSharedMemory(PodSpec spec, Container worker) {
        for (EnvVar variable : List.of(variable("HOME", AGENT_MOUNT_PATH + "/home"), variable("USER", "muster"))) {
            if (worker.getEnv().stream().noneMatch(given -> variable.getName().equals(given.getName()))) {
                worker.getEnv().add(variable);
            }
        }
        if (worker.getVolumeMounts().stream().noneMatch(mount -> SHARED_MEMORY.equals(mount.getMountPath()))) {
            spec.getVolumes()
                    .add(new VolumeBuilder()
                            .withName("muster-shm")
                            .withNewEmptyDir()
                            .withMedium("Memory")
                            .endEmptyDir()
                            .build());
            worker.getVolumeMounts()
                    .add(new VolumeMountBuilder()
                            .withName("muster-shm")
                            .withMountPath(SHARED_MEMORY)
                            .build());
        }
    }

    private static EnvVar variable(String name, String value) {
        return new EnvVar(name, value, null);
    }
}
