package io.muster.system;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.harness.ApiClient;
import io.muster.harness.Await;
import io.muster.harness.Cluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One release of the chart for all the tests of a class, in a namespace of its own. */
abstract class SharedHelmRelease {
    static Cluster cluster;
    static OtherNamespaces others;
    static ApiClient api;

    private static final String VALUES = """
            pools:
              default:
                image: %1$s
                maxWorkers: 8
                idleTimeout: 10m
                template:
                  spec:
                    containers: [{env: [{name: GENERATION, value: %2$s}], volumeMounts: [{name: work, mountPath: /work}]}]
                    securityContext: {fsGroup: 65532}
                    volumes: [{name: work, persistentVolumeClaim: {claimName: work}}]
              rationed: {image: %1$s, pricePerHour: 1, idleTimeout: 2s, template: {spec: {activeDeadlineSeconds: 3600}}}
              mixed: {image: %1$s, images: ['%3$s/jre:*'], maxWorkers: 2, idleTimeout: 10m, pricePerHour: 1}
              bare:
                image: %3$s/pause:lab
                images: ['localhost/*']
                pricePerHour: 1
                fixedUser: false
                template:
                  spec:
                    securityContext: {runAsUser: 1000680000, runAsGroup: 0}
                    containers: [{imagePullPolicy: Never, resources: {limits: {ephemeral-storage: 400Mi}}}]
              prepared: {image: %3$s/worker-with-agent:lab, agentInImage: true, idleTimeout: 0, pricePerHour: 1}
              unprepared: {image: %1$s, agentInImage: true, pricePerHour: 1}
              lab: {provider: external}
              late: {image: %1$s, pricePerHour: 3600, idleTimeout: 0, template: {spec: {nodeSelector: {muster.io/test: %4$s}}}}
              dead: {image: %1$s, pricePerHour: 1, template: {spec: {nodeSelector: {gpu: none}}}}
              partial: {image: %1$s, pricePerHour: 1, idleTimeout: 10m, template: {spec: {activeDeadlineSeconds: 3600}}}
              vanishing: {image: %1$s, pricePerHour: 1}
              unpullable: {image: 'localhost:1/absent:1', pricePerHour: 1}
              nowhere: {image: %1$s, pricePerHour: 1, leaseTimeout: 5s, template: {spec: {nodeSelector: {gpu: none}}}}
              small: {image: %1$s, pricePerHour: 1, idleTimeout: 0, template: {spec: {containers: [{resources: {limits: {memory: 200Mi}}}]}}}
              shaped: &shaped
                image: %1$s
                policy: backfill
                maxWorkers: 3
                idleTimeout: 10m
                template: {spec: {containers: [{env: [{name: SIZE, value: small}]}]}}
                shapes:
                  small: {cpu: 10m, memory: 200Mi, pricePerHour: 1}
                  large: {cpu: 20m, memory: 400Mi, pricePerHour: 2, template: {spec: {containers: [{env: [{name: SIZE, value: large}]}]}}}
                volumes:
                  words: {mountPath: /data/words, readOnly: true, queues: [vision], configMap: {name: words}}
              shaped-afcfs: {<<: *shaped, policy: afcfs}
              batch:
                image: %1$s
                policy: backfill
                maxWorkers: 4
                idleTimeout: 10m
                pricePerHour: 1
                template: {spec: {securityContext: {fsGroup: 65532}}}
                volumes: {work: {mountPath: /work, persistentVolumeClaim: {claimName: work}}}
              fallback:
                image: %1$s
                idleTimeout: 0
                shapes:
                  spot: {pricePerHour: 1, leaseTimeout: 3s, template: {spec: {nodeSelector: {spot: none}}}}
                  steady: {pricePerHour: 2, template: {spec: {containers: [{env: [{name: SIZE, value: steady}]}]}}}
            %5$s
            settings: {queues: {default: {}, vision: {}}, routes: {anywhere: {pools: [dark, east]}}}
            musterJobs: {enabled: true, namespaces: {%4$s: vision}}
            """;

    @TempDir
    static Path home;

    static String values(String generation) {
        return VALUES.formatted(
                Cluster.WORKER_IMAGE, generation, Cluster.IMAGE_PREFIX, cluster.namespace(), others.values());
    }

    @BeforeEach
    void install() {
        Prerequisites.requireInLab(
                System.getenv(Cluster.KUBECONFIG) != null, "a cluster named in " + Cluster.KUBECONFIG);
        if (cluster == null) {
            cluster = new Cluster(home);
            cluster.create("""
                    apiVersion: v1
                    kind: PersistentVolumeClaim
                    metadata: {name: work}
                    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
                    ---
                    apiVersion: v1
                    kind: ConfigMap
                    metadata: {name: words}
                    data: {first: hello}
                    ---
                    apiVersion: v1
                    kind: ResourceQuota
                    metadata: {name: only-pods-with-a-deadline}
                    spec: {hard: {pods: 5}, scopes: [Terminating]}
                    """);
            others = OtherNamespaces.create(cluster, home);
            api = cluster.install(values("first"));
        }
    }

    @AfterAll
    static void remove() {
        if (cluster != null) {
            cluster.close();
        }
        if (others != null) {
            others.close();
        }
    }

    static List<String> runSuccessfully(String job) {
        JobView ended = api.run(job);
        String output = api.logs(ended.id(), "");
        assertThat(ended.state()).as(ended.message() + "\n" + output).isEqualTo(JobState.SUCCEEDED);
        return output.lines().toList();
    }

    static void awaitMessage(String id, String words) {
        Await.until(() -> api.job(id).message(), message -> message.contains(words));
    }

    static void cancelAndAwaitNoWorkers(String id, String pool) {
        assertThat(api.post("jobs/" + id + "/cancel", "").as(JobView.class).attempts())
                .isEmpty();
        Await.until(() -> api.workers(pool), List::isEmpty);
    }

    /** Nothing inside a container can signal its first process, so this finds the process on the node. */
    static ProcessHandle processOf(String dispatcherPod) {
        String address = cluster.kubectl("get", dispatcherPod, "-o", "jsonpath={.status.podIP}");
        Optional<ProcessHandle> found = ProcessHandle.allProcesses()
                .filter(process ->
                        process.info().commandLine().orElse("").contains("\"advertise\":\"" + address + "\""))
                .findFirst();
        Prerequisites.requireInLab(found.isPresent(), "to run on the dispatchers' node");
        return found.orElseThrow();
    }

    /** Waits until one dispatcher leads and the other stands by. */
    static Map<Boolean, String> awaitPodByIsLeader(Function<String, ApiClient> connect) {
        return Await.until(
                () -> cluster.dispatcherPods().stream()
                        .collect(toMap(pod -> connect.apply(pod).isLeader(), pod -> pod, (one, other) -> one)),
                pods -> pods.size() == 2);
    }

    /** For a release with the certificate that {@link Certificates} has put in {@link #home}. */
    static ApiClient overTls(String dispatcherPod) {
        ApiClient plain = cluster.portForward(dispatcherPod);
        try {
            return new ApiClient(plain.url().replace("http:", "https:"), plain.token())
                    .trusting(Files.readString(home.resolve("ca.crt")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
