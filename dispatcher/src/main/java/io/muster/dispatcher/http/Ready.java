package io.muster.dispatcher.http;

import io.muster.dispatcher.loop.Inbox;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Ready means able to take a job. Liveness has no check, because a restart does not bring Kafka back. */
@Readiness
@Singleton
final class Ready implements HealthCheck {
    private static final String NAME = "scheduler";

    private final Inbox inbox;

    Ready(Inbox inbox) {
        this.inbox = inbox;
    }

    @Override
    public HealthCheckResponse call() {
        return inbox.closedBecause()
                .map(cause -> HealthCheckResponse.named(NAME)
                        .down()
                        .withData("cause", cause)
                        .build())
                .orElse(HealthCheckResponse.up(NAME));
    }
}
