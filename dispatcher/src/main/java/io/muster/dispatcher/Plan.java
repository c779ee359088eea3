package io.muster.dispatcher;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.settings.Launch;
import io.muster.api.settings.Settings;
import io.muster.api.settings.SettingsReader;
import io.muster.dispatcher.kafka.BrokerPassword;
import io.muster.dispatcher.kafka.EmbeddedBroker;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A launch that has been checked and has what it needs.
 *
 * @param kafkaPort of the embedded broker, if there is one
 */
record Plan(
        Launch launch,
        Settings settings,
        Premises premises,
        int port,
        @Nullable Integer kafkaPort) {
    static Plan claim(Launch launch) {
        Settings settings = SettingsReader.read(launch);
        InvalidInputException.check(
                EmbeddedBroker.isLoopback(launch.kafkaHost())
                        || BrokerPassword.fromEnvironment().isPresent(),
                "--kafka-host",
                "beyond loopback needs a password in " + BrokerPassword.VARIABLE);
        Premises premises = new Premises(Path.of(launch.data()));
        boolean embedded = settings.kafka().bootstrap() == null;
        if (!launch.brokerOnly()) {
            premises.lock(premises.data().serviceLock());
        }
        if (embedded) {
            premises.lock(premises.data().brokerLock());
            premises.checkSpace();
        }
        int port = launch.brokerOnly() ? 0 : Premises.freePort(launch.host(), launch.port(), "--port");
        InvalidInputException.check(
                !embedded || port == 0 || port != launch.kafkaPort(), "--port", "and --kafka-port must differ");
        return new Plan(
                launch,
                settings,
                premises,
                port,
                embedded
                        ? Premises.freePort(
                                EmbeddedBroker.bindAddress(launch.kafkaHost()), launch.kafkaPort(), "--kafka-port")
                        : null);
    }

    String bootstrap() {
        return requireNonNullElse(settings.kafka().bootstrap(), launch.kafkaHost() + ":" + kafkaPort);
    }

    /** Where clients and agents on this machine find the service. */
    String url() {
        String host = Set.of("0.0.0.0", "::").contains(launch.host()) ? EmbeddedBroker.HOST : launch.host();
        return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** From the environment, or else from the data folder. */
    String secret(String variable, Path file) {
        String given = System.getenv(variable);
        return given == null || given.isBlank() ? premises.secret(file) : given.strip();
    }
}
