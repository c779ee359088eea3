package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.harness.ApiClient;
import io.muster.harness.ChildProcess;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** One service for all the tests of a class. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SharedService {
    Launcher muster;
    Service service;
    ApiClient api;
    KafkaTestClient kafka;

    abstract String settings();

    @BeforeAll
    void start(@TempDir Path home) {
        muster = Launcher.ofThisBuild(home);
        service = Service.start(muster, settings());
        api = service.api();
        kafka = new KafkaTestClient(service.bootstrap());
    }

    @AfterAll
    void stop() {
        kafka.close();
        service.close();
        assertThat(service.process().err()).as("the service's log").doesNotContain("ERROR", "Exception");
    }

    /** Runs a {@code muster} command, which must exit with 0. */
    ChildProcess succeed(String... arguments) {
        ChildProcess command = muster.run(arguments);
        assertThat(command.exitCode()).as(command.toString()).isZero();
        return command;
    }
}
