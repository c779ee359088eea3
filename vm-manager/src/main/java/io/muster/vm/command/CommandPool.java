package io.muster.vm.command;

import static java.util.Objects.requireNonNull;

import io.muster.api.Durations;
import io.muster.api.Text;
import io.muster.protocol.process.WorkerSpec;
import io.muster.settings.CommandSettings;
import io.muster.settings.PoolSettings;
import io.muster.vm.Provider;
import io.muster.vm.command.Machine.State;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one pool's machines in step with its leases. All its methods run on the provider's thread.
 *
 * <p>Only a list says whether a machine exists, and only a list that succeeded and that began after the machine's last
 * program ended. So a failed {@code create} is not trusted to have left nothing, nor a successful {@code delete} to
 * have removed anything. While {@code list} fails, no machine is reported gone and none is created.
 *
 * <p>A machine has at most one program running, and {@code create} runs at most once for it.
 */
final class CommandPool {
    private static final int MISSES_UNTIL_GONE = 2;
    private static final int DELETIONS_UNTIL_FAILURE = 3;
    private static final Duration FIRST_DELETE_BACKOFF = Duration.ofSeconds(5);
    private static final Duration LONGEST_DELETE_BACKOFF = Duration.ofMinutes(5);

    /**
     * What all the pools share.
     *
     * @param thread the provider's thread
     */
    record Context(
            Programs programs, MachineNames names, Provider.Listener listener, InstantSource clock, Executor thread) {}

    private final Context context;
    private final Provider.Listener listener;
    private final Consumer<String> onUnknownWorker;
    private final Map<String, Machine> machines = new LinkedHashMap<>();
    private final ListSchedule lists = new ListSchedule();
    private PoolSettings settings;
    private boolean hasListed;

    /** {@code onUnknownWorker} hears of each listed machine that this pool does not have. */
    CommandPool(PoolSettings settings, Context context, Consumer<String> onUnknownWorker) {
        this.settings = settings;
        this.context = context;
        this.listener = context.listener();
        this.onUnknownWorker = onUnknownWorker;
    }

    boolean has(String worker) {
        return machines.containsKey(worker);
    }

    /** The new programs apply to the existing machines too, and at once, because they may fix what was failing. */
    void update(PoolSettings changed) {
        CommandSettings before = command();
        settings = changed;
        if (before.equals(command())) {
            return;
        }
        lists.restart();
        hasListed = false;
        for (Machine machine : machines.values()) {
            machine.deleteAgainAt = now();
            boolean created = machine.state == State.CREATING || machine.state == State.EXISTS;
            if (created && !command().createsSameMachinesAs(before)) {
                listener.outdated(machine.worker);
            }
        }
    }

    /** Starts afresh with these workers. Programs that an earlier term left running are still awaited. */
    void adopt(Set<String> workers) {
        machines.values().removeIf(machine -> !machine.isProgramRunning());
        machines.values().forEach(machine -> machine.released |= !workers.contains(machine.worker));
        for (String worker : workers) {
            if (!has(worker)) {
                add(worker, State.EXISTS, Instant.EPOCH).expectedInList = true;
            }
        }
        lists.restart();
        hasListed = false;
    }

    void lease(WorkerSpec spec) {
        if (!has(spec.id())) {
            add(spec.id(), State.TO_CREATE, now()).spec = spec;
        }
    }

    /** Takes a leased worker or a stray. */
    void remove(String worker) {
        Machine machine = has(worker) ? requireNonNull(machines.get(worker)) : add(worker, State.EXISTS, now());
        switch (machine.state) {
            case TO_CREATE -> {
                reportUnscheduled(machine);
                reportGone(machine, "it was released before its machine was created");
            }
            case CREATING -> machine.released = true;
            case CREATE_FAILED, EXISTS -> machine.state = State.TO_DELETE;
            case TO_DELETE, DELETING, DELETE_ENDED -> {}
        }
    }

    /** Starts the programs that are due. */
    void tick() {
        if (lists.isDue(now(), command().listInterval())) {
            list();
        }
        String listFailure = lists.failure();
        if (listFailure != null) {
            inState(State.TO_CREATE).forEach(machine -> {
                machines.remove(machine.worker);
                listener.refused(machine.worker, listFailure);
            });
            inState(State.CREATE_FAILED).forEach(machine -> settleFailedCreation(machine, true));
        } else if (hasListed) {
            startUpToTheLimit(inState(State.TO_CREATE), State.CREATING, this::create);
        }
        inState(State.TO_CREATE).forEach(this::reportUnscheduled);
        inState(State.DELETE_ENDED).stream()
                .filter(this::isDueForAnotherDeletion)
                .forEach(machine -> machine.state = State.TO_DELETE);
        // An adopted machine waits for the first list, which says whether it is to be billed for the take-over.
        List<Machine> deletable = inState(State.TO_DELETE).stream()
                .filter(machine -> machine.isKnownToHaveExisted() || hasListed || listFailure != null)
                .toList();
        startUpToTheLimit(deletable, State.DELETING, this::delete);
    }

    /** Says what keeps the pool from knowing or removing its machines. A failed creation is a failed lease instead. */
    Optional<String> failure() {
        return Optional.ofNullable(lists.failure())
                .or(() -> machines.values().stream()
                        .flatMap(machine -> failureOf(machine).stream())
                        .findFirst());
    }

    private Optional<String> failureOf(Machine machine) {
        if (machine.outlivedDeletion && machine.failure != null) {
            return Optional.of(nameOf(machine) + " still exists: " + machine.failure);
        }
        if (machine.outlivedDeletion && machine.deletions >= DELETIONS_UNTIL_FAILURE) {
            return Optional.of(nameOf(machine) + " is still listed after it was deleted repeatedly");
        }
        Duration patience = command().timeout();
        if (machine.state == State.EXISTS
                && !machine.expectedInList
                && machine.misses >= MISSES_UNTIL_GONE
                && now().isAfter(machine.existedAt.plus(patience))) {
            return Optional.of("list does not show " + nameOf(machine) + ", which was created more than "
                    + Durations.format(patience) + " ago");
        }
        return Optional.empty();
    }

    /** A failed deletion is repeated even while there is no list. One that succeeded needs a list to contradict it. */
    private boolean isDueForAnotherDeletion(Machine machine) {
        return !(machine.failure == null ? machine.existedAt : now()).isBefore(machine.deleteAgainAt);
    }

    private void create(Machine machine) {
        reportScheduled(machine);
        whenDone(context.programs().create(settings, requireNonNull(machine.spec)), (ignored, failure) -> {
            programEnded(machine, failure);
            if (machine.released) {
                machine.state = State.TO_DELETE;
            } else if (failure == null) {
                machine.state = State.EXISTS;
            } else {
                machine.state = State.CREATE_FAILED;
                listener.delayed(machine.worker, failure);
                lists.hurry();
            }
        });
    }

    private void delete(Machine machine) {
        whenDone(context.programs().delete(settings, machine.worker), (ignored, failure) -> {
            programEnded(machine, failure);
            machine.state = State.DELETE_ENDED;
            machine.deletions++;
            // A cloud may list a machine for a while after it has accepted its deletion.
            Duration firstPause = failure == null ? command().listInterval() : FIRST_DELETE_BACKOFF;
            machine.deleteAgainAt =
                    now().plus(ListSchedule.backoff(firstPause, machine.deletions, LONGEST_DELETE_BACKOFF));
            lists.hurry();
        });
    }

    private void programEnded(Machine machine, @Nullable String failure) {
        machine.failure = failure;
        machine.firstList = lists.next();
        if (failure == null && machine.existsIfItsProgramSucceeded(now(), command())) {
            machine.noteExistence(now());
        }
    }

    private void list() {
        long number = lists.start();
        Instant startedAt = now();
        whenDone(context.programs().list(settings), (listed, failure) -> {
            lists.ended(now(), failure);
            if (listed != null) {
                hasListed = true;
                listed.stream().filter(worker -> !has(worker)).sorted().forEach(onUnknownWorker);
                for (Machine machine : List.copyOf(machines.values())) {
                    if (listed.contains(machine.worker)) {
                        noteListed(machine, startedAt);
                    }
                    if (number >= machine.firstList) {
                        compareWithList(machine, listed.contains(machine.worker));
                    }
                }
            }
        });
    }

    private void noteListed(Machine machine, Instant at) {
        if (!machine.isKnownToHaveExisted()) {
            // The previous leader may have begun to create it without being able to commit that.
            listener.scheduled(machine.worker, at);
        }
        machine.noteExistence(at);
    }

    private void compareWithList(Machine machine, boolean listed) {
        switch (machine.state) {
            case TO_CREATE -> {
                if (listed) {
                    reportScheduled(machine);
                    machine.state = State.EXISTS;
                }
            }
            case CREATE_FAILED -> settleFailedCreation(machine, listed);
            case EXISTS -> checkStillListed(machine, listed);
            case TO_DELETE, DELETE_ENDED -> {
                machine.outlivedDeletion = listed && machine.deletions > 0;
                if (!listed && machine.deletions > 0) {
                    reportGone(machine, "its machine was deleted");
                }
            }
            case CREATING, DELETING -> {}
        }
    }

    /** The machine is deleted either way, in case the program left a part of it, such as a disk. */
    private void settleFailedCreation(Machine machine, boolean mayExist) {
        String cause = requireNonNull(machine.failure);
        machine.state = State.TO_DELETE;
        if (mayExist) {
            listener.lost(machine.worker, cause);
        } else {
            listener.refused(machine.worker, cause);
        }
    }

    /** A machine that has left the list is deleted all the same, in case it is the list that is wrong. */
    private void checkStillListed(Machine machine, boolean listed) {
        machine.noteListing(listed, now());
        boolean isOverdue = machine.isOverdue(now(), command().listInterval());
        if (isOverdue && machine.misses >= MISSES_UNTIL_GONE) {
            machine.state = State.TO_DELETE;
            listener.gone(machine.worker, nameOf(machine) + " is no longer listed", machine.existedAt);
        } else if (isOverdue) {
            lists.hurry();
        }
    }

    private void reportUnscheduled(Machine machine) {
        if (!machine.unscheduled) {
            machine.unscheduled = true;
            listener.unscheduled(machine.worker);
        }
    }

    private void reportScheduled(Machine machine) {
        if (machine.unscheduled) {
            listener.scheduled(machine.worker, now());
        }
    }

    private void reportGone(Machine machine, String cause) {
        machines.remove(machine.worker);
        listener.gone(machine.worker, cause, machine.existedAt);
    }

    private void startUpToTheLimit(List<Machine> waiting, State running, Consumer<Machine> start) {
        int room = Math.max(0, command().concurrency() - inState(running).size());
        // Deletions that keep failing must not keep the others waiting.
        waiting.stream()
                .sorted(Comparator.comparingInt(machine -> machine.deletions))
                .limit(room)
                .forEach(machine -> {
                    machine.state = running;
                    start.accept(machine);
                });
    }

    /** Passes on either the result or the cause of the failure. */
    @SuppressWarnings("FutureReturnValueIgnored") // The handler takes the failure.
    private <T> void whenDone(CompletableFuture<T> run, BiConsumer<@Nullable T, @Nullable String> handler) {
        run.whenComplete((result, failure) -> context.thread()
                .execute(() -> handler.accept(result, failure == null ? null : Text.rootCauseMessage(failure))));
    }

    private Machine add(String worker, State state, Instant existedAt) {
        Machine machine = new Machine(worker, state, existedAt);
        machine.firstList = lists.next();
        machines.put(worker, machine);
        return machine;
    }

    private List<Machine> inState(State state) {
        return machines.values().stream()
                .filter(machine -> machine.state == state)
                .toList();
    }

    private String nameOf(Machine machine) {
        return "machine " + context.names().of(machine.worker);
    }

    private CommandSettings command() {
        return requireNonNull(settings.command());
    }

    private Instant now() {
        return context.clock().instant();
    }
}
