package io.muster.dispatcher.kafka;

import io.muster.dispatcher.failure.FatalException;
import io.muster.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The topic of forgotten jobs. It is set up on first use, so that a service can start without access to it. */
public record HistoryTopic(KafkaClients clients, Settings settings) {
    /**
     * Creates the topic if it is missing, and has it keep jobs for as long as costs.
     *
     * @throws FatalException if it cannot be created
     */
    public String prepare() {
        new TopicSetup(clients, settings).prepareWithPreferences(spec(), id().isPresent());
        return TopicAdmin.retryWhileUnknown(() -> id().orElseThrow(UnknownTopicOrPartitionException::new));
    }

    /** Returns nothing if the topic does not exist. */
    public Optional<String> id() {
        return clients.describe(settings.kafka().historyTopic()).map(TopicSetup::idOf);
    }

    /** Kafka deletes whole segments, so a segment is closed after a week. */
    private TopicSpec spec() {
        return new TopicSpec(
                settings.kafka().historyTopic(),
                Map.of(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(KafkaLimits.MAX_RECORD_BYTES)),
                List.of(
                        TopicSpec.Preference.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE),
                        TopicSpec.Preference.of(
                                TopicConfig.RETENTION_MS_CONFIG,
                                settings.limits().costAge().toMillis()),
                        TopicSpec.Preference.of(TopicConfig.RETENTION_BYTES_CONFIG, TopicSpec.UNLIMITED),
                        TopicSpec.Preference.of(
                                TopicConfig.SEGMENT_MS_CONFIG,
                                Duration.ofDays(7).toMillis())));
    }
}
