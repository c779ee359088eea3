package io.muster.settings;

import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.document.Documents;
import io.muster.api.document.Fields;
import io.muster.api.document.Node;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and validates the settings file, and applies the flags on top of it. */
public final class SettingsReader {
    private static final Pattern CURRENCY = Pattern.compile("[A-Z]{3}");

    private SettingsReader() {}

    public static Settings read(byte[] file, @Nullable String bootstrap, Map<String, String> poolFlags) {
        Fields root = readRoot(file);
        return read(root, KafkaSettings.read(root.section("kafka"), true).withBootstrap(bootstrap), poolFlags, true);
    }

    /** Reads settings that are meant for another machine, without opening the files that they name. */
    public static Settings readWithoutFiles(byte[] file) {
        Fields root = readRoot(file);
        return read(root, KafkaSettings.read(root.section("kafka"), false), Map.of(), false);
    }

    private static Settings read(Fields root, KafkaSettings kafka, Map<String, String> poolFlags, boolean opensFiles) {
        SchedulerSettings scheduler = readScheduler(root, poolFlags);
        Map<String, QueueSettings> queues = scheduler.sharing().queues();
        boolean onKubernetes =
                scheduler.pools().values().stream().anyMatch(pool -> pool.provider() == ProviderName.KUBERNETES);
        return new Settings(
                root.get("currency", SettingsReader::parseCurrency).orElse("USD"),
                root.get("timeZone", SettingsReader::parseZone).orElse(ZoneOffset.UTC),
                root.texts("costLabels"),
                kafka,
                scheduler,
                readIntake(root, kafka, queues.keySet()),
                onKubernetes ? KubernetesSettings.read(root.section("kubernetes")) : null,
                root.has("musterJobs") ? MusterJobSettings.read(root.section("musterJobs"), queues.keySet()) : null,
                Limits.read(root.section("limits")),
                FileSettings.read(root.section("files")),
                LogSettings.read(root.section("log")),
                AccessSettings.read(root, scheduler, opensFiles),
                root.has("tls") ? TlsSettings.read(root.section("tls")) : null,
                root.text("secretsFolder").orElse(null));
    }

    /** A failed redirection leaves an empty file, which would remove every queue, token and pool. */
    public static void checkNotEmpty(byte[] file) {
        if (Documents.read(file).isEmpty()) {
            throw new InvalidInputException("it is empty; write {} if you want the defaults");
        }
    }

    /** Reads only the scheduler's settings, so that a simulation needs no settings for Kafka or a cluster. */
    public static SchedulerSettings readSchedulerSettings(byte[] file) {
        return readScheduler(readRoot(file), Map.of());
    }

    static Fields readRoot(byte[] file) {
        List<Node> documents = Documents.read(file);
        if (documents.size() > 1) {
            throw new InvalidInputException(
                    "line " + documents.get(1).line() + ": settings are one document, but a second starts here");
        }
        Fields root = documents.isEmpty() ? Fields.empty() : Fields.of(documents.get(0), "the settings");
        return root.allowOnly(List.of(
                "currency",
                "timeZone",
                "costLabels",
                "kafka",
                "queues",
                "sharing",
                "intake",
                "pools",
                "routes",
                "kubernetes",
                "musterJobs",
                "limits",
                "files",
                "log",
                "access",
                "tls",
                "secretsFolder"));
    }

    private static SchedulerSettings readScheduler(Fields root, Map<String, String> poolFlags) {
        Map<String, PoolSettings> pools = readPools(root.section("pools"), poolFlags);
        if (!root.section("sharing").names().isEmpty()
                && pools.values().stream().allMatch(pool -> pool.policy().isEarlyBinding())) {
            throw root.error("sharing", "needs policy backfill, which none of the pools has");
        }
        Map<String, RouteSettings> routes = readRoutes(root.section("routes"), pools);
        Map<String, QueueSettings> queues =
                readQueues(root, new SchedulerSettings(pools, routes, FairShareSettings.DEFAULT));
        pools.keySet()
                .forEach(pool -> PoolVolume.checkQueues(
                        root.section("pools").section(pool).section("volumes"), queues.keySet()));
        return new SchedulerSettings(pools, routes, FairShareSettings.read(root.section("sharing"), queues));
    }

    private static Map<String, RouteSettings> readRoutes(Fields section, Map<String, PoolSettings> pools) {
        Map<String, RouteSettings> routes = new LinkedHashMap<>();
        for (String name : section.names()) {
            section.checkName(name);
            if (pools.containsKey(name)) {
                throw section.error(name, "is also the name of a pool");
            }
            routes.put(name, RouteSettings.read(name, section.section(name), pools));
        }
        return Collections.unmodifiableMap(routes);
    }

    private static Map<String, QueueSettings> readQueues(Fields root, SchedulerSettings scheduler) {
        Fields section = root.section("queues");
        Map<String, QueueSettings> queues = new LinkedHashMap<>();
        for (String name : section.names()) {
            section.checkName(name);
            QueueSettings queue = QueueSettings.read(section.section(name), scheduler);
            if (!queue.secrets().isEmpty() && !root.has("secretsFolder")) {
                throw section.section(name).error("secrets", "needs the setting secretsFolder");
            }
            queues.put(name, queue);
        }
        WebhookSettings.checkAll(root, queues);
        return Collections.unmodifiableMap(queues);
    }

    private static List<IntakeTopic> readIntake(Fields root, KafkaSettings kafka, Set<String> queues) {
        if (!root.has("intake")) {
            return List.of(new IntakeTopic(kafka.jobsTopic(), null));
        }
        Set<String> taken = new HashSet<>(List.of(
                kafka.eventsTopic(),
                kafka.rejectedTopic(),
                kafka.usageTopic(),
                kafka.stateTopic(),
                kafka.commitsTopic(),
                kafka.outputTopic(),
                kafka.historyTopic(),
                kafka.filesTopic()));
        List<IntakeTopic> topics = new ArrayList<>();
        for (Fields fields : root.sections("intake")) {
            IntakeTopic topic = IntakeTopic.read(fields);
            if (!taken.add(topic.topic())) {
                throw fields.error(
                        "topic", Text.quote(topic.topic()) + " is listed twice, or is a topic that Muster writes");
            }
            if (topic.queue() != null && !queues.isEmpty() && !queues.contains(topic.queue())) {
                throw fields.error(
                        "queue", Text.quote(topic.queue()) + " is not one of the queues: " + String.join(", ", queues));
            }
            topics.add(topic);
        }
        return List.copyOf(topics);
    }

    private static Map<String, PoolSettings> readPools(Fields section, Map<String, String> flags) {
        Set<String> names = section.names().isEmpty() ? Set.of(Names.DEFAULT) : section.names();
        String flagged = Settings.defaultPool(names);
        if (!flags.isEmpty() && !names.contains(flagged)) {
            throw new InvalidInputException(
                    "pool flags apply to the pool named default, but the pools are " + String.join(", ", names));
        }
        Map<String, PoolSettings> pools = new LinkedHashMap<>();
        for (String name : names) {
            section.checkName(name);
            pools.put(
                    name,
                    PoolSettingsReader.read(
                            name, section.section(name).withOverrides(name.equals(flagged) ? flags : Map.of())));
        }
        return Collections.unmodifiableMap(pools);
    }

    private static String parseCurrency(String text) {
        String code = text.toUpperCase(Locale.ROOT);
        if (!CURRENCY.matcher(code).matches()) {
            throw new InvalidInputException(Text.quote(text) + " is not a three-letter code such as USD or EUR");
        }
        return code;
    }

    private static ZoneId parseZone(String text) {
        try {
            return ZoneId.of(text);
        } catch (DateTimeException e) {
            throw new InvalidInputException(Text.quote(text) + " is not a time zone such as UTC or Europe/Vilnius");
        }
    }
}
