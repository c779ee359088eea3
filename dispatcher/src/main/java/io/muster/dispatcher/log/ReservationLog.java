package io.muster.dispatcher.log;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.event.Rejection;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.status.Change;
import io.muster.policies.status.ReservationStatus;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jboss.logging.Logger;

/** Logs who has made or cancelled each advance reservation, and warns when one cannot be kept. */
public final class ReservationLog implements CommitListener {
    private static final Logger LOG = Logger.getLogger(ReservationLog.class);

    private final Set<String> withProblems = new HashSet<>();

    @Override
    public void committed(State state, List<Change> changes, List<Rejection> rejections) {
        for (Change change : changes) {
            if (change instanceof Change.OfReservation changed) {
                ReservationRecord record = changed.reservation();
                if (changed.step() == Change.ReservationStep.CREATED) {
                    write("reservation-created", record.user(), record);
                } else if (changed.step() == Change.ReservationStep.CANCELLED) {
                    String user = state.reservations().get(record.id()).cancelledBy();
                    write("reservation-cancelled", String.valueOf(user), record);
                }
            }
        }
        Map<String, ReservationStatus> statuses = state.softState().reservations();
        withProblems.retainAll(statuses.keySet());
        statuses.forEach((id, status) -> {
            if (status.problem() == null) {
                withProblems.remove(id);
            } else if (withProblems.add(id)) {
                LOG.warnf(
                        "The %s cannot be kept in full: %s",
                        status.reservation().describe(), Text.printable(status.problem()));
            }
        });
    }

    private static void write(String event, String user, ReservationRecord record) {
        ReservedTimes times = record.times();
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("event", event);
        fields.put("id", record.id());
        fields.put("user", user);
        fields.put(record.isMaintenance() ? "maintenance" : "queue", requireNonNullElse(record.queue(), "true"));
        fields.put("pool", record.pool());
        fields.put(
                "workers",
                record.workers() == ReservationRecord.WHOLE_POOL ? "all" : Integer.toString(record.workers()));
        fields.put("from", Micros.toInstant(times.start()).toString());
        fields.put("for", Durations.format(Micros.toDuration(times.duration())));
        if (times.period() > 0) {
            fields.put("every", Durations.format(Micros.toDuration(times.period())));
        }
        LogFields.write("Reservation", fields, LOG::info);
    }
}
