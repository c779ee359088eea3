package io.muster.settings;

import static io.muster.api.InvalidInputException.check;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.document.Fields;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the pods of Kubernetes pools are created, and how they reach the dispatcher.
 *
 * @param namespace that of the pools that name none
 * @param name the prefix of the pods' names, and the label value that marks them as this service's
 * @param server the dispatcher's URL, as seen from a pod
 * @param owner a ConfigMap that owns the pods, so that deleting it deletes them. Each namespace of the
 *     dispatcher's cluster that has workers needs one of this name.
 */
public record KubernetesSettings(
        String namespace,
        String name,
        String server,
        String agentImage,
        @Nullable String agentImagePullPolicy,
        @Nullable String owner) {
    static final Pattern NAMESPACE = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

    private static final Pattern NAME = Pattern.compile("[a-z0-9]([-a-z0-9]{0,46}[a-z0-9])?");

    public KubernetesSettings {
        check(NAME.matcher(name).matches(), "name", "must be at most 48 lower-case letters, digits and hyphens");
        checkNamespace(namespace);
        checkServer(server);
    }

    /** Returns these settings with what the pool says of its own namespace and cluster. */
    public KubernetesSettings forPool(PoolSettings pool) {
        WorkerTemplate template = requireNonNull(pool.template());
        String poolNamespace = requireNonNullElse(template.namespace(), namespace);
        RemoteCluster cluster = template.cluster();
        if (cluster == null) {
            return new KubernetesSettings(poolNamespace, name, server, agentImage, agentImagePullPolicy, owner);
        }
        String image = requireNonNullElse(cluster.agentImage(), agentImage);
        return new KubernetesSettings(poolNamespace, name, cluster.server(), image, agentImagePullPolicy, null);
    }

    public PodLocation locationOf(PoolSettings pool) {
        WorkerTemplate template = requireNonNull(pool.template());
        RemoteCluster cluster = template.cluster();
        return new PodLocation(
                requireNonNullElse(template.namespace(), namespace),
                cluster == null ? null : cluster.kubeconfig(),
                cluster == null ? null : cluster.context());
    }

    static void checkNamespace(String namespace) {
        check(
                NAMESPACE.matcher(namespace).matches(),
                "namespace",
                "must be at most 63 lower-case letters, digits and hyphens");
    }

    static void checkServer(String server) {
        check(server.matches("https?://[^/\\s]+"), "server", "must be a URL such as http://muster.batch.svc:8080");
    }

    static KubernetesSettings read(Fields fields) {
        fields.allowOnly(List.of("namespace", "name", "server", "agentImage", "agentImagePullPolicy", "owner"));
        UnaryOperator<String> required =
                name -> fields.text(name).orElseThrow(() -> fields.error(name, "is required for a Kubernetes pool"));
        return fields.build(() -> new KubernetesSettings(
                required.apply("namespace"),
                fields.text("name").orElse("muster"),
                required.apply("server"),
                required.apply("agentImage"),
                fields.text("agentImagePullPolicy").orElse(null),
                fields.text("owner").orElse(null)));
    }
}
