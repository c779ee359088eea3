package io.muster.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.document.TextFiles;
import io.muster.dispatcher.access.ServerCertificate;
import io.muster.dispatcher.kafka.BrokerPassword;
import io.muster.dispatcher.kafka.EmbeddedBroker;
import io.muster.dispatcher.reload.ConfigMapSource;
import io.muster.dispatcher.reload.SettingsReloader;
import io.muster.dispatcher.reload.SettingsSource;
import io.muster.settings.LaunchOptions;
import io.muster.settings.ProviderName;
import io.muster.settings.Settings;
import io.muster.settings.SettingsDigest;
import io.muster.settings.SettingsReader;
import io.muster.settings.TlsSettings;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The checked launch options and settings, with the data folder and ports that this process has claimed.
 *
 * @param kafkaPort the port of the embedded broker; null if Kafka is external
 * @param certificate null without TLS
 * @param localMachine null if no pool is local
 */
record RuntimeConfig(
        LaunchOptions launch,
        Settings settings,
        String settingsDigest,
        DataDirectory dataDirectory,
        int port,
        @Nullable Integer kafkaPort,
        @Nullable ServerCertificate certificate,
        @Nullable LocalMachine localMachine)
        implements SettingsReloader.Parser {
    private static @Nullable RuntimeConfig current;

    /** The main method sets this before Quarkus starts, because it cannot pass arguments to the beans. */
    static void setCurrent(RuntimeConfig config) {
        current = config;
    }

    static RuntimeConfig current() {
        return requireNonNull(current);
    }

    static RuntimeConfig fromLaunch(LaunchOptions launch) {
        byte[] file = atConfig(
                launch, () -> launch.config() == null ? new byte[0] : TextFiles.read(Path.of(launch.config())));
        Settings written = atConfig(launch, () -> SettingsReader.read(file, launch.kafka(), launch.poolFlags()));
        LocalMachine machine = launch.brokerOnly() ? null : LocalMachine.detectFor(written);
        Settings settings = on(machine, written);
        InvalidInputException.check(
                EmbeddedBroker.isLoopback(launch.kafkaHost())
                        || BrokerPassword.fromEnvironment().isPresent(),
                "--kafka-host",
                "beyond loopback needs a password in " + BrokerPassword.VARIABLE);
        ServerCertificate certificate = certificateOf(settings, launch);
        settings.checkNamedFiles();
        DataDirectory dataDirectory = new DataDirectory(Path.of(launch.data()));
        String bootstrap = settings.kafka().bootstrap();
        if (!launch.brokerOnly()) {
            // No other dispatcher can be using an embedded broker that has not started, so it gets a unique name.
            dataDirectory.acquireServiceLock(requireNonNullElse(bootstrap, UUID.randomUUID()) + " "
                    + settings.kafka().prefix());
        }
        if (bootstrap == null) {
            dataDirectory.lockExclusively(dataDirectory.paths().brokerLock());
            dataDirectory.checkSpace();
        }
        int port = launch.brokerOnly() ? 0 : Ports.freePort(launch.host(), launch.port(), "--port");
        InvalidInputException.check(
                bootstrap != null || port == 0 || port != launch.kafkaPort(), "--port", "and --kafka-port must differ");
        Integer kafkaPort = bootstrap == null
                ? Ports.freePort(EmbeddedBroker.bindAddress(launch.kafkaHost()), launch.kafkaPort(), "--kafka-port")
                : null;
        return new RuntimeConfig(
                launch,
                settings,
                SettingsDigest.of(file, launch.poolFlags()),
                dataDirectory,
                port,
                kafkaPort,
                certificate,
                machine);
    }

    @Override
    public Settings settingsOf(byte[] file) {
        Settings written = SettingsReader.read(file, launch.kafka(), launch.poolFlags());
        written.checkNamedFiles();
        if (certificate != null) {
            checkNames(certificate, written, launch);
        }
        return on(localMachineFor(written), written);
    }

    @Override
    public String digestOf(byte[] file) {
        return SettingsDigest.of(file, launch.poolFlags());
    }

    @Override
    public Map<String, String> poolFlags() {
        return launch.poolFlags();
    }

    /** A reload may add the first local pool. */
    @Nullable
    LocalMachine localMachineFor(Settings reloaded) {
        return localMachine == null ? LocalMachine.detectFor(reloaded) : localMachine;
    }

    /** Returns null if the service has no settings file. */
    @Nullable
    SettingsSource newSettingsSource() {
        String file = launch.config();
        if (file == null) {
            return null;
        }
        return launch.configMap() == null
                ? new SettingsSource.File(file)
                : new ConfigMapSource(
                        launch.configMap(), String.valueOf(Path.of(file).getFileName()));
    }

    String bootstrap() {
        return requireNonNullElse(settings.kafka().bootstrap(), launch.kafkaHost() + ":" + kafkaPort);
    }

    /** The URL at which standbys, and clients and agents on this machine, reach this dispatcher. */
    String url() {
        String host = hostOf(launch);
        return (certificate == null ? "http://" : "https://") + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + port;
    }

    /** An id that survives a restart, and that no other running dispatcher has. */
    String identity() {
        return UUID.nameUUIDFromBytes((hostOf(launch) + " "
                                + dataDirectory.readOrCreateSecret(
                                        dataDirectory.paths().id()) + " "
                                + dataDirectory.serviceLock().slot())
                        .getBytes(UTF_8))
                .toString();
    }

    /** The certificates that agents and clients should trust, in PEM. It is empty without TLS. */
    String trustedCertificates() {
        return certificate == null ? "" : certificate.trusted();
    }

    Map<String, String> httpProperties() {
        Map<String, String> properties = new HashMap<>(Map.of(
                "quarkus.http.host",
                launch.host(),
                "quarkus.http.host-enabled",
                Boolean.toString(!launch.brokerOnly())));
        TlsSettings tls = settings.tls();
        properties.put(tls == null ? "quarkus.http.port" : "quarkus.http.ssl-port", Integer.toString(port));
        if (tls != null) {
            properties.put("quarkus.http.insecure-requests", "disabled");
            properties.put("quarkus.http.ssl.certificate.files", tls.certificate());
            properties.put("quarkus.http.ssl.certificate.key-files", tls.key());
            properties.put("quarkus.http.ssl.certificate.reload-period", "1m");
        }
        return properties;
    }

    /** Reads a secret from the environment, or else from the data folder. */
    String secret(String variable, Path file) {
        String given = System.getenv(variable);
        return given == null || given.isBlank() ? dataDirectory.readOrCreateSecret(file) : given.strip();
    }

    private static String hostOf(LaunchOptions launch) {
        return requireNonNullElse(
                launch.advertise(),
                Set.of("0.0.0.0", "::").contains(launch.host()) ? EmbeddedBroker.HOST : launch.host());
    }

    private static @Nullable ServerCertificate certificateOf(Settings settings, LaunchOptions launch) {
        if (settings.tls() == null) {
            return null;
        }
        ServerCertificate certificate = ServerCertificate.load(settings.tls());
        checkNames(certificate, settings, launch);
        return certificate;
    }

    private static void checkNames(ServerCertificate certificate, Settings settings, LaunchOptions launch) {
        if (settings.pools().values().stream().anyMatch(pool -> pool.provider() == ProviderName.LOCAL)) {
            certificate.checkIsFor(hostOf(launch), "name another host with --advertise");
        }
        if (settings.kubernetes() != null) {
            certificate.checkIsFor(URI.create(settings.kubernetes().server()).getHost(), "see kubernetes.server");
        }
    }

    private static Settings on(@Nullable LocalMachine machine, Settings written) {
        return machine == null
                ? written
                : written.onLocalMachine(machine.hardware().resources());
    }

    /** Makes an error name the settings file. */
    private static <T> T atConfig(LaunchOptions launch, Supplier<T> reading) {
        try {
            return reading.get();
        } catch (InvalidInputException e) {
            throw launch.config() == null ? e : e.at(launch.config());
        }
    }
}
