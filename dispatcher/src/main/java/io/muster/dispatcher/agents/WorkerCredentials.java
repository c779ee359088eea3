package io.muster.dispatcher.agents;

import io.muster.api.agent.Hmac;
import io.muster.dispatcher.state.Duty;

/** Derives each worker's and each gang's secret from one key, so that none need be stored to survive a restart. */
public final class WorkerCredentials {
    private final String key;

    public WorkerCredentials(String key) {
        this.key = key;
    }

    String of(String worker) {
        return Hmac.of(key, "worker " + worker);
    }

    String ofAttempt(long arrival, int attempt) {
        return Hmac.of(key, "attempt " + Duty.keyPrefix(arrival, attempt));
    }
}
