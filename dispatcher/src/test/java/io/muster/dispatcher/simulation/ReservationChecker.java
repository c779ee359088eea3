package io.muster.dispatcher.simulation;

import static io.muster.dispatcher.simulation.InvariantChecker.check;

import io.muster.api.Micros;
import io.muster.api.event.Event;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.pool.ReservationView;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.state.CommittedReservation;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.ledger.Usage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Checks that reservations are never lost, keep other queues off their workers, and are billed within their bounds. */
final class ReservationChecker {
    private static final Pattern EVENTS = Pattern.compile("created (started ended )*(started )?(cancelled |ended )?");

    private final SimulationRun run;
    private final Map<String, ReservationRecord> acknowledged = new TreeMap<>();
    private final Set<String> ended = new TreeSet<>();
    private final Map<String, String> events = new HashMap<>();

    ReservationChecker(SimulationRun run) {
        this.run = run;
    }

    /** Returns true the first time. */
    boolean acknowledged(ReservationRecord reservation) {
        boolean isFirst = acknowledged.putIfAbsent(reservation.id(), reservation) == null;
        checkKept(run.checker.committedState);
        return isFirst;
    }

    void cancellationAcknowledged(String id) {
        ended.add(id);
        checkKept(run.checker.committedState);
    }

    void committed(Journal.Commit commit, State after) {
        checkKept(after);
        for (Event<?> event : commit.events()) {
            String step = event.type().substring(event.type().lastIndexOf('.') + 1);
            if (event.data() instanceof ReservationView reservation) {
                String all = events.merge(reservation.id(), step + " ", String::concat);
                check(EVENTS.matcher(all).matches(), "a reservation's events come once and in order", all);
                run.checker.reasons.add("reservation " + step);
            } else if (event.data() instanceof JobView job && step.equals("started") && job.array() == null) {
                checkStart(job, after);
            }
        }
    }

    List<String> outstanding() {
        return List.copyOf(run.checker.committedState.reservations().live().keySet());
    }

    void checkLedger(Usage ledger) {
        long reserved = run.checker
                .committedState
                .reservations()
                .all()
                .filter(each -> !each.record().isMaintenance())
                .mapToLong(each -> each.record().workers() * timeInFirstWindow(each))
                .sum();
        check(
                ledger.reserved() >= 0 && ledger.reserved() <= Math.min(reserved, ledger.idle()),
                "unused reserved time is idle time within a window",
                ledger + " against " + reserved);
        if (ledger.reserved() > 0) {
            run.checker.reasons.add("unused reservation");
        }
    }

    private void checkKept(State state) {
        acknowledged.forEach((id, made) -> {
            CommittedReservation stored = state.reservations().find(id).orElse(null);
            check(
                    stored != null && stored.record().times().equals(made.times()),
                    "no acknowledged reservation is lost or moved",
                    id);
            check(!ended.contains(id) || stored.hasEnded(), "no acknowledged cancellation is lost", id);
        });
    }

    private void checkStart(JobView job, State state) {
        AttemptView attempt = job.attempts().get(job.attempts().size() - 1);
        long at = Micros.of(attempt.startedAt());
        List<ReservationRecord> open = state.reservations().liveRecords().stream()
                .filter(each -> each.pool().equals(attempt.pool()))
                .filter(each -> each.windowAt(at) != null && each.windowAt(at).contains(at))
                .toList();
        String named = job.spec().reservation();
        if (named != null && job.attempts().size() == 1) {
            check(
                    open.stream().anyMatch(each -> each.id().equals(named)),
                    "a job starts within its reservation",
                    named);
            run.checker.reasons.add("started in its reservation");
        }
        int most = run.settings.pools().get(attempt.pool()).maxWorkers();
        for (ReservationRecord each : open) {
            if (!job.spec().queue().equals(each.queue())) {
                int reserved = each.workers() == ReservationRecord.WHOLE_POOL ? most : each.workers();
                check(
                        heldByOthers(each, state) <= most - reserved,
                        "no other queue's job starts on reserved workers",
                        job.id() + " in " + each.id());
            }
        }
    }

    /** An attempt that is being stopped is on its way off the reserved workers. */
    private static int heldByOthers(ReservationRecord reservation, State state) {
        return state.jobs().started().stream()
                .filter(job -> job.state() == JobState.RUNNING
                        && !job.submission().queue().equals(reservation.queue()))
                .flatMap(job -> job.runningAttempts().stream())
                .filter(attempt -> attempt.pool().equals(reservation.pool()) && attempt.outcome() == null)
                .mapToInt(attempt -> attempt.placements().size())
                .sum();
    }

    /** No run lasts until a second window. */
    private static long timeInFirstWindow(CommittedReservation reservation) {
        ReservedTimes times = reservation.record().times();
        return Math.max(0, Math.min(times.duration(), reservation.endedAt() - times.start()));
    }
}
