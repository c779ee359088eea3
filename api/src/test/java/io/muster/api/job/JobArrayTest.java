package io.muster.api.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobArrayTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0-199%4               | 0-199%4           | 200
            0-95:10               | 0-90:10           | 10
            7, 1,4 - 6 % 2        | 1,4-7%2           | 5
            001-003               | 1-3               | 3
            [3, 1, 10-30:10]      | 1,3,10-30:10      | 5
            20270101-20270131     | 20270101-20270131 | 31
            0-3999999             | 0-3999999         | 4000000
            """)
    void indexesAreReadInAnyOrderAndWrittenInOne(String typed, String written, int size) {
        JobArray array = read("array: " + typed).array();

        assertThat(array).hasToString(written).isEqualTo(JobArray.parse(written));
        assertThat(array.size()).isEqualTo(size);
    }

    @Test
    void positionsAndIndexesMapToEachOther() {
        ArrayIndexes indexes = ArrayIndexes.parse("2,10-30:10,31-32");

        assertThat(IntStream.range(0, 6).map(indexes::indexAt)).containsExactly(2, 10, 20, 30, 31, 32);
        assertThat(IntStream.of(0, 2, 3, 15, 30, 32, 33).map(indexes::positionOf))
                .containsExactly(-1, 0, -1, -1, 3, 5, -1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"array: 1-9:2%3", "array: [{LR: 0.10}, {}]", "array: {limit: 2, parameters: [{LR: 1}]}"})
    void anArraySurvivesJsonAndTheReader(String field) {
        JobSpec job = read(field);

        assertThat(Json.read(Json.write(job), JobSpec.class)).isEqualTo(job);
        assertThat(JobFile.read(Json.write(job)).jobs()).containsExactly(job);
    }

    @Test
    void parametersAreKeptAsTypedAndHiddenLikeEnv() {
        JobSpec job = read("array: [{LR: 1e-3, FAST: yes}, {LR: 0.10}]");

        assertThat(job.array().parameters())
                .isEqualTo(List.of(Map.of("LR", "1e-3", "FAST", "yes"), Map.of("LR", "0.10")));
        assertThat(job.withoutEnvValues().array().parametersAt(1)).isEqualTo(Map.of("LR", ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            array: 9-0                           | ends before it starts
            array: 0-9:0                         | a step of 0
            array: 0-9,5                         | 0-9 and 5 overlap
            array: 0..9                          | neither a number nor a range
            array: 1,,2                          | neither a number nor a range
            array: -1                            | neither a number nor a range
            array: ''                            | neither a number nor a range
            array: 0-9%0                         | a limit of at least 1
            array: 0-9%all                       | is not a limit
            array: 0-4000000                     | past the limit of 4,000,000
            array: 0-99999999999                 | past the limit of 999,999,999
            array: []                            | has no elements
            array: [a, b]                        | is read as a list of indexes
            array: [{LR: [1, 2]}]                | must be a single value
            array: [{LR: 1}, 2]                  | must be a mapping
            array: {LR: [1, 2]}                  | unknown field 'array.LR'
            array: [{MUSTER_RANK: 1}]            | does not start with MUSTER_
            array: [{learning-rate: 1}]          | the name of a variable
            {array: [{KEY: 1}], secrets: [KEY]}  | which secrets sets
            """)
    void aMistakeIsNamed(String fields, String message) {
        String document =
                fields.startsWith("{") ? "{command: work, " + fields.substring(1) : "command: work\n" + fields;

        assertThatThrownBy(() -> JobFile.read(document.getBytes(UTF_8)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void theIdLeavesRoomForTheLargestIndex() {
        String id = "id: " + "a".repeat(125) + "\n";

        assertThat(read(id + "array: 0-99").array().size()).isEqualTo(100);
        assertThatThrownBy(() -> read(id + "array: 0-100")).hasMessageContaining("too long for an array");
    }

    @Test
    void aBareCountGetsAWarning() {
        assertThat(JobFile.read("{command: work, array: 200}".getBytes(UTF_8)).warnings())
                .singleElement()
                .asString()
                .contains("for 200 elements write 0-199");
    }

    @Test
    void onlyAPlainNumberAfterAnUnderscoreNamesAnElement() {
        assertThat(ArrayElement.parse("my_sweep_70")).isEqualTo(new ArrayElement("my_sweep", 70));
        assertThat(List.of("sweep", "sweep_", "_7", "sweep_07", "sweep_7a", "sweep_-1", "sweep_9999999999"))
                .allMatch(id -> ArrayElement.parse(id) == null);
    }

    private static JobSpec read(String fields) {
        return JobFile.read(("command: work\n" + fields).getBytes(UTF_8)).jobs().get(0);
    }
}
