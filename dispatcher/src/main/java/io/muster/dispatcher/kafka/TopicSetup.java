package io.muster.dispatcher.kafka;

import static io.muster.dispatcher.kafka.KafkaClients.resultOf;

import io.muster.dispatcher.failure.FatalException;
import io.muster.settings.KafkaSettings;
import io.muster.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.jboss.logging.Logger;

/** Creates the topics that are missing, and has the {@link TopicSafetyCheck} examine them. */
public final class TopicSetup {
    private static final Logger LOG = Logger.getLogger(TopicSetup.class);
    private static final Duration BROKER_POLL_INTERVAL = Duration.ofMillis(500);
    private static final int MAX_TRIES = 4;

    private final KafkaClients clients;
    private final Admin admin;
    private final Settings settings;
    private final KafkaSettings kafka;
    private final Consumer<String> warn;
    private final TopicAdmin topicAdmin;
    private final TopicSafetyCheck safetyCheck;

    public TopicSetup(KafkaClients clients, Settings settings) {
        this(clients, settings, LOG::warn);
    }

    TopicSetup(KafkaClients clients, Settings settings, Consumer<String> warn) {
        this.clients = clients;
        this.admin = clients.admin();
        this.settings = settings;
        this.kafka = settings.kafka();
        this.warn = warn;
        this.topicAdmin = new TopicAdmin(admin, warn);
        this.safetyCheck = new TopicSafetyCheck(admin, kafka, warn);
    }

    /** An id that differs from that of a deleted topic of the same name. If the broker sends no ids, it is the name. */
    public static String idOf(TopicDescription topic) {
        return topic.topicId() == null || topic.topicId().equals(Uuid.ZERO_UUID)
                ? topic.name()
                : topic.topicId().toString();
    }

    /**
     * Creates and checks the topics at start-up. If there is a state, {@code readState} runs before anything is
     * changed.
     */
    public void prepare(Runnable readState) {
        for (int tries = 1; ; tries++) {
            Set<String> existing = awaitKafka();
            try {
                prepare(existing, readState);
                return;
            } catch (TimeoutException e) {
                // A broker that has just died leads its partitions until Kafka notices that.
                if (tries == MAX_TRIES) {
                    throw e;
                }
                LOG.infof("One of the brokers at %s did not answer; trying again", clients.bootstrap());
            }
        }
    }

    private void prepare(Set<String> existing, Runnable readState) {
        if (existing.contains(kafka.stateTopic())) {
            readState.run();
        }
        List<TopicSpec> written = without(existing, TopicSpec.written(settings).stream());
        List<TopicSpec> intake = missingIntake(existing);
        // One usable intake topic is enough to start. The intake reports the others and keeps trying them.
        boolean hasIntake =
                intake.isEmpty() || intake.size() < settings.intake().size();
        if (!written.isEmpty() || !hasIntake) {
            checkMayCreate(Stream.concat(intake.stream(), written.stream()).toList());
        }
        Brokers brokers = Brokers.describe(clients);
        new CoordinatorCheck(clients, warn).run(existing, brokers);
        if (kafka.createTopics() && !(written.isEmpty() && intake.isEmpty())) {
            brokers = awaitBrokers();
            failIfRefused(topicAdmin.create(written, replicasOn(brokers)));
            List<String> refusals = topicAdmin.create(intake, replicasOn(brokers));
            if (!hasIntake && refusals.size() == intake.size()) {
                failIfRefused(refusals);
            }
            refusals.forEach(warn);
        }
        safetyCheck.checkReplication(safetyCheck.checkSettings(), wantedReplicas(brokers));
        if (kafka.createTopics() && existing.contains(kafka.outputTopic())) {
            topicAdmin.applyPreferences(TopicSpec.output(settings));
        }
    }

    /** Creates the intake topics that a reload has added, and applies its limits on output. */
    public void update() {
        if (!kafka.createTopics()) {
            return;
        }
        List<TopicSpec> intake = missingIntake(list());
        if (!intake.isEmpty()) {
            topicAdmin.create(intake, replicasOn(Brokers.describe(clients))).forEach(warn);
        }
        topicAdmin.applyPreferences(TopicSpec.output(settings));
    }

    private List<TopicSpec> missingIntake(Set<String> existing) {
        return without(existing, settings.intake().stream().map(topic -> TopicSpec.plain(topic.topic())));
    }

    /**
     * Recreates these deleted topics. A broker may already have created them for a producer, with its own defaults, so
     * the settings are applied in any case.
     *
     * @throws FatalException if a topic cannot be created, or has settings that would lose state
     */
    void recreate(List<String> deleted) {
        List<TopicSpec> topics = TopicSpec.written(settings).stream()
                .filter(topic -> deleted.contains(topic.name()))
                .toList();
        List<TopicSpec> missing = without(list(), topics.stream());
        if (!missing.isEmpty()) {
            checkMayCreate(missing);
            failIfRefused(topicAdmin.create(missing, replicasOn(Brokers.describe(clients))));
        }
        if (kafka.createTopics()) {
            topics.forEach(topicAdmin::applySettings);
        }
        safetyCheck.checkSettings();
    }

    /** Creates a topic that is not needed at start-up, or else gives it its preferred settings. */
    void prepareWithPreferences(TopicSpec topic, boolean exists) {
        if (!exists) {
            create(topic);
        } else if (kafka.createTopics()) {
            topicAdmin.applyPreferences(topic);
        }
    }

    private void create(TopicSpec topic) {
        checkMayCreate(List.of(topic));
        failIfRefused(topicAdmin.create(List.of(topic), replicasOn(Brokers.describe(clients))));
    }

    /** Creates a topic that is not needed at start-up, and checks that Kafka only ever compacts it. */
    void prepareCompacted(TopicSpec topic, boolean exists) {
        if (!exists) {
            create(topic);
        }
        safetyCheck.checkCompacted(topic);
    }

    private static List<TopicSpec> without(Set<String> existing, Stream<TopicSpec> topics) {
        return topics.filter(topic -> !existing.contains(topic.name())).toList();
    }

    private void checkMayCreate(List<TopicSpec> missing) {
        if (!kafka.createTopics()) {
            throw new FatalException("kafka.createTopics is false, and these topics are missing or not readable: "
                    + String.join(", ", missing.stream().map(TopicSpec::name).toList()));
        }
    }

    private static void failIfRefused(List<String> refusals) {
        if (!refusals.isEmpty()) {
            throw new FatalException(refusals.get(0));
        }
    }

    private Set<String> list() {
        return resultOf(admin.listTopics(
                        new ListTopicsOptions().listInternal(true).timeoutMs((int) KafkaLimits.CALL_TIMEOUT.toMillis()))
                .names());
    }

    /** In a cluster, Kafka may be starting at the same time. */
    private Set<String> awaitKafka() {
        long giveUpAt = System.nanoTime() + kafka.startTimeout().toNanos();
        while (true) {
            try {
                return list();
            } catch (TimeoutException e) {
                if (System.nanoTime() - giveUpAt >= 0) {
                    throw e;
                }
                LOG.infof("Waiting for Kafka at %s", clients.bootstrap());
            }
        }
    }

    /** A topic keeps the replicas that it was created with, so brokers that are still starting are worth a wait. */
    private Brokers awaitBrokers() {
        long giveUpAt = System.nanoTime() + kafka.startTimeout().toNanos();
        Brokers brokers = Brokers.describe(clients);
        if (brokers.up() < wantedReplicas(brokers)) {
            LOG.infof(
                    "Waiting for %d brokers, one for each replica of a topic; Kafka has %d so far",
                    wantedReplicas(brokers), brokers.up());
        }
        while (brokers.up() < wantedReplicas(brokers) && System.nanoTime() - giveUpAt < 0) {
            TopicAdmin.pause(BROKER_POLL_INTERVAL);
            brokers = Brokers.describe(clients);
        }
        return brokers;
    }

    private int wantedReplicas(Brokers brokers) {
        return brokers.wantedReplicas(kafka, clients.bootstrap());
    }

    private int replicasOn(Brokers brokers) {
        return kafka.replicationFactor() != null
                ? kafka.replicationFactor()
                : Math.min(wantedReplicas(brokers), brokers.up());
    }
}
