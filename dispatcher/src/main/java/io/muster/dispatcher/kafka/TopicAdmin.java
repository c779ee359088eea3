package io.muster.dispatcher.kafka;

import static io.muster.dispatcher.kafka.KafkaClients.resultOf;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.muster.api.Text;
import io.muster.dispatcher.kafka.TopicSpec.Preference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates and alters topics with as many of their preferred settings as the broker accepts, and warns of the rest. */
final class TopicAdmin {
    private static final Duration RETRY_DELAY = Duration.ofMillis(50);
    private final Admin admin;
    private final Consumer<String> warn;

    TopicAdmin(Admin admin, Consumer<String> warn) {
        this.admin = admin;
        this.warn = warn;
    }

    /** Returns the broker's reason for each topic that it refuses even with only the required settings. */
    List<String> create(List<TopicSpec> topics, int replicas) {
        Map<String, ? extends Future<Void>> creations = admin.createTopics(topics.stream()
                        .map(topic -> newTopic(topic, replicas, everySetting(topic, replicas)))
                        .toList())
                .values();
        List<String> refusals = new ArrayList<>();
        for (TopicSpec topic : topics) {
            if (refusalOf(requireNonNull(creations.get(topic.name()))).isPresent()) {
                createWithFewerSettings(topic, replicas).ifPresent(refusals::add);
            }
        }
        return refusals;
    }

    /** Ignores a refusal of the required settings, because the caller checks those afterwards. */
    void applySettings(TopicSpec topic) {
        alter(topic, topic.required());
        applyPreferences(topic);
    }

    void applyPreferences(TopicSpec topic) {
        Map<String, String> best = new HashMap<>();
        topic.preferred().forEach(preference -> best.put(preference.setting(), preference.best()));
        if (alter(topic, best).isPresent()) {
            List<String> refused = new ArrayList<>();
            topic.preferred()
                    .forEach(preference -> tryValues(preference, setting -> alter(topic, setting))
                            .ifPresent(refused::add));
            warnOf(topic, refused);
        }
    }

    private Optional<String> createWithFewerSettings(TopicSpec topic, int replicas) {
        Map<String, String> accepted = new HashMap<>(topic.required());
        Function<Map<String, String>, Optional<String>> addIfValid = setting -> {
            Map<String, String> more = new HashMap<>(accepted);
            more.putAll(setting);
            Optional<String> refusal = create(newTopic(topic, replicas, more), true);
            if (refusal.isEmpty()) {
                accepted.putAll(setting);
            }
            return refusal;
        };
        // A broker that locks these settings often has the right values. ReplicationCheck warns if it does not.
        replicationPreferences(replicas).forEach(preference -> tryValues(preference, addIfValid));
        List<String> refused = new ArrayList<>();
        topic.preferred()
                .forEach(preference -> tryValues(preference, addIfValid).ifPresent(refused::add));
        Optional<String> refusal = create(newTopic(topic, replicas, accepted), false);
        if (refusal.isEmpty()) {
            warnOf(topic, refused);
        }
        return refusal.map(reason -> "Kafka refuses to create the topic " + topic.name()
                + " with a replication factor of " + replicas + describe(topic.required()) + ": " + reason);
    }

    /**
     * Stops at the first value that is accepted. Returns a description of the refusal unless that was the best value.
     */
    private static Optional<String> tryValues(
            Preference preference, Function<Map<String, String>, Optional<String>> attempt) {
        return attempt.apply(Map.of(preference.setting(), preference.best())).map(reason -> {
            String refused = preference.setting() + "=" + preference.best() + " (" + reason + ")";
            for (String value :
                    preference.values().subList(1, preference.values().size())) {
                if (attempt.apply(Map.of(preference.setting(), value)).isEmpty()) {
                    return refused + ", but accepts " + value;
                }
            }
            return refused;
        });
    }

    private void warnOf(TopicSpec topic, List<String> refused) {
        if (!refused.isEmpty()) {
            warn.accept("The topic " + topic.name() + " may keep more or less than Muster intends, as Kafka refuses "
                    + String.join("; ", refused));
        }
    }

    private Optional<String> create(NewTopic topic, boolean validateOnly) {
        return refusalOf(admin.createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(validateOnly))
                .all());
    }

    private Optional<String> alter(TopicSpec topic, Map<String, String> settings) {
        List<AlterConfigOp> changes = settings.entrySet().stream()
                .map(setting -> new AlterConfigOp(
                        new ConfigEntry(setting.getKey(), setting.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        return refusalOf(admin.incrementalAlterConfigs(
                        Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic.name()), changes))
                .all());
    }

    /** Brokers refuse a setting with different error codes, so any error that is not retriable counts. */
    private static Optional<String> refusalOf(Future<Void> call) {
        try {
            resultOf(call);
            return Optional.empty();
        } catch (TopicExistsException justNow) {
            // Another dispatcher or a producer has just created it. TopicSafetyCheck checks the settings that matter.
            return Optional.empty();
        } catch (RetriableException e) {
            throw e;
        } catch (ApiException e) {
            return Optional.of(Text.printable(Text.rootCauseMessage(e)));
        }
    }

    private static Map<String, String> everySetting(TopicSpec topic, int replicas) {
        Map<String, String> settings = new HashMap<>(topic.required());
        replicationPreferences(replicas).forEach(preference -> settings.put(preference.setting(), preference.best()));
        topic.preferred().forEach(preference -> settings.put(preference.setting(), preference.best()));
        return settings;
    }

    private static List<Preference> replicationPreferences(int replicas) {
        return List.of(
                Preference.of(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, replicas >= 3 ? 2 : 1),
                Preference.of(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, false));
    }

    private static NewTopic newTopic(TopicSpec topic, int replicas, Map<String, String> settings) {
        return new NewTopic(topic.name(), 1, (short) replicas).configs(settings);
    }

    private static String describe(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(setting -> ", " + setting.getKey() + "=" + setting.getValue())
                .sorted()
                .collect(joining());
    }

    /** A broker learns of a new topic a moment after it was created. */
    static <T> T retryWhileUnknown(Supplier<T> description) {
        long giveUpAt = System.nanoTime() + KafkaLimits.CALL_TIMEOUT.toNanos();
        while (true) {
            try {
                return description.get();
            } catch (UnknownTopicOrPartitionException e) {
                if (System.nanoTime() - giveUpAt >= 0) {
                    throw e;
                }
                pause(RETRY_DELAY);
            }
        }
    }

    static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
