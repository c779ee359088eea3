package io.muster.settings;

import io.muster.api.InvalidInputException;
import io.muster.api.Quantities;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import io.muster.api.job.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The template for the pods of a Kubernetes pool.
 *
 * @param image overrides the image of the first container
 * @param pod a pod template as JSON, in which every scalar is a string
 * @param podSize the resources that the template gives its first container
 * @param volumes those that jobs may ask for, by name
 * @param serviceAccount overrides the one in the pod template
 * @param namespace null for {@code kubernetes.namespace}
 * @param cluster null for the dispatcher's own
 * @param podLog whether the output of tasks also goes to the pod's log
 * @param fixedUser false if the cluster chooses the user and group that the template leaves open, as OpenShift does
 * @param agentInImage whether the pool's own images have the agent, so that no init container need copy it
 */
public record WorkerTemplate(
        @Nullable String image,
        String pod,
        Resources podSize,
        Map<String, PoolVolume> volumes,
        @Nullable String serviceAccount,
        @Nullable String namespace,
        @Nullable RemoteCluster cluster,
        boolean podLog,
        boolean fixedUser,
        boolean agentInImage) {
    public WorkerTemplate {
        if (namespace != null) {
            KubernetesSettings.checkNamespace(namespace);
        }
        InvalidInputException.check(
                serviceAccount == null || serviceAccount.matches("[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?"),
                "serviceAccount",
                "must be at most 253 lower-case letters, digits, hyphens and dots");
    }

    static @Nullable WorkerTemplate read(ProviderName provider, Fields pool) {
        if (provider != ProviderName.KUBERNETES) {
            for (String name : List.of(
                    "image",
                    "template",
                    "volumes",
                    "serviceAccount",
                    "namespace",
                    "cluster",
                    "podLog",
                    "fixedUser",
                    "agentInImage")) {
                InvalidInputException.check(!pool.has(name), name, "needs provider: kubernetes");
            }
            return null;
        }
        InvalidInputException.check(
                pool.has("pricePerHour") || !pool.section("shapes").names().isEmpty(),
                "pricePerHour",
                "is required for a Kubernetes pool");
        InvalidInputException.check(
                !pool.has("cluster") || pool.isMapping("cluster"),
                "cluster",
                "must be a mapping with kubeconfig and server");
        Fields template = pool.section("template").allowOnly(List.of("metadata", "spec"));
        List<Fields> containers = template.section("spec").sections("containers");
        InvalidInputException.check(
                pool.has("image") || (!containers.isEmpty() && containers.get(0).has("image")),
                "image",
                "is required, here or in the template's first container");
        return new WorkerTemplate(
                pool.text("image").orElse(null),
                template.toJson(),
                containers.isEmpty() ? Resources.NONE : sizeOf(containers.get(0)),
                PoolVolume.readAll(pool.section("volumes")),
                pool.text("serviceAccount").orElse(null),
                pool.text("namespace").orElse(null),
                pool.has("cluster") ? RemoteCluster.read(pool.section("cluster")) : null,
                pool.get("podLog", Scalars::flag).orElse(true),
                pool.get("fixedUser", Scalars::flag).orElse(true),
                pool.get("agentInImage", Scalars::flag).orElse(false));
    }

    /** Says why a job of this queue cannot have these volumes in a pool with this template, if it cannot. */
    public static Optional<String> whyNotMountable(
            @Nullable WorkerTemplate template, List<String> mounts, String queue) {
        Map<String, PoolVolume> volumes = template == null ? Map.of() : template.volumes();
        for (String name : mounts) {
            PoolVolume volume = volumes.get(name);
            if (volume == null) {
                List<String> allowed = volumes.entrySet().stream()
                        .filter(other -> other.getValue().allows(queue))
                        .map(Map.Entry::getKey)
                        .toList();
                return Optional.of("has no volume " + Text.quote(name) + "; for queue " + queue + " it has "
                        + (allowed.isEmpty() ? "none" : Text.list(allowed, 20)));
            }
            if (!volume.allows(queue)) {
                return Optional.of("does not let queue " + queue + " mount volume " + name);
            }
        }
        return Optional.empty();
    }

    /** As in Kubernetes, a limit stands in for a request that is left out. */
    private static Resources sizeOf(Fields container) {
        try {
            Map<String, String> amounts =
                    new HashMap<>(container.section("resources").textMap("limits"));
            amounts.putAll(container.section("resources").textMap("requests"));
            return new Resources(
                    Quantities.parseCpus(amounts.getOrDefault("cpu", "0")),
                    Quantities.parseMemory(amounts.getOrDefault("memory", "0")),
                    Scalars.integer(amounts.getOrDefault("nvidia.com/gpu", "0")),
                    null);
        } catch (InvalidInputException e) {
            // Kubernetes judges the template. If Muster cannot read a size from it, the pool promises none.
            return Resources.NONE;
        }
    }
}
