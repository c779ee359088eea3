package io.muster.policies;

import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Reputation;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.Routing;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.SchedulingHistory;
import io.muster.policies.ledger.Charge;
import io.muster.policies.status.Change;
import io.muster.policies.status.Decisions;
import io.muster.policies.status.PendingStatus;
import io.muster.settings.FairShareSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps the latest record of each job and worker of a {@link SchedulerScenario}, as the service's store would. */
final class ScenarioStore {
    final Map<String, JobRecord> jobs = new LinkedHashMap<>();
    final Map<String, WorkerRecord> workers = new LinkedHashMap<>();
    final Map<String, ArrayProgress> arrays = new HashMap<>();
    final Map<String, PendingStatus> pending = new HashMap<>();
    final Map<String, Routing> routings = new HashMap<>();

    final List<Charge> unused = new ArrayList<>();
    private final Map<String, ReservationRecord> reservations = new LinkedHashMap<>();
    private final List<Reputation> reputations = new ArrayList<>();

    void record(Decisions decisions) {
        for (Change change : decisions.changes()) {
            if (change instanceof Change.OfJob ofJob) {
                jobs.put(ofJob.job().id(), ofJob.job());
                pending.remove(ofJob.job().id());
            } else if (change instanceof Change.OfArray ofArray) {
                arrays.put(ofArray.array().id(), ofArray.progress());
            } else if (change instanceof Change.OfWorker ofWorker) {
                workers.put(ofWorker.worker().id(), ofWorker.worker());
            } else if (change instanceof Change.OfMachine ofMachine) {
                reputations.add(ofMachine.reputation());
            } else if (change instanceof Change.OfReservation ofReservation) {
                ReservationRecord reservation = ofReservation.reservation();
                boolean isOver = reservation.isCancelled() || ofReservation.step() == Change.ReservationStep.ENDED;
                reservations.compute(reservation.id(), (id, before) -> isOver ? null : reservation);
                unused.addAll(Charge.of(reservation, ofReservation.closed()));
            } else if (change instanceof Change.OfPending ofPending) {
                pending.put(ofPending.job(), ofPending.status());
            } else if (change instanceof Change.OfRouting ofRouting) {
                routings.put(ofRouting.job(), ofRouting.routing());
            }
        }
    }

    SchedulerSnapshot snapshot(Counters counters, FairShareSettings fairShare) {
        SchedulingHistory history = SchedulingHistory.of(fairShare, jobs.values().stream(), workers.values().stream());
        reputations.forEach(history::setReputation);
        return new SchedulerSnapshot(
                counters,
                workers.values().stream().filter(worker -> !worker.hasGone()).toList(),
                jobs.values().stream().filter(job -> !job.state().isFinal()).toList(),
                history,
                (job, dependency) -> false,
                arrays,
                reservations.values());
    }
}
