package io.muster.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.muster.api.Json;
import io.muster.api.event.Event;
import io.muster.api.event.Rejection;
import io.muster.api.event.UsageRecord;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.ArrayView;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobUpdate;
import io.muster.api.job.JobView;
import io.muster.api.pool.WorkerView;
import io.muster.api.report.BudgetView;
import io.muster.harness.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the service against the JSON Schema and the AsyncAPI document in the release. */
class SchemasIT extends SharedService {
    /** The validator is given both files under this name, so it fetches nothing. */
    private static final String BASE = "https://schemas.invalid/";

    private static final String JOB = "job.schema.json";
    private static final String ASYNC_API = "asyncapi.yaml";

    @Override
    String settings() {
        return """
                costLabels: [project]
                pools: {default: {policy: backfill, maxWorkers: 1, pricePerHour: 3600, idleTimeout: 1s}}
                queues: {default: {maxPriority: 5}, warned: {budget: 0}}
                """;
    }

    @Test
    void everyRecordFitsOneMessageOfItsTopicAndEveryMessageIsSeen() {
        kafka.send("""
                {"id": "first", "queue": "warned", "command": "exit 3", "retries": 1, "labels": {"project": "p"}}""");
        kafka.send("""
                {"id": "full", "name": "n", "tasks": 1, "command": ["true"], "mpi": false, "env": {"A": 1},
                 "unset": ["B"], "secrets": [], "workdir": "/", "pool": "default", "timeLimit": "10m",
                 "gracePeriod": 5, "maxAttempts": 3, "estimate": "PT1S", "priority": 2, "preemptible": true,
                 "deadline": "2h", "after": [], "afterAny": "first"}""");
        kafka.send("{\"id\": \"long\", \"command\": \"echo up; sleep 600\", \"after\": [\"full\"]}");
        Await.until(() -> api.get("jobs/long").status(), status -> status == 200);
        api.awaitLines("long", 1);
        service.agents().forEach(ProcessHandle::destroyForcibly);
        Await.until(() -> kafka.eventTypes("long"), types -> types.contains("retrying"));
        kafka.send("{\"cancel\": \"long\"}");
        kafka.send("{\"id\": \"wide\", \"command\": \"true\", \"tasks\": 9, \"labels\": {\"a\": \"b\"}}");
        kafka.awaitRejection("muster.jobs", kafka.send("{\"cancel\": \"nobody\"}"));
        api.awaitEnd("long");
        kafka.send("""
                {"id": "many", "array": {"parameters": [{"A": 0}, {"A": 1}]}, "hold": true, "command": "exit $A"}""");
        kafka.send("{\"update\": \"many\", \"arrayLimit\": 1}");
        kafka.send("{\"release\": \"many\"}");
        api.awaitEnd("many");
        api.post("reservations", "{id: ahead, workers: 1, from: 1d, for: 1h}").expect(201);
        api.delete("reservations/ahead").expect(200);
        Await.until(() -> kafka.eventTypes("reservation/ahead"), types -> types.contains("cancelled"));
        Await.until(() -> api.workers("default"), List::isEmpty);
        Await.until(() -> kafka.eventTypes("warned"), types -> !types.isEmpty());

        document(ASYNC_API).path("channels").forEach(channel -> {
            List<String> messages = channel.path("messages").findValuesAsText("$ref");
            List<String> seen = new ArrayList<>();
            for (ConsumerRecord<String, String> record :
                    kafka.read(channel.path("address").asText())) {
                seen.add(messageOf(record, messages));
            }
            assertThat(seen).as(channel.path("address").asText()).containsAll(messages);
        });
    }

    private String messageOf(ConsumerRecord<String, String> record, List<String> messages) {
        JsonNode value = Json.read(record.value().getBytes(UTF_8), JsonNode.class);
        List<String> problems = new ArrayList<>();
        List<String> fitting = new ArrayList<>();
        for (String message : messages) {
            List<?> errors = schema(ASYNC_API + message + "/payload").validate(value);
            errors.forEach(error -> problems.add(message + ": " + error));
            if (errors.isEmpty()) {
                fitting.add(message);
            }
        }
        assertThat(fitting).as("%s; %s", value, problems).hasSize(1);
        String headers = fitting.get(0) + "/headers";
        if (!document(ASYNC_API).at(headers.substring(1)).isMissingNode()) {
            ObjectNode given = Json.newMapper().createObjectNode();
            record.headers().forEach(header -> given.put(header.key(), new String(header.value(), UTF_8)));
            assertThat(schema(ASYNC_API + headers).validate(given)).isEmpty();
        }
        return fitting.get(0);
    }

    @Test
    void theSchemaOfAJobHasEveryFieldAndNoOther() {
        assertThat(document(JOB).path("properties").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(fieldsOf(JobSpec.class));
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Event.class,
                JobView.class,
                AttemptView.class,
                ArrayView.class,
                ArrayElement.class,
                JobUpdate.class,
                WorkerView.class,
                BudgetView.class,
                UsageRecord.class,
                Rejection.class
            })
    void theDocumentHasEveryFieldOfWhatIsPublished(Class<?> type) {
        assertThat(document(ASYNC_API)
                        .at("/components/schemas/" + type.getSimpleName() + "/properties")
                        .fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(fieldsOf(type));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{command: []}",
                "{command: a, taks: 2}",
                "{command: a, tasks: 0}",
                "{command: a, name: null}",
                "{command: a, id: a b}",
                "{command: a, retries: 1000}",
                "{command: a, timeLimit: soon}",
                "{command: a, env: {A=B: c}}",
                "{command: a, priority: 1000001}"
            })
    void theSchemaAndTheServiceRefuseTheSameJobs(String job) throws IOException {
        assertThat(schema(JOB).validate(new YAMLMapper().readTree(job))).isNotEmpty();
        api.post("jobs", job).expect(400);
    }

    @Test
    void theExampleJobFitsTheSchema() throws IOException {
        JsonNode hello = new YAMLMapper()
                .readTree(muster.installation().resolve("examples/hello.yaml").toFile());

        assertThat(schema(JOB).validate(hello)).isEmpty();
    }

    private static List<String> fieldsOf(Class<?> record) {
        return Stream.of(record.getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
    }

    private Schema schema(String location) {
        Map<String, String> files = Map.of(BASE + JOB, textOf(JOB), BASE + ASYNC_API, textOf(ASYNC_API));
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7, registry -> registry.schemas(files))
                .getSchema(SchemaLocation.of(BASE + location));
    }

    private JsonNode document(String name) {
        try {
            return new YAMLMapper().readTree(textOf(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String textOf(String name) {
        try {
            return Files.readString(muster.installation().resolve(Path.of("docs", "schemas", name)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
