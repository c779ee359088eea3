package io.muster.dispatcher;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.settings.Launch;
import io.muster.api.settings.Settings;
import io.muster.api.settings.SettingsReader;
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
        Premises premises = new Premises(Path.of(launch.data()));
        boolean embedded = settings.kafka().bootstrap() == null;
        if (!launch.brokerOnly()) {
            premises.lock(premises.data().serviceLock());
        }
        if (embedded) {
            premises.lock(premises.data().brokerLock());
        }
        int port = launch.brokerOnly() ? 0 : Premises.freePort(launch.host(), launch.port(), "--port");
        InvalidInputException.check(
                !embedded || port == 0 || port != launch.kafkaPort(), "--port", "and --kafka-port must differ");
        return new Plan(
                launch,
                settings,
                premises,
                port,
                embedded ? Premises.freePort(EmbeddedBroker.HOST, launch.kafkaPort(), "--kafka-port") : null);
    }

    String bootstrap() {
        return requireNonNullElse(settings.kafka().bootstrap(), EmbeddedBroker.HOST + ":" + kafkaPort);
    }

    /** Where clients and agents on this machine find the service. */
    String url() {
        String host = Set.of("0.0.0.0", "::").contains(launch.host()) ? EmbeddedBroker.HOST : launch.host();
        return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    String token() {
        String given = System.getenv("MUSTER_TOKEN");
        return given == null || given.isBlank()
                ? premises.secret(premises.data().token())
                : given.strip();
    }
}
