package io.muster.vm.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.muster.api.job.Resources;
import io.muster.settings.KubernetesSettings;
import io.muster.settings.PoolSettings;
import io.muster.settings.PoolVolume;
import io.muster.settings.Shape;
import io.muster.settings.WorkerTemplate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The part of a pool's settings from which one kind of pod is made.
 *
 * @param shape null in a pool that lists no shapes
 */
record PodRecipe(WorkerTemplate template, @Nullable Shape shape, List<PoolVolume> volumes) {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    /** Returns nothing if the pool lacks the shape or one of the volumes. */
    static Optional<PodRecipe> find(PoolSettings pool, @Nullable String shapeName, List<String> mounts) {
        WorkerTemplate template = requireNonNull(pool.template());
        Shape shape = pool.shapes().find(shapeName).orElse(null);
        if ((shapeName != null && shape == null) || !template.volumes().keySet().containsAll(mounts)) {
            return Optional.empty();
        }
        List<PoolVolume> volumes = mounts.stream()
                .map(name -> requireNonNull(template.volumes().get(name)))
                .toList();
        return Optional.of(new PodRecipe(template, shape, volumes));
    }

    /** Returns a new template, whose first container is the worker. */
    PodTemplateSpec podTemplate() {
        Map<?, ?> fields = parse(template.pod());
        if (template.image() != null) {
            fields = TemplateMerge.merge(fields, withWorker(Map.of("image", template.image())));
        }
        if (shape != null) {
            fields = TemplateMerge.merge(fields, parse(shape.template()));
        }
        PodTemplateSpec pod = JSON.unmarshal(JSON.asJson(fields), PodTemplateSpec.class);
        Container worker = pod.getSpec().getContainers().get(0);
        if (shape != null) {
            ShapeResources.apply(shape.resources(), worker);
        }
        addVolumes(pod.getSpec(), worker);
        if (template.serviceAccount() != null) {
            pod.getSpec().setServiceAccountName(template.serviceAccount());
        }
        return pod;
    }

    /**
     * Changes when a running pod should be replaced, and so not with a price, a maximum or another shape. For a pool that
     * uses only the settings of release 0.1.0, it is the value that release gave its pods.
     */
    String digest(KubernetesSettings settings) {
        StringBuilder text = new StringBuilder(
                String.join("\n", template.image(), template.pod(), settings.agentImage(), settings.server()));
        if (shape != null) {
            Resources size = shape.resources();
            text.append('\n')
                    .append(Arrays.asList(
                            size.milliCpus(), size.memoryBytes(), size.gpus(), size.gpuType(), shape.template()));
        }
        volumes.forEach(volume -> text.append('\n')
                .append(Arrays.asList(volume.mountPath(), volume.subPath(), volume.readOnly(), volume.source())));
        if (template.serviceAccount() != null) {
            text.append("\nserviceAccount ").append(template.serviceAccount());
        }
        text.append(template.podLog() ? "" : "\nno podLog").append(template.fixedUser() ? "" : "\nno fixedUser");
        text.append(template.agentInImage() ? "\nagentInImage" : "");
        return UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8)).toString();
    }

    private static Map<?, ?> parse(String json) {
        return JSON.unmarshal(json, Map.class);
    }

    private static Map<?, ?> withWorker(Map<String, String> container) {
        return Map.of("spec", Map.of("containers", List.of(container)));
    }

    /** The pool's names for its volumes need not be valid in a pod, so these are numbered. */
    private void addVolumes(PodSpec spec, Container worker) {
        for (int i = 0; i < volumes.size(); i++) {
            PoolVolume given = volumes.get(i);
            Volume volume = JSON.unmarshal(given.source(), Volume.class);
            volume.setName("muster-mount-" + i);
            spec.getVolumes().add(volume);
            worker.getVolumeMounts()
                    .add(new VolumeMountBuilder()
                            .withName(volume.getName())
                            .withMountPath(given.mountPath())
                            .withSubPath(given.subPath())
                            .withReadOnly(given.readOnly())
                            .build());
        }
    }
}
