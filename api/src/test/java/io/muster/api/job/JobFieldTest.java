package io.muster.api.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Json;
import io.muster.api.feature.FeatureLevel;
import java.lang.reflect.RecordComponent;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Fails when a component of {@link JobSpec} is missing from, or wired wrongly in, the reader or the builder. */
class JobFieldTest {
    private static final JobSpec DEFAULTS =
            JobSpec.builder(JobCommand.shell("default")).build();

    /** No field has its default here, and no two fields of one type are equal, except the booleans. */
    private static final JobSpec EVERY_FIELD =
            JobFile.read("""
            id: the-id
            name: the-name
            tasks: 4
            command: [the, command]
            mpi: true
            env: {THE_ENV: "1"}
            unset: [THE_UNSET]
            secrets: [THE_SECRET]
            workdir: /the/workdir
            pool: the-pool
            queue: the-queue
            timeLimit: 30m
            gracePeriod: 5s
            retries: 2
            maxAttempts: 3
            labels: {the-label: "2"}
            estimate: 20m
            priority: -5
            preemptible: true
            deadline: 2h
            after: [the-after, another]
            afterAny: [the-after-any]
            image: the/image
            resources: {cpu: 500m, memory: 16 GB, gpu: 2, gpuType: a100}
            minTasks: 1
            processesPerTask: 6
            mounts: [the-volume]
            endsWith: rank0
            silenceLimit: 10m
            stopSignal: INT
            warnBefore: 2m
            warnSignal: SIGUSR2
            signalTo: all
            upload: sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
            outputs: [the-output]
            inputs: [the-after]
            checkpoint: true
            array: 0-199%4
            speculate: 10%
            hold: true
            startAfter: 1h
            sealedEnv: the-sealed-env
            apiToken: true
            reservation: the-reservation
            replicas: 7
            quorum: 5
            maxReplicas: 9
            adaptive: true
            """.getBytes(UTF_8)).jobs().get(0);

    private static final Set<String> FIELDS_OF_THE_FIRST_RELEASE = Set.of(
            ("id name tasks command mpi env secrets workdir pool queue timeLimit gracePeriod retries maxAttempts labels "
                            + "estimate priority preemptible deadline after afterAny image")
                    .split(" "));

    static Stream<RecordComponent> components() {
        return Stream.of(JobSpec.class.getRecordComponents());
    }

    static Stream<RecordComponent> optionalComponents() {
        return components().filter(component -> !component.getName().equals("command"));
    }

    @Test
    void everyComponentIsDeclaredOnce() {
        assertThat(JobField.names())
                .containsExactlyInAnyOrderElementsOf(
                        components().map(RecordComponent::getName).toList());
    }

    @ParameterizedTest
    @MethodSource("components")
    void everyFieldIsReadFromAJobFile(RecordComponent component) throws ReflectiveOperationException {
        assertThat(valueOf(component, EVERY_FIELD))
                .as("%s in EVERY_FIELD", component.getName())
                .isNotEqualTo(valueOf(component, DEFAULTS));
    }

    @ParameterizedTest
    @MethodSource("optionalComponents")
    void everyFieldHasASetterThatChangesOnlyThatField(RecordComponent changed) throws ReflectiveOperationException {
        JobSpec.Builder builder = DEFAULTS.toBuilder();

        JobSpec.Builder.class
                .getMethod(changed.getName(), changed.getType())
                .invoke(builder, valueOf(changed, EVERY_FIELD));

        JobSpec job = builder.buildUnchecked();
        for (RecordComponent component : components().toList()) {
            JobSpec expected = component.getName().equals(changed.getName()) ? EVERY_FIELD : DEFAULTS;
            assertThat(valueOf(component, job)).as(component.getName()).isEqualTo(valueOf(component, expected));
        }
    }

    @ParameterizedTest
    @MethodSource("optionalComponents")
    void aFieldThatTheFirstReleaseLacksNeedsAHigherFeatureLevel(RecordComponent field)
            throws ReflectiveOperationException {
        JobSpec.Builder builder = DEFAULTS.toBuilder();
        JobSpec.Builder.class.getMethod(field.getName(), field.getType()).invoke(builder, valueOf(field, EVERY_FIELD));

        assertThat(FeatureLevel.neededBy(builder.buildUnchecked()) == FeatureLevel.FIRST)
                .as("whether %s needs only the first level", field.getName())
                .isEqualTo(FIELDS_OF_THE_FIRST_RELEASE.contains(field.getName()));
    }

    @Test
    void everyFieldSurvivesACopyAndAJsonRoundTrip() {
        assertThat(EVERY_FIELD.toBuilder().build()).isEqualTo(EVERY_FIELD);
        assertThat(Json.read(Json.write(EVERY_FIELD), JobSpec.class)).isEqualTo(EVERY_FIELD);
        assertThat(JobFile.read(Json.write(EVERY_FIELD)).jobs()).containsExactly(EVERY_FIELD);
    }

    @Test
    void aJobWithDefaultsIsWrittenWithOnlyTheFieldsThatEveryReleaseKnows() {
        assertThat(new String(Json.write(DEFAULTS), UTF_8))
                .isEqualTo("{\"tasks\":1,\"command\":\"default\",\"mpi\":false,\"env\":{},\"secrets\":[],"
                        + "\"gracePeriod\":\"30s\",\"retries\":0,\"maxAttempts\":10,\"labels\":{}}");
    }

    private static Object valueOf(RecordComponent component, JobSpec job) throws ReflectiveOperationException {
        return component.getAccessor().invoke(job);
    }
}
