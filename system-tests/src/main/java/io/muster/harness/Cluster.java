package io.muster.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A temporary namespace in the Kubernetes cluster that {@code MUSTER_TEST_KUBECONFIG} names. It enforces the Pod
 * Security level {@code restricted}.
 */
public final class Cluster implements AutoCloseable {
    public static final String KUBECONFIG = "MUSTER_TEST_KUBECONFIG";
    public static final String IMAGE_PREFIX = System.getenv().getOrDefault("MUSTER_TEST_IMAGE_PREFIX", "localhost");

    /** This image has bash, glibc, Open MPI, kcat, Python with submitit, and the MPI example as {@code pi}. It has no Java. */
    public static final String WORKER_IMAGE = IMAGE_PREFIX + "/worker:lab";

    /** That image, with the agent added by {@code examples/worker.Dockerfile}. */
    public static final String WORKER_WITH_AGENT_IMAGE = IMAGE_PREFIX + "/worker-with-agent:lab";

    private static final String RELEASE = "muster";
    private static final Pattern FORWARDED = Pattern.compile("from (127.0.0.1:\\d+)");

    private final Launcher tools;
    private final String namespace =
            "muster-test-" + UUID.randomUUID().toString().substring(0, 8);
    private final List<ChildProcess> forwards = new ArrayList<>();

    public Cluster(Path home) {
        tools = Launcher.ofThisBuild(home)
                .withVariable(
                        "KUBECONFIG",
                        Path.of(requireNonNull(System.getenv(KUBECONFIG), KUBECONFIG))
                                .toAbsolutePath()
                                .toString());
        kubectl("create", "namespace", namespace);
        kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted");
    }

    public String kubectl(String... arguments) {
        return outputOf(start("kubectl", arguments));
    }

    public void create(String manifest) {
        outputOf(start("kubectl", "create", "-f", "-").writeInput(manifest));
    }

    public String helm(String... arguments) {
        return outputOf(start("helm", arguments));
    }

    /** Installs or upgrades the chart, and returns a client of one of the new dispatchers. */
    public ApiClient install(String values) {
        return install(RELEASE, 2, values);
    }

    /** The release's name must contain "muster". Otherwise the chart adds that word to its resources' names. */
    public ApiClient install(String release, int dispatchers, String values) {
        outputOf(start(
                        "helm",
                        "upgrade",
                        "--install",
                        release,
                        Launcher.checkout() + "/helm/muster",
                        "--wait",
                        "--timeout=170s",
                        "--set=image.prefix=" + IMAGE_PREFIX + ",dispatcher.replicas=" + dispatchers,
                        "-f",
                        "-")
                .writeInput(values));
        kubectl("rollout", "status", "deployment/" + release);
        return portForward(
                release,
                Await.until(() -> dispatcherPods(release), pods -> pods.size() == dispatchers)
                        .get(0));
    }

    public List<String> dispatcherPods() {
        return dispatcherPods(RELEASE);
    }

    private List<String> dispatcherPods(String release) {
        String labels = "app.kubernetes.io/component=dispatcher,app.kubernetes.io/instance=" + release;
        return kubectl("get", "pods", "-l", labels, "-o", "name").lines().toList();
    }

    /** Returns {@code leader} or {@code standby}, or an empty text while the dispatcher is not ready. */
    public String roleOf(String pod) {
        String path =
                "/api/v1/namespaces/%s/pods/%s:8080/proxy/q/health/ready".formatted(namespace, pod.replace("pod/", ""));
        ChildProcess health = start("kubectl", "get", "--raw", path).awaitExit();
        return health.exitCode() == 0
                ? health.awaitJson(JsonNode.class).findPath("role").asText()
                : "";
    }

    public ApiClient portForward(String pod) {
        return portForward(RELEASE, pod);
    }

    private ApiClient portForward(String release, String pod) {
        ChildProcess forward = start("kubectl", "port-forward", pod, ":8080").awaitText("-> 8080");
        forwards.add(forward);
        String address = FORWARDED
                .matcher(forward.out())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        return new ApiClient("http://" + address, secret(release + "-auth", "token"));
    }

    public String secret(String name, String key) {
        return new String(
                Base64.getDecoder().decode(kubectl("get", "secret", name, "-o", "jsonpath={.data." + key + "}")),
                UTF_8);
    }

    public List<String> workerPods() {
        return kubectl("get", "pods", "-l", "muster.io/worker", "-o", "name")
                .lines()
                .toList();
    }

    public String namespace() {
        return namespace;
    }

    @Override
    public void close() {
        forwards.forEach(ChildProcess::close);
        kubectl("delete", "namespace", namespace, "--wait=false");
    }

    private ChildProcess start(String tool, String... arguments) {
        return tools.startCommand(Stream.concat(Stream.of(tool, "--namespace", namespace), Stream.of(arguments))
                .toList());
    }

    private static String outputOf(ChildProcess process) {
        if (process.awaitExit().exitCode() != 0) {
            throw new IllegalStateException("failed: " + process);
        }
        return process.out();
    }
}
