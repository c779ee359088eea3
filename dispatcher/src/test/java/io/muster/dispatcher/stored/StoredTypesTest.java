package io.muster.dispatcher.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.Deadline;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Resources;
import io.muster.dispatcher.state.Entry;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoredTypesTest {
    private static final Set<Class<?>> JSON_TYPES =
            Set.of(String.class, Boolean.class, Integer.class, Long.class, BigDecimal.class, List.class, Map.class);

    private record Leaky(Map<String, List<StoredOutcome>> stored, List<TaskPlacement> domain, Object anything) {}

    @Test
    void storedTypesReachOnlyStoredTypesEnumsAndJsonValues() {
        assertThat(Stream.of(StoredEntry.class.getPermittedSubclasses()).flatMap(StoredTypesTest::foreignTypesIn))
                .as("types whose fields would become part of the stored format")
                .isEmpty();
    }

    @Test
    void theCheckFindsADomainTypeInsideACollection() {
        assertThat(foreignTypesIn(Leaky.class)).containsExactly(TaskPlacement.class, Object.class);
    }

    @Test
    void everyFieldOfAJobIsStored() throws ReflectiveOperationException {
        assertThat(StoredJobSpec.class.getRecordComponents())
                .as("a field that is not stored is lost at a failover")
                .hasSameSizeAs(JobSpec.class.getRecordComponents());

        JobSpec.Builder builder = JobSpec.builder(JobCommand.shell("work"));
        int number = 100;
        for (RecordComponent field : JobSpec.class.getRecordComponents()) {
            if (field.getType() != JobCommand.class) {
                JobSpec.Builder.class
                        .getMethod(field.getName(), field.getType())
                        .invoke(builder, sampleOf(field, number++));
            }
        }
        assertSurvivesStorage(builder.buildUnchecked());
    }

    @Test
    void aJobLoadsEvenIfTheRulesForUserInputWouldRefuseIt() {
        Duration tooLong = Duration.ofDays(40_000).plusNanos(1_001_000);
        JobSpec job = JobSpec.builder(JobCommand.of(List.of()))
                .id("not an id")
                .tasks(0)
                .timeLimit(tooLong)
                .deadline(Deadline.after(tooLong))
                .buildUnchecked();

        assertSurvivesStorage(job);
    }

    /** A value that is not the field's default, and that no other field of its type has. */
    private static Object sampleOf(RecordComponent field, int number) {
        if (field.getType().isEnum()) {
            // The second constant is no default, and the two signals of a job differ.
            return field.getType().getEnumConstants()[field.getName().equals("warnSignal") ? 2 : 1];
        }
        Map<Class<?>, Object> samples = Map.of(
                Integer.class,
                number,
                JobArray.class,
                JobArray.parse("0-9%2"),
                Resources.class,
                new Resources(1, 2, 3, "type"),
                String.class,
                field.getName(),
                int.class,
                number,
                boolean.class,
                true,
                Duration.class,
                Duration.ofSeconds(number),
                Deadline.class,
                Deadline.after(Duration.ofSeconds(number)),
                List.class,
                List.of(field.getName()),
                Map.class,
                Map.of(field.getName(), "value"));
        assertThat(samples).as("a sample for the type of %s", field.getName()).containsKey(field.getType());
        return samples.get(field.getType());
    }

    private static void assertSurvivesStorage(JobSpec job) {
        Entry entry = new Entry.Job(new Submission(1, job, "ada", 0));
        List<Entry> read = new ArrayList<>();

        EntryFormat.write(
                List.of(entry),
                (key, value) -> read.add(EntryFormat.read(key, value).orElseThrow()));

        assertThat(read).containsExactly(entry);
    }

    private static Stream<Type> foreignTypesIn(Type type) {
        if (type instanceof ParameterizedType generic) {
            return Stream.concat(Stream.of(generic.getRawType()), Stream.of(generic.getActualTypeArguments()))
                    .flatMap(StoredTypesTest::foreignTypesIn);
        }
        if (!(type instanceof Class<?> plain)) {
            return Stream.of(type);
        }
        if (plain.isInterface() && plain.isSealed()) {
            return Stream.of(plain.getPermittedSubclasses()).flatMap(StoredTypesTest::foreignTypesIn);
        }
        if (plain.isRecord() && plain.getPackageName().equals(StoredEntry.class.getPackageName())) {
            return Stream.of(plain.getRecordComponents())
                    .map(RecordComponent::getGenericType)
                    .flatMap(StoredTypesTest::foreignTypesIn);
        }
        return plain.isPrimitive() || plain.isEnum() || JSON_TYPES.contains(plain) ? Stream.empty() : Stream.of(type);
    }
}
