package io.muster.dispatcher.simulation;

import io.muster.api.Micros;
import io.muster.api.feature.FeatureLevel;
import io.muster.dispatcher.access.WorkerCredentials;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.agents.AgentSync;
import io.muster.dispatcher.agents.AssignmentFactory;
import io.muster.dispatcher.agents.Heartbeats;
import io.muster.dispatcher.commit.JobArchive;
import io.muster.dispatcher.election.Election;
import io.muster.dispatcher.election.LeaderStatus;
import io.muster.dispatcher.election.LeaderStatusTracker;
import io.muster.dispatcher.election.Member;
import io.muster.dispatcher.exec.ExecSessions;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.intake.IntakeBuffer;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.loop.EventQueue;
import io.muster.dispatcher.loop.Leadership;
import io.muster.dispatcher.loop.SchedulerLoop;
import io.muster.dispatcher.provisioning.Provisioning;
import io.muster.dispatcher.simulation.SimulatedEnvironment.Fault;
import io.muster.dispatcher.state.CommittedState;
import io.muster.policies.Scheduler;
import io.muster.settings.LiveSettings;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;

/** One dispatcher process on a faulty machine, with the real loop, journal, agent sync, provisioning and intake. */
final class SimulatedDispatcher implements Election {

    /** This is an error so that nothing catches it, just as nothing catches SIGKILL. */
    private static final class Crash extends Error {
        private static final long serialVersionUID = 1;
    }

    final EventQueue eventQueue = new EventQueue();
    final AgentSync agentSync;
    final CommittedState committed;
    boolean alive = true;
    boolean lostPartition;

    /** Its produce requests are dropped for as long as it runs, even after all other faults have stopped. */
    boolean cannotProduce;

    /** It had the latest state when a topic was deleted, and has not restored that topic yet. */
    boolean holdsLostRecords;

    private final SimulationRun run;
    private final SimulatedEnvironment env;
    private final Heartbeats heartbeats;
    private final Provisioning provisioning;
    private final Leadership leadership;
    private final Journal journal;
    private final SchedulerLoop loop;
    private final LeaderStatusTracker tracker;
    private long pausedUntil;
    private long cutOffUntil;
    private long clockError;
    private SimulatedDispatcher believedLeader;
    private long suspendedFor;
    private int knownDeletions;
    private long checkedRevision;
    private boolean inLoop;
    private IntakeBuffer buffer;
    private int nextOffset;
    private boolean offering;

    SimulatedDispatcher(SimulationRun run) {
        this.run = run;
        this.env = run.env;
        tracker = new LeaderStatusTracker(this::nanoTime);
        leadership = new Leadership(this, eventQueue);
        journal = new FakeBrokerConnection(run, this).journal();
        WorkerCredentials credentials = new WorkerCredentials("key", "");
        committed = new CommittedState((wait, timeout) -> later(Micros.of(timeout), () -> wait.complete(false)));
        heartbeats = new Heartbeats(() -> run.settings.limits().workerSilence(), leadership, committed);
        LiveSettings settings = new LiveSettings(run.settings);
        agentSync = new AgentSync(
                leadership,
                committed,
                heartbeats,
                new AssignmentFactory(settings, credentials, Runnable::run),
                new ExecSessions(() -> 0, committed));
        Provisioning.Factory providers = (name, current, listener) -> run.cluster.providerFor(this, listener);
        provisioning = new Provisioning(run.settings, eventQueue, committed, credentials, providers);
        loop = new SchedulerLoop(
                run.settings,
                run.jobLimits,
                journal,
                JobArchive.NONE,
                () -> 0,
                leadership,
                committed,
                () -> Micros.toInstant(env.now + clockError));
        loop.addListener(heartbeats);
        loop.addListener(provisioning);
        env.every(Micros.of(Heartbeats.TICK), () -> alive, this::everySecond);
    }

    @Override
    public LeaderStatus status() {
        return tracker.current();
    }

    @Override
    public boolean confirm() {
        checkKafkaReachable();
        refreshStatus();
        run.group.maybeElectAnother();
        return status().isLeader();
    }

    @Override
    public Member oldestMember() {
        return new Member("a member", run.group.hasOldMember() ? FeatureLevel.FIRST : FeatureLevel.SUPPORTED);
    }

    @Override
    public boolean resign() {
        boolean resigns = isResponsive() && run.group.resign(this);
        if (resigns) {
            InvariantChecker.check(
                    !holdsLostRecords, "a leader does not resign while only it can mend the store", env.now);
            tracker.invalidate();
        }
        return resigns;
    }

    /** This clock stops while the machine is suspended. */
    long nanoTime() {
        return (env.now - SimulatedEnvironment.START - suspendedFor) * 1000;
    }

    boolean hasTheLatestState() {
        return alive && loop.isInTerm() && committed.get().progress().equals(run.checker.committedState.progress());
    }

    /** Runs work in this process. The work is delayed if the process is paused, and dropped if it has died. */
    void later(long delay, Runnable work) {
        env.after(delay, () -> {
            if (alive && env.now < pausedUntil) {
                later(pausedUntil - env.now, work);
            } else if (alive) {
                runCatchingFaults(work);
                env.after(env.seconds(0, 0.01), this::runLoopOnce);
            }
        });
    }

    /** Serves a request, or forwards it to the leader. */
    void receive(Consumer<SimulatedDispatcher> request) {
        later(0, () -> {
            SimulatedDispatcher leader = believedLeader;
            if (status().isStandby()) {
                env.send(() -> leader.later(0, () -> request.accept(leader)));
            } else {
                request.accept(this);
            }
        });
    }

    void tick() {
        boolean looks = isResponsive() && !env.injects(Fault.STALE_BELIEF, 0.5);
        if (looks) {
            refreshStatus();
        }
        runLoopOnce();
        if (looks && alive && !lostPartition && run.group.leader == this && leadership.isActive()) {
            InvariantChecker.check(
                    hasTheLatestState(),
                    "a leader that is ready has the latest state",
                    run.checker.committedState.progress());
        }
    }

    boolean isResponsive() {
        return isAwake() && env.now >= cutOffUntil;
    }

    boolean isAwake() {
        return alive && env.now >= pausedUntil;
    }

    boolean isInLoop() {
        return inLoop;
    }

    void checkKafkaReachable() {
        if (env.now < cutOffUntil) {
            throw new KafkaException("out of reach");
        }
    }

    void mayCrash() {
        if (env.injects(Fault.CRASH, 0.005)) {
            throw new Crash();
        }
    }

    private void everySecond() {
        if (!isAwake()) {
            return;
        }
        runCatchingFaults(() -> {
            mayCrash();
            heartbeats.tick(provisioning::giveUp);
            readIntake();
            watchTopics();
        });
        tick();
        if (env.injects(Fault.PAUSE, 0.01)) {
            pause(env.seconds(1, 40));
        }
        // It cannot resign while it has records that the store has lost, so an operator must end this fault.
        if (cannotProduce && env.faultsHaveStopped() && journal.holdsLostRecords()) {
            cannotProduce = false;
        }
        if (run.group.leader == this && run.dispatchers.size() > 1) {
            injectLeaderFaults();
        }
        if (env.injects(Fault.KAFKA_OUT_OF_REACH, 0.01)) {
            cutOffUntil = env.now + env.seconds(1, 60);
        }
        if (env.injects(Fault.RELOAD, 0.03)) {
            loop.reload(run.changedSettings());
        }
        if (env.injects(Fault.CLOCK_JUMP, 0.01)) {
            clockError = env.seconds(-120, 120);
        }
    }

    private void injectLeaderFaults() {
        if (!holdsLostRecords
                && run.dispatchers.stream().noneMatch(dispatcher -> dispatcher.cannotProduce)
                && env.injects(Fault.DROPPED_WRITES, 0.002)) {
            cannotProduce = true;
        }
        if (isAwake() && env.injects(Fault.UNSEEN_LEADER, 0.005)) {
            // The standby leads meanwhile, and is stopped just before this one wakes.
            long pause = env.seconds(8, 20);
            pause(pause);
            env.after(
                    pause - 1,
                    () -> run.dispatchers.stream()
                            .filter(other -> other != this && other.isAwake())
                            .forEach(SimulatedDispatcher::stop));
        }
    }

    private void pause(long time) {
        pausedUntil = env.now + time;
        suspendedFor += env.injects(Fault.STALE_BELIEF, 0.5) ? time : 0;
    }

    /** A member learns that it has lost its partition before it can be assigned it again. */
    private void refreshStatus() {
        if (lostPartition) {
            lostPartition = false;
            tracker.invalidate();
        }
        believedLeader = run.group.leaderSeenBy(this);
        if (believedLeader == this) {
            tracker.observeOwnLeadership(nanoTime());
        } else {
            tracker.observeOtherLeader("the other", nanoTime());
        }
    }

    private void watchTopics() {
        if (isResponsive() && knownDeletions != run.broker.deletions) {
            knownDeletions = run.broker.deletions;
            eventQueue.endTerm("a topic was deleted");
        }
    }

    private void stop() {
        inLoop = true;
        runCatchingFaults(journal::close);
        if (alive) {
            exit();
            run.group.leave(this);
        }
    }

    private void exit() {
        alive = false;
        env.after(
                env.seconds(0.5, 30),
                () -> run.dispatchers.set(run.dispatchers.indexOf(this), new SimulatedDispatcher(run)));
    }

    private void runLoopOnce() {
        if (isAwake()) {
            inLoop = true;
            runCatchingFaults(() -> {
                try {
                    loop.runOnce(0);
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            });
            inLoop = false;
            loop.scheduler().filter(scheduler -> alive).ifPresent(this::checkAgreement);
        }
    }

    private void checkAgreement(Scheduler scheduler) {
        // An input that changes the scheduler but is not committed shows at the next commit.
        if (committed.get().progress().revision() != checkedRevision) {
            checkedRevision = committed.get().progress().revision();
            StoreChecker.checkAgreement(scheduler, committed.get());
        }
    }

    private void readIntake() {
        if (offering || eventQueue.closedReason().isPresent()) {
            return;
        }
        if (buffer == null) {
            buffer = new IntakeBuffer(eventQueue, new Admission(run.settings));
            nextOffset = committed.get().position("topic", 0).orElse(0L).intValue();
        }
        while (nextOffset < run.broker.intake.size()) {
            buffer.add(run.broker.intake.get(nextOffset++), "topic");
        }
        offering = !buffer.isEmpty();
        if (offering) {
            buffer.offer().thenAccept(outcome -> {
                offering = false;
                buffer = outcome == IntakeBuffer.Outcome.TERM_OVER ? null : buffer;
            });
        }
    }

    private void runCatchingFaults(Runnable work) {
        try {
            work.run();
        } catch (KafkaException droppedItsTerm) {
            // The next iteration begins a new term.
        } catch (FatalException refusal) {
            InvariantChecker.check(run.broker.deletions > 0, "only a lost topic stops a dispatcher", refusal);
            run.stoppedForLoss = true;
        } catch (Crash crash) {
            exit();
        }
    }
}
