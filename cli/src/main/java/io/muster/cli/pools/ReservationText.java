package io.muster.cli.pools;

import io.muster.api.Durations;
import io.muster.api.Text;
import io.muster.api.pool.ReservationList;
import io.muster.api.pool.ReservationView;
import io.muster.cli.console.Table;
import io.muster.cli.console.Units;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/** Reservations as text for people. */
final class ReservationText {
    private static final String EFFECT =
            "Before a window, those workers take no job that lacks a timeLimit or an estimate, unless it is preemptible.";
    private static final String EFFECT_OF_REPEATS =
            "While it repeats, such a job never starts if it needs those workers, even if it is queued already. Nor does"
                    + " a job that is too long for the gaps. 'muster update ID --time-limit TIME' sets a job's limit.";

    private ReservationText() {}

    static void print(ReservationList reservations) {
        Table table = new Table(
                        "ID", "STATE", "POOL", "SHAPE", "QUEUE", "WORKERS", "READY", "USED", "FROM", "FOR", "EVERY",
                        "UNTIL", "USER", "PROBLEM")
                .hideIfEmpty("SHAPE", "READY", "USED", "EVERY", "UNTIL", "PROBLEM");
        for (ReservationView each : reservations.items()) {
            boolean hasWorkers = each.state() == ReservationView.State.ACTIVE && !each.maintenance();
            Duration every = each.every();
            table.add(
                    each.id(),
                    each.state(),
                    each.pool(),
                    each.shape(),
                    each.maintenance() ? "(maintenance)" : each.queue(),
                    each.workers(),
                    hasWorkers ? Integer.valueOf(each.readyWorkers()) : null,
                    hasWorkers ? Integer.valueOf(each.usedWorkers()) : null,
                    Units.time(each.startsAt()),
                    Durations.format(each.duration()),
                    every == null ? null : Durations.format(every),
                    Units.time(each.until()),
                    each.user(),
                    each.problem());
        }
        table.print();
    }

    /** Says what has been reserved, when, and at what cost. */
    static List<String> describe(ReservationView reservation, boolean isDryRun) {
        String workers = Text.count(reservation.workers(), "worker")
                + (reservation.shape() == null ? "" : " of shape " + reservation.shape())
                + " in pool " + reservation.pool();
        List<String> lines = new ArrayList<>();
        if (reservation.maintenance()) {
            lines.add((isDryRun ? "Muster could close " : "Reservation " + reservation.id() + " closes ") + workers
                    + " for maintenance.");
            lines.add(timesOf(reservation));
        } else {
            lines.add((isDryRun ? "Muster could reserve " : "Reservation " + reservation.id() + " has ") + workers
                    + " for queue " + reservation.queue() + ".");
            lines.add(timesOf(reservation));
            lines.add(costOf(reservation));
        }
        lines.add(EFFECT);
        if (reservation.every() != null) {
            lines.add(EFFECT_OF_REPEATS);
        }
        return lines;
    }

    private static String timesOf(ReservationView reservation) {
        ZoneId zone = ZoneId.systemDefault();
        Duration every = reservation.every();
        Instant until = reservation.until();
        return Units.period(reservation.startsAt(), reservation.endsAt(), zone)
                + (every == null ? "" : ", and again every " + Durations.format(every))
                + (until == null ? "" : " until " + Units.time(until, zone))
                + ".";
    }

    private static String costOf(ReservationView reservation) {
        BigDecimal total = reservation.maxCost();
        String each = "It costs the queue at most " + Units.money(reservation.maxCostPerWindow()) + " "
                + reservation.currency();
        String repeats = reservation.every() == null
                ? ""
                : " each time" + (total == null ? "" : ", and " + Units.money(total) + " in all");
        return each + repeats + ". Unused time is charged too.";
    }
}
