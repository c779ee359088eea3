package io.muster.dispatcher.access;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WorkerCredentialsTest {
    @Test
    void aWorkerThatHasShownItsCredentialMustShowItEachTime() {
        WorkerCredentials credentials = new WorkerCredentials("key", "");
        String own = "Bearer " + credentials.of("w-1");
        assertThat(credentials.accepts(own, "w-1")).isTrue();

        assertThat(credentials.accepts("Bearer " + credentials.of("w-2"), "w-1"))
                .isFalse();
        assertThat(credentials.accepts(null, "w-1")).isFalse();
        assertThat(credentials.accepts(own, "w-2")).isFalse();
        assertThat(credentials.accepts(own, "w-1")).isTrue();
    }
}
