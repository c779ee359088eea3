package io.muster.dispatcher.agents;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DependencyVariablesTest {
    private static final String PREFIX = "MUSTER_AFTER_ANY_";

    private State state = State.EMPTY;

    private void submit(long arrival, String id, List<String> afterAny) {
        JobSpec spec = JobSpec.builder(JobCommand.shell("work"))
                .id(id)
                .pool("default")
                .queue("default")
                .afterAny(afterAny)
                .build();
        state = new Entry.Job(new Submission(arrival, spec, "ada", 0)).applyTo(state);
    }

    private void run(long arrival, String id, Outcome outcome) {
        submit(arrival, id, List.of());
        state = new Entry.JobEnd(arrival, 1, outcome).applyTo(state);
    }

    private Map<String, String> variablesOf(String id) {
        return DependencyVariables.addTo(
                Map.of(PREFIX + "0_EXIT_CODE", "forged"), state.jobs().get(id).record(), state.jobs());
    }

    @Test
    void aForgottenDependencyIsUnknownEvenIfItsIdIsUsedAgain() {
        submit(5, "report", List.of("forgotten", "reused"));
        run(6, "reused", Outcome.COMPLETED);

        assertThat(variablesOf("report"))
                .containsEntry(PREFIX + "0_STATE", "UNKNOWN")
                .containsEntry(PREFIX + "0_EXIT_CODE", "")
                .containsEntry(PREFIX + "1_STATE", "UNKNOWN")
                .containsEntry(PREFIX + "UNKNOWN", "2")
                .containsEntry(PREFIX + "SUCCEEDED", "0");
    }

    @Test
    void theFirstHundredAreListedAndAllAreCounted() {
        List<String> ids =
                IntStream.range(0, 500).mapToObj(index -> "j" + index).toList();
        for (int index = 0; index < ids.size(); index++) {
            run(
                    index + 1,
                    ids.get(index),
                    index < 499 ? Outcome.COMPLETED : new Outcome(Outcome.Reason.TIME_LIMIT, "late", null, null));
        }
        submit(501, "report", ids);

        assertThat(variablesOf("report"))
                .hasSize(4 * 100 + 5)
                .containsEntry(PREFIX + "99_ID", "j99")
                .containsEntry(PREFIX + "COUNT", "500")
                .containsEntry(PREFIX + "SUCCEEDED", "499")
                .containsEntry(PREFIX + "FAILED", "1");
    }
}
