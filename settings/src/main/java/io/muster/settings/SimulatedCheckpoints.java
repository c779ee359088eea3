package io.muster.settings;

import io.muster.api.Durations;
import io.muster.api.document.Fields;
import java.time.Duration;

/**
 * What a preemption costs a job in {@code muster simulate}. The job holds its workers but does no work in these times.
 *
 * @param saveDelay from the order to stop until the tasks have ended
 * @param resumeDelay at the start of each attempt that follows a preemption
 */
public record SimulatedCheckpoints(Duration saveDelay, Duration resumeDelay) {
    static final SimulatedCheckpoints FREE = new SimulatedCheckpoints(Duration.ZERO, Duration.ZERO);

    static SimulatedCheckpoints read(Fields fields) {
        return new SimulatedCheckpoints(
                fields.get("saveDelay", Durations::parse).orElse(Duration.ZERO),
                fields.get("resumeDelay", Durations::parse).orElse(Duration.ZERO));
    }
}
