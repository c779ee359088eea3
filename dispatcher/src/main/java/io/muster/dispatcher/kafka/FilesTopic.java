package io.muster.dispatcher.kafka;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_CLEANABLE_DIRTY_RATIO_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_MS_CONFIG;

import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.kafka.TopicSpec.Preference;
import io.muster.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The topic for the bytes of files. It is set up on first use, so that a service without files needs no access to it. */
public record FilesTopic(KafkaClients clients, Settings settings) {
    public static final Duration SEGMENT_AGE = Duration.ofMinutes(10);

    /** Returns nothing if the topic does not exist. */
    public Optional<String> id() {
        return clients.describe(settings.kafka().filesTopic()).map(TopicSetup::idOf);
    }

    /**
     * Creates the topic if it is missing, and returns its id.
     *
     * @throws FatalException if it cannot be created, or would not keep its records
     */
    public String prepare() {
        new TopicSetup(clients, settings).prepareCompacted(spec(), id().isPresent());
        return TopicAdmin.retryWhileUnknown(() -> id().orElseThrow(UnknownTopicOrPartitionException::new));
    }

    /** Tombstones are tiny, so only the lag makes Kafka compact for them. The ratio bounds the size under many writes. */
    private TopicSpec spec() {
        return new TopicSpec(
                settings.kafka().filesTopic(),
                Map.of(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_COMPACT),
                List.of(
                        Preference.of(SEGMENT_BYTES_CONFIG, 64 << 20),
                        Preference.of(SEGMENT_MS_CONFIG, SEGMENT_AGE.toMillis()),
                        Preference.of(MAX_COMPACTION_LAG_MS_CONFIG, SEGMENT_AGE.toMillis()),
                        Preference.of(MIN_CLEANABLE_DIRTY_RATIO_CONFIG, 0.25)));
    }
}
