package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Assumptions;

/** Skips tests whose cluster or Docker engine is missing, unless {@code MUSTER_TEST_REQUIRED} forbids it. */
final class Needs {
    private Needs() {}

    static void present(boolean present, String what) {
        assertThat(present || System.getenv("MUSTER_TEST_REQUIRED") == null)
                .as("needs " + what)
                .isTrue();
        Assumptions.assumeTrue(present, "needs " + what);
    }
}
