package io.muster.dispatcher;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.muster.api.Durations;
import io.muster.api.Json;
import io.muster.api.Text;
import io.muster.api.settings.PoolSettings;
import io.muster.api.settings.ProviderName;
import io.muster.api.settings.Settings;
import io.muster.api.settings.WorkerTemplate;
import io.muster.dispatcher.agents.AgentDesk;
import io.muster.dispatcher.agents.Heartbeats;
import io.muster.dispatcher.agents.Provisioning;
import io.muster.dispatcher.agents.WorkerCredentials;
import io.muster.dispatcher.http.AdminToken;
import io.muster.dispatcher.intake.KafkaIntake;
import io.muster.dispatcher.journal.KafkaJournal;
import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.kafka.Topics;
import io.muster.dispatcher.loop.Admission;
import io.muster.dispatcher.loop.Capacity;
import io.muster.dispatcher.loop.Inbox;
import io.muster.dispatcher.loop.SchedulerLoop;
import io.muster.dispatcher.metrics.Efficiency;
import io.muster.dispatcher.metrics.MusterMetrics;
import io.muster.dispatcher.output.Logs;
import io.muster.dispatcher.output.OutputTopic;
import io.muster.dispatcher.report.Replays;
import io.muster.dispatcher.report.Reports;
import io.muster.dispatcher.state.CommittedState;
import io.muster.vm.Provider;
import io.muster.vm.kubernetes.KubernetesProvider;
import io.muster.vm.local.AgentProgram;
import io.muster.vm.local.LocalProvider;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jboss.logging.Logger;

/** Joins the parts of the service, starts them in order, and offers the routes those that they need. */
@Singleton
final class Dispatcher {
    private static final Logger LOG = Logger.getLogger(Dispatcher.class);

    private final Plan plan = DispatcherMain.plan();
    private final KafkaClients kafka = new KafkaClients(plan.settings().kafka(), plan.bootstrap());
    private final CommittedState committed = new CommittedState();
    private final Inbox inbox = new Inbox();
    private final OutputTopic output = new OutputTopic(kafka);
    private final Replays replays = new Replays();
    private final Heartbeats heartbeats =
            new Heartbeats(plan.settings().limits().workerSilence(), inbox, committed);
    private final WorkerCredentials credentials = new WorkerCredentials(
            plan.secret("MUSTER_WORKER_KEY", plan.premises().data().workerKey()));
    private final AdminToken token =
            new AdminToken(plan.secret("MUSTER_TOKEN", plan.premises().data().token()));
    private final Clock clock = Clock.systemUTC();
    private final MeterRegistry meters;

    Dispatcher(MeterRegistry meters) {
        this.meters = meters;
    }

    /** Gives {@code onStop} what must be closed, in the order that it was started. */
    void start(Consumer<AutoCloseable> onStop, Consumer<FatalException> onFatal) throws InterruptedException {
        Settings settings = plan.settings();
        Capacity capacity = new Capacity(settings.limits(), Runtime.getRuntime().maxMemory());
        SchedulerLoop loop =
                new SchedulerLoop(settings, capacity, new KafkaJournal(kafka), output::end, inbox, committed, clock);
        Provisioning provisioning = new Provisioning(settings, inbox, committed, credentials, this::provider);
        Efficiency efficiency = new Efficiency(settings, committed, replays, clock);
        MusterMetrics metrics = new MusterMetrics(meters, settings, committed, efficiency, clock);
        Stream.<AutoCloseable>of(kafka, output, provisioning, loop::stop).forEach(onStop);
        try {
            prepareTopics();
            output.open();
            loop.start(List.of(provisioning, metrics), onFatal);
        } catch (KafkaException e) {
            throw new FatalException(
                    e instanceof TimeoutException
                            ? "cannot reach Kafka at " + plan.bootstrap() + " within "
                                    + Durations.format(settings.kafka().startTimeout())
                                    + "; check the address and kafka.properties"
                            : "cannot use Kafka at " + plan.bootstrap() + ": " + Text.cause(e));
        }
        metrics.register();
        KafkaIntake intake = new KafkaIntake(kafka, admission(), inbox, committed);
        intake.start();
        Stream.<AutoCloseable>of(
                        provisioning::windDown,
                        intake::stop,
                        everyTick("heartbeats", () -> heartbeats.tick(provisioning::giveUp)),
                        everyTick("efficiency", efficiency::refresh))
                .forEach(onStop);
    }

    @Produces
    @Singleton
    Settings settings() {
        return plan.settings();
    }

    @Produces
    @Singleton
    Clock clock() {
        return clock;
    }

    @Produces
    @Singleton
    CommittedState committed() {
        return committed;
    }

    @Produces
    @Singleton
    Inbox inbox() {
        return inbox;
    }

    @Produces
    @Singleton
    AdminToken token() {
        return token;
    }

    @Produces
    @Singleton
    WorkerCredentials credentials() {
        return credentials;
    }

    @Produces
    @Singleton
    Admission admission() {
        return new Admission(plan.settings());
    }

    @Produces
    @Singleton
    Logs logs() {
        return new Logs(output, committed);
    }

    @Produces
    @Singleton
    Reports reports() {
        return new Reports(plan.settings(), replays);
    }

    @Produces
    @Singleton
    AgentDesk desk() {
        return new AgentDesk(
                inbox, committed, heartbeats, output, plan.settings().limits().taskOutput(), credentials);
    }

    @Produces
    @Singleton
    static ObjectMapper json() {
        return Json.newMapper();
    }

    /** SmallRye Metrics labels everything with a scope, and Muster has only one. */
    @Produces
    @Singleton
    static MeterFilter withoutScope() {
        return MeterFilter.ignoreTags("mp_scope");
    }

    /** In a cluster, Kafka may be starting at the same time. */
    private void prepareTopics() {
        long giveUpAt =
                System.nanoTime() + plan.settings().kafka().startTimeout().toNanos();
        while (true) {
            try {
                new Topics(kafka, plan.settings()).prepare();
                return;
            } catch (TimeoutException e) {
                if (System.nanoTime() - giveUpAt >= 0) {
                    throw e;
                }
                LOG.infof("Waiting for Kafka at %s", plan.bootstrap());
            }
        }
    }

    private Map<String, WorkerTemplate> templates() {
        return plan.settings().pools().values().stream()
                .filter(pool -> pool.template() != null)
                .collect(toMap(PoolSettings::name, pool -> requireNonNull(pool.template())));
    }

    private Provider provider(ProviderName name, Provider.Listener listener) {
        return switch (name) {
            case KUBERNETES ->
                KubernetesProvider.connect(requireNonNull(plan.settings().kubernetes()), templates(), listener);
            case LOCAL ->
                new LocalProvider(
                        plan.premises().data().workers(),
                        AgentProgram.in(Path.of(System.getProperty("muster.home"), "lib", "agent")),
                        plan.url(),
                        InetAddress.getLoopbackAddress().getHostAddress(),
                        listener);
        };
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until it is shut down.
    private static AutoCloseable everyTick(String name, Runnable work) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, name));
        thread.scheduleWithFixedDelay(work, 0, Heartbeats.TICK.toMillis(), TimeUnit.MILLISECONDS);
        return thread::shutdownNow;
    }
}
