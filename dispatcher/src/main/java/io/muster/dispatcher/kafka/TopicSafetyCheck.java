package io.muster.dispatcher.kafka;

import static io.muster.dispatcher.kafka.KafkaClients.resultOf;
import static io.muster.dispatcher.kafka.TopicSpec.KEPT_COMMIT_BYTES;
import static io.muster.dispatcher.kafka.TopicSpec.UNLIMITED;
import static java.util.Objects.requireNonNull;

import io.muster.dispatcher.failure.FatalException;
import io.muster.settings.KafkaSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.jboss.logging.Logger;

/** Refuses topics whose settings would make Kafka delete or reject records, and warns of weak replication. */
record TopicSafetyCheck(Admin admin, KafkaSettings kafka, Consumer<String> warn) {
    /** The lines belong to the set-up of topics, and operators may filter by that category. */
    private static final Logger LOG = Logger.getLogger(TopicSetup.class);

    /** Checks and returns the settings of the topics that hold state or events. */
    Map<String, Config> checkSettings() {
        Map<String, Config> configs = new LinkedHashMap<>();
        for (String topic : List.of(kafka.stateTopic(), kafka.commitsTopic(), kafka.eventsTopic())) {
            Config config = configOf(topic);
            check(topic, config);
            configs.put(topic, config);
        }
        return configs;
    }

    void checkCompacted(TopicSpec topic) {
        String cleanup = settingOf(topic.name(), configOf(topic.name()), TopicConfig.CLEANUP_POLICY_CONFIG);
        if (!cleanup.equals(TopicConfig.CLEANUP_POLICY_COMPACT)) {
            throw new FatalException("it needs cleanup.policy=compact; with " + cleanup + " Kafka would delete files");
        }
    }

    /** Topics with the same settings share one line of the log. */
    void checkReplication(Map<String, Config> configs, int wantedReplicas) {
        ReplicationCheck check = new ReplicationCheck(wantedReplicas, kafka.replicationFactor() != null);
        Map<String, List<String>> topicsByFacts = new LinkedHashMap<>();
        Map<String, List<String>> topicsByRisk = new LinkedHashMap<>();
        configs.forEach((topic, config) -> {
            int replicas = TopicAdmin.retryWhileUnknown(
                            () -> resultOf(requireNonNull(admin.describeTopics(List.of(topic))
                                    .topicNameValues()
                                    .get(topic))))
                    .partitions()
                    .get(0)
                    .replicas()
                    .size();
            topicsByFacts
                    .computeIfAbsent(ReplicationCheck.describe(replicas, config), facts -> new ArrayList<>())
                    .add(topic);
            check.risks(replicas, config)
                    .forEach(risk -> topicsByRisk
                            .computeIfAbsent(risk, same -> new ArrayList<>())
                            .add(topic));
        });
        topicsByFacts.forEach((facts, topics) -> LOG.infof("%s: %s", String.join(", ", topics), facts));
        topicsByRisk.forEach((risk, topics) ->
                warn.accept("A broker's failure can lose records of " + String.join(", ", topics) + ": " + risk));
    }

    private Config configOf(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return TopicAdmin.retryWhileUnknown(() -> resultOf(
                requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource))));
    }

    private void check(String topic, Config config) {
        if (numberOf(topic, config, TopicConfig.MAX_MESSAGE_BYTES_CONFIG) < KafkaLimits.MAX_RECORD_BYTES) {
            throw new FatalException(
                    "topic " + topic + " needs max.message.bytes=" + KafkaLimits.MAX_RECORD_BYTES + " or more");
        }
        String cleanup = settingOf(topic, config, TopicConfig.CLEANUP_POLICY_CONFIG);
        if (topic.equals(kafka.stateTopic()) && !cleanup.equals(TopicConfig.CLEANUP_POLICY_COMPACT)) {
            throw new FatalException("topic " + topic + " needs cleanup.policy=compact; with " + cleanup
                    + " Kafka would delete jobs and costs");
        }
        if (topic.equals(kafka.commitsTopic()) && !retainsLatestCommits(topic, config)) {
            throw new FatalException("topic " + topic
                    + " needs cleanup.policy=delete, retention.ms=-1 and retention.bytes=" + KEPT_COMMIT_BYTES
                    + " or more; otherwise Kafka could delete a job that was just accepted");
        }
    }

    private static boolean retainsLatestCommits(String topic, Config config) {
        long keptBytes = numberOf(topic, config, TopicConfig.RETENTION_BYTES_CONFIG);
        return settingOf(topic, config, TopicConfig.CLEANUP_POLICY_CONFIG).equals(TopicConfig.CLEANUP_POLICY_DELETE)
                && numberOf(topic, config, TopicConfig.RETENTION_MS_CONFIG) == UNLIMITED
                && (keptBytes == UNLIMITED || keptBytes >= KEPT_COMMIT_BYTES);
    }

    private static long numberOf(String topic, Config config, String setting) {
        return Long.parseLong(settingOf(topic, config, setting));
    }

    private static String settingOf(String topic, Config config, String setting) {
        return ReplicationCheck.valueOf(config, setting)
                .orElseThrow(() -> new FatalException("Kafka does not show " + setting + " of topic " + topic
                        + ", so Muster cannot tell whether its records are safe there"));
    }
}
