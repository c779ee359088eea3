package io.muster.api.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Json;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobViewTest {
    /** A dash is a replica without a verdict. A retry comes after the third. */
    @ParameterizedTest
    @CsvSource({"DIFFERED AGREED -, 2", "AGREED AGREED DIFFERED, 1", "- DIFFERED -, 2", "AGREED AGREED - -, 1 4"})
    void eachFailedRunStandsForAReplicaOfItsQuorumOrElseOneThatAnswered(String verdicts, String decisive) {
        List<String> attempts = new ArrayList<>();
        for (String verdict : verdicts.split(" ", -1)) {
            attempts.add("""
                    {"number": %1$d, "copy": %1$d, "workers": [], "startedAt": "2027-01-01T0%1$d:00:00Z",
                     "endedAt": "2027-01-01T0%1$d:10:00Z", "replica": {"machine": "m", "verdict": %2$s}}
                    """.formatted(attempts.size() + 1, verdict.equals("-") ? "null" : '"' + verdict + '"'));
        }
        String json = """
                {"attempts": %s, "busySeconds": 0, "changes": [{"action": "RETRY", "at": "2027-01-01T03:30:00Z"}]}
                """.formatted(attempts);
        assertThat(Json.read(json.getBytes(UTF_8), JobView.class).decisiveAttempts())
                .map(attempt -> String.valueOf(attempt.number()))
                .containsExactly(decisive.split(" ", -1));
    }
}
