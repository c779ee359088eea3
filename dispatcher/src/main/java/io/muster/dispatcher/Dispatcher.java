package io.muster.dispatcher;

import io.micrometer.core.instrument.MeterRegistry;
import io.muster.api.Durations;
import io.muster.api.Text;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.admission.SettingsCheck;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.journal.KafkaJournal;
import io.muster.dispatcher.journal.KafkaJournalBroker;
import io.muster.dispatcher.journal.RecoveryOptions;
import io.muster.dispatcher.kafka.EmbeddedBroker;
import io.muster.dispatcher.kafka.TopicSetup;
import io.muster.dispatcher.kafka.TopicWatcher;
import io.muster.dispatcher.log.ReservationLog;
import io.muster.dispatcher.loop.EventQueue;
import io.muster.dispatcher.loop.SchedulerLoop;
import io.muster.dispatcher.loop.SchedulerThread;
import io.muster.dispatcher.metrics.BudgetMetrics;
import io.muster.dispatcher.metrics.FileMetrics;
import io.muster.dispatcher.metrics.HistoryMetrics;
import io.muster.dispatcher.metrics.IntakeMetrics;
import io.muster.dispatcher.metrics.LocalityMetrics;
import io.muster.dispatcher.metrics.LoopMetrics;
import io.muster.dispatcher.metrics.MusterJobMetrics;
import io.muster.dispatcher.metrics.MusterMetrics;
import io.muster.dispatcher.metrics.PolicyEfficiency;
import io.muster.dispatcher.metrics.PoolMetrics;
import io.muster.dispatcher.metrics.QueueMetrics;
import io.muster.dispatcher.metrics.ReplicaMetrics;
import io.muster.dispatcher.metrics.ReservationMetrics;
import io.muster.dispatcher.metrics.SettingsMetrics;
import io.muster.dispatcher.metrics.WebhookMetrics;
import io.muster.dispatcher.provisioning.Provisioning;
import io.muster.dispatcher.reload.SettingsApplier;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.webhook.Webhooks;
import io.muster.settings.LaunchOptions;
import io.muster.settings.Settings;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jboss.logging.Logger;

/**
 * Connects the service's {@link Components} to the scheduler loop, and starts them in order.
 *
 * <p>{@link #start} runs on the main thread. After that, the scheduler thread makes every change, and other threads
 * only post inputs to the {@link EventQueue} and read the {@link CommittedState}.
 *
 * <p>The stored state is read and checked before this dispatcher changes a topic or joins the election. Intake and the
 * timers start only once a leader is known. Parts are closed in reverse order, so inputs stop before the loop does.
 */
@Singleton
final class Dispatcher {
    private static final Logger LOG = Logger.getLogger(Dispatcher.class);
    private static final Duration ELECTION_TIMEOUT = Duration.ofMinutes(10);

    private final RuntimeConfig config = RuntimeConfig.current();
    private final Components parts;
    private final MeterRegistry meters;

    Dispatcher(Components parts, MeterRegistry meters) {
        this.parts = parts;
        this.meters = meters;
    }

    /** Starts the service, and passes each part that must be closed to {@code onStop}, in starting order. */
    void start(Consumer<AutoCloseable> onStop, Consumer<FatalException> onFatal) throws InterruptedException {
        Settings settings = config.settings();
        TopicWatcher topics = new TopicWatcher(parts.kafka, parts.liveSettings);
        Journal journal = new KafkaJournal(
                new KafkaJournalBroker(parts.kafka, () -> topics.recreateDeleted(loss -> {})), recoveryOptions());
        Provisioning provisioning = new Provisioning(
                settings, parts.eventQueue, parts.committed, parts.credentials, new ProviderFactory(config)::create);
        PolicyEfficiency efficiency =
                new PolicyEfficiency(parts.liveSettings, parts.committed, parts.replays, parts.clock);
        EndpointPublisher endpoints = new EndpointPublisher(config, provisioning);
        SchedulerLoop loop = new SchedulerLoop(
                settings,
                new JobLimits(settings.limits(), Runtime.getRuntime().maxMemory()),
                journal,
                parts.history.writer,
                parts.output::end,
                parts.leadership,
                parts.committed,
                parts.clock);
        SettingsApplier applier = new SettingsApplier(
                parts.liveSettings, loop, parts.leadership, provisioning, parts.authenticator, parts.kafka);
        Stream.of(
                        applier,
                        parts.output,
                        parts.heartbeats,
                        provisioning,
                        endpoints,
                        parts.loadHistory,
                        parts.forecasts,
                        parts.execs,
                        parts.history,
                        parts.jobLog,
                        new ReservationLog(),
                        parts.musterJobs)
                .forEach(loop::addListener);
        Webhooks webhooks = new Webhooks(settings, parts.kafka, parts.leadership, parts.clock);
        loop.addListener(webhooks);
        addMetrics(loop, efficiency, provisioning, webhooks);
        SchedulerThread thread = new SchedulerThread(loop, parts.eventQueue, onFatal);
        closeAtStop(onStop, webhooks);
        Stream.<AutoCloseable>of(provisioning, parts.election, journal, thread).forEach(onStop);
        try {
            // Reading the state first makes a wrong release or setting fail before it disturbs the leader.
            new TopicSetup(parts.kafka, settings).prepare(() -> new SettingsCheck(settings).check(journal.follow()));
            provisioning.prepare();
            parts.election.join(thread::fail);
            thread.start(ELECTION_TIMEOUT);
        } catch (InterruptedException | InterruptException stopped) {
            onStop.accept(endpoints::stopLocalWorkersIfLast);
            throw stopped;
        } catch (KafkaException e) {
            throw new FatalException(describe(e));
        }
        parts.reloader.start(applier::apply);
        startInputThreads(onStop, provisioning, endpoints, efficiency);
        onStop.accept(Ticker.start("topic-settings", applier::updateTopics));
        onStop.accept(Ticker.start("topics", () -> topics.tick(this::endTermIfLeading)));
    }

    private void closeAtStop(Consumer<AutoCloseable> onStop, Webhooks webhooks) {
        Stream.<AutoCloseable>of(
                        // These two end the long polls, so that the HTTP server need not wait for them.
                        parts.committed::clear,
                        parts.leaderProxy,
                        parts.kafka,
                        parts.authenticator,
                        parts.reloader,
                        parts.whatIfThread::shutdownNow,
                        parts.tunings,
                        parts.forecasts,
                        parts.replayThread::shutdownNow,
                        parts.jobLog,
                        webhooks,
                        parts.secretReader::shutdownNow,
                        parts.history,
                        parts.output,
                        parts.files)
                .forEach(onStop);
    }

    private void addMetrics(
            SchedulerLoop loop, PolicyEfficiency efficiency, Provisioning provisioning, Webhooks webhooks) {
        MusterMetrics metrics = new MusterMetrics(meters, parts.leadership);
        Stream.of(
                        metrics,
                        new PoolMetrics(
                                metrics,
                                parts.liveSettings,
                                parts.committed,
                                efficiency,
                                provisioning::countStuckWorkers,
                                parts.clock),
                        new ReplicaMetrics(metrics, parts.liveSettings, parts.committed, parts.clock),
                        new QueueMetrics(metrics, parts.liveSettings, parts.committed, parts.clock),
                        new BudgetMetrics(metrics, parts.liveSettings, parts.budgets),
                        new ReservationMetrics(metrics, parts.liveSettings, parts.committed),
                        new IntakeMetrics(metrics, parts.liveSettings, parts.intake::isUnreadable),
                        new MusterJobMetrics(metrics, parts.musterJobs),
                        new WebhookMetrics(metrics, webhooks),
                        new LocalityMetrics(metrics),
                        new HistoryMetrics(metrics, parts.history.writer, parts.history.indexer),
                        new FileMetrics(metrics, parts.committed, parts.files.limits()))
                .forEach(loop::addListener);
        SettingsMetrics.register(metrics, parts.reloader, parts.peers);
        loop.setObserver(new LoopMetrics(metrics, parts.eventQueue, parts.committed));
    }

    private String describe(KafkaException e) {
        return e instanceof TimeoutException
                ? "cannot reach Kafka at " + config.bootstrap() + " within "
                        + Durations.format(config.settings().kafka().startTimeout())
                        + "; check the address and kafka.properties"
                : "cannot use Kafka at " + config.bootstrap() + ": " + Text.rootCauseMessage(e);
    }

    private RecoveryOptions recoveryOptions() {
        LaunchOptions launch = config.launch();
        if (launch.acceptDataLoss()) {
            LOG.warn(
                    "--accept-data-loss is set; leave it out of later starts, so that a further loss is not passed over");
        }
        return new RecoveryOptions(
                launch.acceptDataLoss(),
                Set.copyOf(launch.setAside()),
                new SetAsideFolder(config.dataDirectory().paths().setAside())::save);
    }

    private void endTermIfLeading(String reason) {
        if (parts.leadership.isActive()) {
            parts.eventQueue.endTerm(reason);
        }
    }

    private void startInputThreads(
            Consumer<AutoCloseable> onStop,
            Provisioning provisioning,
            EndpointPublisher endpoints,
            PolicyEfficiency efficiency) {
        if (parts.leadership.isActive()) {
            reviewBudgets();
        }
        parts.intake.start();
        parts.forecasts.start();
        parts.history.indexer.start();
        Stream.<AutoCloseable>of(
                        endpoints::stopLocalWorkersIfLast,
                        parts.intake::stop,
                        parts.musterJobs.start(),
                        Ticker.start("heartbeats", () -> parts.heartbeats.tick(provisioning::giveUp)),
                        Ticker.start("task-reports", parts.agentSync.taskReports()::tick),
                        parts.execs,
                        Ticker.start("exec", parts.execs::tick),
                        Ticker.start("job-tokens", parts.authenticator::tick),
                        Ticker.start("budgets", this::reviewBudgets),
                        Ticker.start(
                                "load-history",
                                () -> parts.loadHistory.sample(
                                        parts.committed.get(),
                                        parts.committed.get().now(parts.clock))),
                        Ticker.start("file-sweeper", parts.files.newSweeper()::tick),
                        Ticker.start("settings", parts.reloader::tick),
                        Ticker.start("peer-settings", parts.peers::tick),
                        Ticker.start("forwarding", parts.leaderProxy::dropIfOutdated),
                        Ticker.start("efficiency", efficiency::refresh))
                .forEach(onStop);
    }

    /** The link signs its reader in only if the service listens on loopback. Other services write to shared logs. */
    String dashboardLink() {
        return EmbeddedBroker.isLoopback(config.launch().host())
                ? parts.signIn.linkAt(config.url())
                : config.url() + "/";
    }

    private void reviewBudgets() {
        State state = parts.committed.get();
        // A failed review is repeated at the next tick.
        parts.budgets
                .review(state, state.now(parts.clock), parts.eventQueue)
                .handle((done, failure) -> true)
                .join();
    }
}
