package io.muster.dispatcher.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Json;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HeapEstimateTest {

    @Test
    void aJobCountsItsTasksAndEveryTextExceptIdPoolAndQueue() {
        JobSpec job = JobSpec.builder(JobCommand.of(List.of("x", "")))
                .id("a")
                .pool("p")
                .queue("q")
                .tasks(2)
                .timeLimit(Duration.ofHours(1))
                .name("x")
                .workdir("x")
                .image("x")
                .secrets(List.of("x"))
                .after(List.of("x"))
                .afterAny(List.of("x"))
                .unset(List.of("x"))
                .env(Map.of("x", "x"))
                .labels(Map.of("x", "x"))
                .buildUnchecked();

        assertThat(HeapEstimate.of(job)).isEqualTo(1000 + 2 * 100 + 12 * (64 + 1));
    }

    /** This fails for a new field of text, until the estimate counts it. */
    @Test
    void everyOtherFieldOfTextCounts() {
        JobSpec plain = JobSpec.builder(JobCommand.of(List.of("x"))).build();
        Map<Class<?>, Object> samples =
                Map.of(String.class, "x", List.class, List.of("x"), Map.class, Map.of("x", "x"));
        List<String> uncounted = new ArrayList<>();

        for (RecordComponent field : JobSpec.class.getRecordComponents()) {
            if (samples.containsKey(field.getType())) {
                Map<Object, Object> json = new HashMap<>(Json.toMap(plain));
                json.put(field.getName(), samples.get(field.getType()));
                if (HeapEstimate.of(Json.read(Json.write(json), JobSpec.class)) == HeapEstimate.of(plain)) {
                    uncounted.add(field.getName());
                }
            }
        }

        assertThat(uncounted).containsExactly("id", "pool", "queue");
    }
}
