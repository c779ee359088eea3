package io.muster.vm.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.muster.api.job.Resources;
import io.muster.protocol.process.PodVariables;
import io.muster.protocol.process.WorkerSpec;
import io.muster.settings.KubernetesSettings;
import io.muster.settings.SettingsReader;
import io.muster.vm.RecordingListener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerPodFactoryTest {
    private static final KubernetesSettings SETTINGS =
            new KubernetesSettings("batch", "muster", "http://muster:8080", "agent", null, null);
    private static final String SHAPED = """
            provider: kubernetes
            image: image
            pricePerHour: 1
            template:
              spec:
                nodeSelector: {team: ml}
                tolerations: [{key: batch}]
                affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: any}]}]}}}
                containers:
                  - name: main
                    env: [{name: A, value: pool}, {name: B, value: pool}]
                    resources: {limits: {memory: 1Gi, nvidia.com/gpu: 1, ephemeral-storage: 5Gi}}
            shapes:
              small: {cpu: 500m, memory: 2Gi}
              capped: {cpu: 2, template: {spec: {containers: [{resources: {limits: {cpu: 1}}}]}}}
              amd: {gpu: 1, template: {spec: {containers: [{resources: {limits: {amd.com/gpu: 1}}}]}}}
              a100:
                cpu: 8
                memory: 32G
                gpu: 2
                template:
                  spec:
                    nodeSelector: {gpu: a100}
                    tolerations: [{key: nvidia.com/gpu}]
                    affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone}]}]}}}
                    containers: [{image: cuda, env: [{name: B, value: shape}]}, {name: sidecar, image: exporter}]
            volumes:
              imagenet: {mountPath: /data/imagenet, readOnly: true, persistentVolumeClaim: {claimName: images}}
              Scratch_1: {mountPath: /scratch, subPath: ml, nfs: {server: files, path: /export}}
            """;

    private static WorkerPodFactory factory(String pool) {
        byte[] file = ("pools:\n  default:\n" + pool.indent(4)).getBytes(UTF_8);
        return new WorkerPodFactory(
                SETTINGS, SettingsReader.readSchedulerSettings(file).pools());
    }

    private static Pod pod(String pool, String shape, String... mounts) {
        return factory(pool)
                .build(
                        new WorkerSpec("w-1", "default", "", "", null, shape, Resources.NONE, List.of(mounts)),
                        List.of());
    }

    private static Container workerOf(Pod pod) {
        return pod.getSpec().getContainers().get(0);
    }

    private static Map<String, Quantity> amounts(String... namesAndAmounts) {
        Map<String, Quantity> amounts = new HashMap<>();
        for (int i = 0; i < namesAndAmounts.length; i += 2) {
            amounts.put(namesAndAmounts[i], new Quantity(namesAndAmounts[i + 1]));
        }
        return amounts;
    }

    @Test
    void aShapeSetsTheRequestsAndLimitsAndItsTemplateIsMergedOverThePools() {
        Pod pod = pod(SHAPED, "a100");
        Container worker = workerOf(pod);

        assertThat(pod.getMetadata().getLabels()).containsEntry("muster.io/shape", "a100");
        assertThat(worker.getResources().getRequests())
                .isEqualTo(amounts("cpu", "8", "memory", "32G", "nvidia.com/gpu", "2"));
        assertThat(worker.getResources().getLimits())
                .isEqualTo(amounts("memory", "32G", "nvidia.com/gpu", "2", "ephemeral-storage", "5Gi"));
        assertThat(pod.getSpec().getNodeSelector()).isEqualTo(Map.of("team", "ml", "gpu", "a100"));
        assertThat(pod.getSpec().getTolerations()).map(Toleration::getKey).containsExactly("batch", "nvidia.com/gpu");
        assertThat(pod.getSpec().getAffinity().toString()).contains("key=zone").doesNotContain("key=any");
        assertThat(pod.getSpec().getContainers())
                .extracting(Container::getName, Container::getImage)
                .containsExactly(tuple("main", "cuda"), tuple("sidecar", "exporter"));
        assertThat(worker.getEnv())
                .map(variable -> variable.getName() + "=" + variable.getValue())
                .contains("A=pool", "B=shape")
                .doesNotContain("B=pool")
                .noneMatch(variable -> variable.startsWith("NVIDIA"));
    }

    @Test
    void aShapeWithoutGpusNeitherAsksForNorSeesAny() {
        Container worker = workerOf(pod(SHAPED, "small"));

        assertThat(worker.getResources().getLimits()).isEqualTo(amounts("memory", "2Gi", "ephemeral-storage", "5Gi"));
        assertThat(worker.getEnv()).contains(new EnvVar("NVIDIA_VISIBLE_DEVICES", "void", null));
    }

    @Test
    void aTemplateMayAskForACpuLimitOrAnotherMakersGpus() {
        assertThat(workerOf(pod(SHAPED, "capped")).getResources().getLimits())
                .containsAllEntriesOf(amounts("cpu", "2", "memory", "1Gi"));
        assertThat(workerOf(pod(SHAPED.replace("nvidia.com/gpu: 1, ", ""), "amd"))
                        .getResources()
                        .getLimits())
                .containsKey("amd.com/gpu")
                .doesNotContainKey("nvidia.com/gpu");
    }

    @Test
    void aPodThatIsKilledForItsMemoryNamesItsShapeAndLimit() {
        Pod pod = pod(SHAPED, "small");
        pod.setStatus(new KubernetesSerialization()
                .unmarshal(
                        "containerStatuses: [{name: main, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]",
                        PodStatus.class));
        RecordingListener listener = new RecordingListener();

        PodStatusReader.report(pod, "w-1", listener);

        assertThat(listener.reports())
                .containsExactly("exhausted w-1: ran out of memory (OOMKilled): shape small has a limit of 2Gi");
    }

    @Test
    void theAgentLearnsOfItsPodsLogAndGracePeriod() {
        String plain = "provider: kubernetes\nimage: image\npricePerHour: 1\n";
        String changed = plain + "podLog: false\ntemplate: {spec: {terminationGracePeriodSeconds: 600}}";

        assertThat(workerOf(pod(plain, null)).getEnv())
                .contains(
                        new EnvVar(PodVariables.LOG, "true", null), new EnvVar(PodVariables.GRACE_PERIOD, "30", null));
        assertThat(workerOf(pod(changed, null)).getEnv())
                .contains(
                        new EnvVar(PodVariables.LOG, "false", null),
                        new EnvVar(PodVariables.GRACE_PERIOD, "600", null));
    }

    @Test
    void anImageWithTheAgentNeedsNoInitContainerButAJobsOwnImageDoes() {
        String pool = "provider: kubernetes\nimage: image\npricePerHour: 1\nagentInImage: true";
        Pod own = factory(pool)
                .build(new WorkerSpec("w-1", "default", "", "", "other", null, Resources.NONE, List.of()), List.of());

        assertThat(pod(pool, null).getSpec().getInitContainers()).isEmpty();
        assertThat(workerOf(pod(pool, null)).getCommand())
                .containsExactly("/bin/sh", "/opt/muster-agent/start", "/muster");
        assertThat(own.getSpec().getInitContainers()).hasSize(1);
        assertThat(workerOf(own).getCommand()).containsExactly("/bin/sh", "/muster/start");
    }

    @Test
    void withoutAFixedUserTheClusterChoosesAnyButRoot() {
        assertThat(pod(SHAPED + "fixedUser: false", "small").getSpec().getSecurityContext())
                .extracting("runAsUser", "runAsGroup", "runAsNonRoot")
                .containsExactly(null, null, true);
    }

    @Test
    void aPodHasOnlyTheVolumesOfItsKind() {
        Pod pod = pod(SHAPED, "small", "Scratch_1", "imagenet");

        assertThat(workerOf(pod).getVolumeMounts())
                .extracting(
                        VolumeMount::getName,
                        VolumeMount::getMountPath,
                        VolumeMount::getSubPath,
                        VolumeMount::getReadOnly)
                .contains(
                        tuple("muster-mount-0", "/scratch", "ml", false),
                        tuple("muster-mount-1", "/data/imagenet", null, true));
        assertThat(pod.getSpec().getVolumes().get(0).getNfs().getServer()).isEqualTo("files");
        assertThat(pod.getSpec().getVolumes().get(1).getPersistentVolumeClaim().getClaimName())
                .isEqualTo("images");
        assertThat(pod(SHAPED, "small").getSpec().getVolumes()).allMatch(volume -> volume.getEmptyDir() != null);
        assertThatThrownBy(() -> pod(SHAPED, "small", "removed")).hasMessageContaining("no longer has");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "pricePerHour: 1 | pricePerHour: 2 | ''",
                "cpu: 500m | maxWorkers: 3, cpu: 0.5 | ''",
                "memory: 2Gi | memory: 3Gi | small,mounting",
                "small: | tiny: | small,mounting",
                "{gpu: a100} | {gpu: h100} | a100",
                "claimName: images | claimName: other | mounting",
                "server: files | server: other | ''",
                "pricePerHour: 1 | 'pricePerHour: 1\npodLog: false' | small,a100,mounting",
                "pricePerHour: 1 | 'pricePerHour: 1\nagentInImage: true' | small,a100,mounting",
                "pricePerHour: 1 | 'pricePerHour: 1\nfixedUser: false' | small,a100,mounting",
                "team: ml | team: ai | small,a100,mounting"
            })
    void aChangeOutdatesOnlyThePodsThatItAffects(String before, String after, String outdated) {
        Map<String, Pod> pods = Map.of(
                "small",
                pod(SHAPED, "small"),
                "a100",
                pod(SHAPED, "a100"),
                "mounting",
                pod(SHAPED, "small", "imagenet"));
        assertThat(SHAPED).contains(before);
        WorkerPodFactory changed = factory(SHAPED.replace(before, after));

        assertThat(Stream.of("small", "a100", "mounting")
                        .filter(name -> !changed.isCurrent(pods.get(name)))
                        .collect(Collectors.joining(",")))
                .isEqualTo(outdated);
    }

    @Test
    void aPodWithoutAShapeHasTheHashOfTheFirstReleaseUntilItsPoolListsShapes() {
        String plain = "provider: kubernetes\nimage: image\npricePerHour: 1\n";
        Pod pod = pod(plain, null);

        assertThat(pod.getMetadata().getAnnotations())
                .containsEntry("muster.io/template", "73c72442-482c-3536-bc62-97bdb6fd90a4");
        assertThat(workerOf(pod).getResources()).isNull();
        assertThat(factory(plain + "volumes: {a: {mountPath: /a, emptyDir: {}}}")
                        .isCurrent(pod))
                .isTrue();
        assertThat(factory(plain + "shapes: {small: {cpu: 1}}").isCurrent(pod)).isFalse();
    }
}
