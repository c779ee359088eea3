package io.muster.dispatcher.simulation;

import io.muster.api.Micros;
import io.muster.dispatcher.agents.AgentDesk;
import io.muster.dispatcher.agents.Assignments;
import io.muster.dispatcher.agents.Heartbeats;
import io.muster.dispatcher.agents.JobSecrets;
import io.muster.dispatcher.agents.Provisioning;
import io.muster.dispatcher.agents.WorkerCredentials;
import io.muster.dispatcher.election.Election;
import io.muster.dispatcher.election.Standing;
import io.muster.dispatcher.intake.Feeder;
import io.muster.dispatcher.loop.Admission;
import io.muster.dispatcher.loop.Capacity;
import io.muster.dispatcher.loop.Inbox;
import io.muster.dispatcher.loop.Office;
import io.muster.dispatcher.loop.SchedulerLoop;
import io.muster.dispatcher.simulation.World.Fault;
import io.muster.dispatcher.state.CommittedState;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;

/** One run of a dispatcher process: the real loop, desk, heartbeats, provisioning and intake, on a faulty machine. */
final class Replica implements Election {
    private static final long BELIEVED_FOR = 5 * Micros.SECOND;

    /** Nothing catches an error, as nothing catches SIGKILL. */
    private static final class Crash extends Error {
        private static final long serialVersionUID = 1;
    }

    final Inbox inbox = new Inbox();
    final AgentDesk desk;
    boolean alive = true;

    private final Run run;
    private final World world;
    private final CommittedState committed;
    private final Heartbeats heartbeats;
    private final Provisioning provisioning;
    private final SchedulerLoop loop;
    private long pausedUntil;
    private long cutOffUntil;
    private long clockError;
    private Replica believedLeader;
    private long believedUntil;
    private boolean inTurn;
    private Feeder feeder;
    private int nextOffset;
    private boolean feeding;

    Replica(Run run) {
        this.run = run;
        this.world = run.world;
        Office office = new Office(this, inbox);
        WorkerCredentials credentials = new WorkerCredentials("key", "");
        committed = new CommittedState((wait, longest) -> later(Micros.of(longest), () -> wait.complete(false)));
        heartbeats = new Heartbeats(run.settings.limits().workerSilence(), office, committed);
        desk = new AgentDesk(
                office,
                committed,
                heartbeats,
                new Assignments(new JobSecrets(run.settings, Runnable::run), credentials, 1024));
        provisioning = new Provisioning(
                run.settings, inbox, committed, credentials, (name, listener) -> run.cloud.providerFor(this, listener));
        loop = new SchedulerLoop(
                run.settings,
                new Capacity(run.settings.limits(), Long.MAX_VALUE),
                run.broker.journalOf(this),
                () -> 0,
                office,
                committed,
                () -> Micros.toInstant(world.now + clockError));
        loop.add(heartbeats);
        loop.add(provisioning);
        world.every(Micros.of(Heartbeats.TICK), () -> alive, this::everySecond);
    }

    @Override
    public Standing standing() {
        if (believedLeader == null || (world.now > believedUntil && !world.strikes(Fault.STALE_BELIEF, 0.9))) {
            return Standing.IN_DOUBT;
        }
        return believedLeader == this ? Standing.LEADING : Standing.behind("the other");
    }

    @Override
    public boolean confirm() {
        reachKafka();
        boolean leads = run.broker.leader == this;
        run.broker.perhapsOvertake();
        return leads;
    }

    /** Runs on this process: late if it is paused, and never if it has died. */
    void later(long delay, Runnable work) {
        world.after(delay, () -> {
            if (alive && world.now < pausedUntil) {
                later(pausedUntil - world.now, work);
            } else if (alive) {
                guarded(work);
                world.after(world.seconds(0, 0.01), this::turn);
            }
        });
    }

    /** Takes a request, or passes it on to the leader. */
    void receive(Consumer<Replica> request) {
        later(0, () -> {
            Replica leader = believedLeader;
            if (standing().isStandby()) {
                world.send(() -> leader.later(0, () -> request.accept(leader)));
            } else {
                request.accept(this);
            }
        });
    }

    void tick() {
        if (isResponsive() && !world.strikes(Fault.STALE_BELIEF, 0.5)) {
            believedLeader = run.broker.leader;
            believedUntil = world.now + BELIEVED_FOR;
        }
        turn();
    }

    boolean isResponsive() {
        return isAwake() && world.now >= cutOffUntil;
    }

    boolean isAwake() {
        return alive && world.now >= pausedUntil;
    }

    boolean isInTurn() {
        return inTurn;
    }

    void reachKafka() {
        if (world.now < cutOffUntil) {
            throw new KafkaException("out of reach");
        }
    }

    void mayCrash() {
        if (world.strikes(Fault.CRASH, 0.005)) {
            throw new Crash();
        }
    }

    private void everySecond() {
        if (!isAwake()) {
            return;
        }
        guarded(() -> {
            mayCrash();
            heartbeats.tick(provisioning::giveUp);
            readIntake();
        });
        tick();
        if (world.strikes(Fault.PAUSE, 0.01)) {
            pausedUntil = world.now + world.seconds(1, 40);
        }
        if (world.strikes(Fault.KAFKA_OUT_OF_REACH, 0.01)) {
            cutOffUntil = world.now + world.seconds(1, 60);
        }
        if (world.strikes(Fault.CLOCK_JUMP, 0.01)) {
            clockError = world.seconds(-120, 120);
        }
    }

    private void turn() {
        if (isAwake()) {
            inTurn = true;
            guarded(() -> {
                try {
                    loop.turn(0);
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            });
            inTurn = false;
        }
    }

    private void readIntake() {
        if (feeding || inbox.closedBecause().isPresent()) {
            return;
        }
        if (feeder == null) {
            feeder = new Feeder(inbox, new Admission(run.settings));
            nextOffset = committed.get().position("topic", 0).orElse(0L).intValue();
        }
        while (nextOffset < run.broker.intake.size()) {
            feeder.add(run.broker.intake.get(nextOffset++), "topic");
        }
        feeding = !feeder.isEmpty();
        if (feeding) {
            feeder.offer().thenAccept(outcome -> {
                feeding = false;
                feeder = outcome == Feeder.Outcome.TERM_OVER ? null : feeder;
            });
        }
    }

    private void guarded(Runnable work) {
        try {
            work.run();
        } catch (KafkaException droppedItsTerm) {
            // The next turn starts afresh.
        } catch (Crash crash) {
            alive = false;
            world.after(world.seconds(0.5, 30), () -> run.replicas.set(run.replicas.indexOf(this), new Replica(run)));
        }
    }
}
