package io.muster.dispatcher.view;

import io.muster.api.Micros;
import io.muster.api.job.Resources;
import io.muster.api.pool.MachineView;
import io.muster.api.pool.ReputationView;
import io.muster.api.pool.WorkerState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.Reputation;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.MachineHistory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Builds the public views of the machines that have joined external pools. */
record MachineViews(State state, long now) {
    List<MachineView> all() {
        Map<MachineHistory.Key, List<WorkerRecord>> workersByMachine = new TreeMap<>(
                Comparator.comparing(MachineHistory.Key::pool).thenComparing(MachineHistory.Key::machine));
        state.softState().history().machines().forEach(key -> workersByMachine.put(key, new ArrayList<>()));
        state.workers().reputations().stream()
                .filter(reputation -> !reputation.hasExpired(now))
                .forEach(reputation -> workersByMachine.put(
                        new MachineHistory.Key(reputation.pool(), reputation.machine()), new ArrayList<>()));
        for (WorkerRecord worker : state.workers().leased()) {
            if (worker.machine() != null) {
                workersByMachine
                        .computeIfAbsent(
                                new MachineHistory.Key(worker.pool(), worker.machine()), key -> new ArrayList<>())
                        .add(worker);
            }
        }
        return workersByMachine.entrySet().stream()
                .map(machine -> machine(machine.getKey(), machine.getValue()))
                .toList();
    }

    private MachineView machine(MachineHistory.Key key, List<WorkerRecord> present) {
        MachineHistory history = state.softState()
                .history()
                .machine(
                        key.pool(),
                        key.machine(),
                        present.isEmpty() ? now : present.get(0).requestedAt());
        long readySince = present.stream().mapToLong(WorkerRecord::readyAt).reduce(now, Math::min);
        // The time in which several of a machine's slots were ready counts once.
        long readyTime = Math.max(
                now - readySince, history.readyTime() + Math.max(0, now - Math.max(readySince, history.readyUntil())));
        Reputation reputation = state.workers()
                .reputationOf(key)
                .filter(known -> !known.hasExpired(now))
                .orElse(null);
        long restsUntil = Math.max(history.suspendedUntil(), reputation == null ? 0 : reputation.restsUntil());
        return new MachineView(
                key.machine(),
                key.pool(),
                present.stream().map(WorkerRecord::id).toList(),
                Micros.toInstant(history.firstJoinedAt()),
                history.failures(),
                Math.min(1, (double) readyTime / Math.max(1, now - history.firstJoinedAt())),
                restsUntil > now ? Micros.toInstant(restsUntil) : null,
                present.stream()
                        .filter(worker -> worker.contact() != null)
                        .map(WorkerRecord::agentLevel)
                        .min(Comparator.naturalOrder())
                        .orElse(null),
                Views.ifKnown(hardwareOf(present)),
                reputation == null
                        ? null
                        : new ReputationView(
                                reputation.agreed(),
                                reputation.outvoted(),
                                reputation.streak(),
                                reputation.checkRate()));
    }

    /** Adds up the parts into which a machine is divided. Its GPUs have a type only if they are all alike. */
    private static Resources hardwareOf(List<WorkerRecord> workers) {
        List<Resources> parts = workers.stream()
                .filter(worker -> worker.state() != WorkerState.RELEASING)
                .map(WorkerRecord::hardware)
                .toList();
        List<String> gpuTypes = parts.stream()
                .filter(part -> part.gpus() > 0)
                .map(Resources::gpuType)
                .distinct()
                .toList();
        return new Resources(
                parts.stream().mapToLong(Resources::milliCpus).sum(),
                parts.stream().mapToLong(Resources::memoryBytes).sum(),
                parts.stream().mapToInt(Resources::gpus).sum(),
                gpuTypes.size() == 1 ? gpuTypes.get(0) : null);
    }
}
