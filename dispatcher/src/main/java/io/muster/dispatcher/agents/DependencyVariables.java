package io.muster.dispatcher.agents;

import io.muster.dispatcher.state.Jobs;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The variables that tell a task how the jobs in its {@code afterAny} ended. */
final class DependencyVariables {
    private static final String PREFIX = "MUSTER_AFTER_ANY_";
    private static final String UNKNOWN = "UNKNOWN";

    /** This keeps the variables under 30 KiB. The counts cover every dependency. */
    private static final int MAX_LISTED = 100;

    private DependencyVariables() {}

    /** Returns the job's {@code env} with these variables, which override it. */
    static Map<String, String> addTo(Map<String, String> env, JobRecord job, Jobs jobs) {
        List<String> ids = job.spec().afterAny();
        if (ids.isEmpty()) {
            return env;
        }
        Map<String, String> variables = new HashMap<>(env);
        Map<String, Integer> counts = new HashMap<>(Map.of("SUCCEEDED", 0, "FAILED", 0, "CANCELLED", 0, UNKNOWN, 0));
        for (int index = 0; index < ids.size(); index++) {
            Optional<Outcome> outcome = outcomeOf(ids.get(index), job, jobs);
            String state =
                    outcome.map(known -> known.reason().finalState().name()).orElse(UNKNOWN);
            counts.merge(state, 1, Integer::sum);
            if (index < MAX_LISTED) {
                String prefix = PREFIX + index + "_";
                variables.put(prefix + "ID", ids.get(index));
                variables.put(prefix + "STATE", state);
                variables.put(
                        prefix + "REASON",
                        outcome.map(known -> known.reason().name()).orElse(UNKNOWN));
                variables.put(
                        prefix + "EXIT_CODE",
                        outcome.map(Outcome::exitCode).map(String::valueOf).orElse(""));
            }
        }
        variables.put(PREFIX + "COUNT", Integer.toString(ids.size()));
        counts.forEach((state, count) -> variables.put(PREFIX + state, count.toString()));
        return variables;
    }

    /** A job that arrived later has only taken the id of the dependency, which was forgotten. */
    private static Optional<Outcome> outcomeOf(String id, JobRecord dependant, Jobs jobs) {
        return jobs.find(id)
                .filter(dependency ->
                        dependency.arrival() < dependant.submission().arrival())
                .map(dependency -> dependency.record().outcome());
    }
}
