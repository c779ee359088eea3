package io.muster.dispatcher.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Micros;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.settings.Settings;
import io.muster.settings.SettingsReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** One simulation of the whole service, which its seed determines completely. */
final class SimulationRun {
    /** This exceeds the longest back-off after failed leases. */
    private static final long FINISH_TIMEOUT = Micros.HOUR;

    private static final List<String> RULES =
            List.of("first-free", "stall", "stall, buffer: 4", "earliest", "min-min", "max-min", "cheapest");
    private static final String SHAPES =
            ", shapes: {spot: {cpu: 2, pricePerHour: 1, maxWorkers: 3, leaseTimeout: 30s}, small: {cpu: 2, pricePerHour: 2}, large: {cpu: 4, pricePerHour: 3, maxWorkers: 4}}";

    final SimulatedEnvironment env;
    final boolean forgetsJobs;
    final Settings settings;
    private final String yaml;
    final JobLimits jobLimits;
    final InvariantChecker checker;
    final StoreChecker storeChecker;
    final ChangeChecker changeChecker;
    final ReservationChecker reservationChecker = new ReservationChecker(this);
    final UsersWithStragglers stragglers = new UsersWithStragglers(this);
    final Volunteers volunteers;
    final FakeBroker broker;
    final FakeConsumerGroup group;
    final FakeCluster cluster;
    final List<SimulatedDispatcher> dispatchers = new ArrayList<>();

    /** Whether a dispatcher has refused to go on, because a topic was deleted and the leader that had its records is gone. */
    boolean stoppedForLoss;

    private final SimulatedClient client;

    SimulationRun(long seed) {
        env = new SimulatedEnvironment(seed);
        forgetsJobs = env.random.nextInt(3) == 0;
        String policy = env.random.nextBoolean()
                ? "policy: backfill, order: " + (seed % 5 < 2 ? "shortest" : "arrival") + ", locality: "
                        + (seed % 3 > 0) + ", idleTimeout: " + env.oneOf(List.of("auto", "auto", "0", "60"))
                : "policy: %s, alfThreshold: %d, idleTimeout: %d"
                        .formatted(
                                env.oneOf(List.of("afcfs", "ljfs")),
                                env.random.nextInt(3),
                                env.oneOf(List.of(0, 5, 60)));
        // Only workers that are not local are in doubt after a take-over.
        boolean isLocal = seed % 2 == 0;
        String provider = isLocal ? "" : ", provider: kubernetes, image: i";
        String oneSize =
                isLocal ? "" : ", pricePerHour: 1, template: {spec: {containers: [{resources: {requests: {cpu: 4}}}]}}";
        boolean takesTurns = policy.contains("backfill") && seed % 4 < 2;
        String cheap =
                oneSize.replace(", pricePerHour: 1", "") + ", pricePerHour: 0.01, policy: backfill, timeSlice: 2s";
        yaml =
                ("{limits: {finishedJobs: %d}, queues: {q0: {}, rival: {}, q1: {maxWorkers: 5, maxCpus: 16}}, kubernetes: {namespace: n, server: 'http://s', agentImage: a}, pools: {default: {%s%s, maxWorkers: %d, leaseTimeout: 2m}, second: {maxWorkers: 3%s, idleTimeout: 5, leaseTimeout: 2m, isolation: queue}, "
                                + Volunteers.SETTINGS + "}, routes: {route: {pools: %s, rule: %s}}}")
                        .formatted(
                                forgetsJobs ? 2 : 1000,
                                policy + (takesTurns ? ", timeSlice: 1s" : ""),
                                provider + (env.random.nextBoolean() ? SHAPES : oneSize),
                                env.random.nextInt(4, 10),
                                provider + (takesTurns ? cheap : oneSize),
                                env.oneOf(List.of("[default, second]", "[second, default]")),
                                env.oneOf(RULES) + ", migrate: " + takesTurns);
        settings = SettingsReader.read(yaml.getBytes(UTF_8), null, Map.of());
        // Small commits divide a decision at every point where that is allowed.
        jobLimits = new JobLimits(settings.limits(), Long.MAX_VALUE, env.oneOf(List.of(2000, 8000, 2 << 20)));
        checker = new InvariantChecker(this);
        storeChecker = new StoreChecker(this);
        changeChecker = new ChangeChecker(this);
        broker = new FakeBroker(this);
        group = new FakeConsumerGroup(this);
        cluster = new FakeCluster(this);
        for (int count = env.oneOf(List.of(1, 2, 2, 2)); count > 0; count--) {
            dispatchers.add(new SimulatedDispatcher(this));
        }
        client = new SimulatedClient(this);
        new SimulatedUsers(this, client).begin();
        new ChangingUsers(this, client).begin();
        // With the shared client, their steady requests would keep the users from seeing it idle.
        volunteers = new Volunteers(this, new SimulatedClient(this));
        if (seed % 20 == 0) {
            volunteers.begin();
        }
        new ReservingUsers(this, client).begin();
        new UsersWithFiles(this, client).begin();
        new UsersWithShortJobs(this, client).begin();
        stragglers.begin(client);
    }

    /** Settings that differ from the first, but only in what no invariant depends on. */
    Settings changedSettings() {
        String changed = yaml.replace("idleTimeout: 5,", "idleTimeout: " + env.random.nextInt(10) + ",");
        if (settings.pools().get("second").policy().isEarlyBinding()) {
            changed = changed.replace(
                    "isolation: queue", "isolation: queue, policy: " + env.oneOf(List.of("afcfs", "ljfs")));
        }
        return SettingsReader.read(changed.getBytes(UTF_8), null, Map.of());
    }

    SimulationRun runToEnd() {
        for (long until = env.faultsStopAt;
                !env.faultsHaveStopped()
                        || !client.isIdle()
                        || !checker.outstanding().isEmpty();
                until += Micros.SECOND) {
            InvariantChecker.check(
                    until < env.faultsStopAt + FINISH_TIMEOUT,
                    "everything finishes, and no worker is leaked",
                    checker.outstanding());
            while (env.now < until) {
                env.step();
                if (stoppedForLoss) {
                    return this;
                }
            }
        }
        checker.checkLedger();
        return this;
    }

    /** Calls any dispatcher that is awake, as a Service would. The answer is empty for a 503, and may never come. */
    <T> void request(Function<SimulatedDispatcher, CompletableFuture<T>> route, Consumer<Optional<T>> onAnswer) {
        List<SimulatedDispatcher> awake =
                dispatchers.stream().filter(SimulatedDispatcher::isAwake).toList();
        if (awake.isEmpty()) {
            onAnswer.accept(Optional.empty());
            return;
        }
        env.oneOf(awake)
                .receive(dispatcher -> CompletableFuture.completedFuture(dispatcher)
                        .thenCompose(route)
                        .whenComplete((answer, failure) -> env.after(0, () -> {
                            InvariantChecker.check(
                                    failure == null || failure.getCause() instanceof UnavailableException,
                                    "a request is answered, or refused for now",
                                    failure);
                            onAnswer.accept(Optional.ofNullable(answer));
                        })));
    }
}
