package io.muster.dispatcher.commit;

import io.muster.api.Micros;
import io.muster.api.event.Event;
import io.muster.dispatcher.state.CommittedReservation;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.view.ReservationViews;
import io.muster.policies.status.Change;
import io.muster.policies.status.ReservationStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Announces what one commit does to advance reservations, including the start and the end of each window. */
public final class ReservationEvents {
    private record Step(String id, String name) {}

    private final List<Step> steps = new ArrayList<>();

    public ReservationEvents(List<Change> changes) {
        for (Change change : changes) {
            if (change instanceof Change.OfReservation changed && changed.step() != Change.ReservationStep.UPDATED) {
                steps.add(new Step(
                        changed.reservation().id(), changed.step().name().toLowerCase(Locale.ROOT)));
            }
        }
    }

    /** The next time at which a window begins or ends. */
    public static long nextDueAt(List<ReservationStatus> statuses, long now) {
        return statuses.stream()
                .map(ReservationStatus::window)
                .mapToLong(window -> window.from() > now ? window.from() : window.to())
                .reduce(Micros.NEVER, Math::min);
    }

    /** The open window is stored with its event, so that a new leader neither repeats nor misses one. */
    public void addWindows(List<ReservationStatus> statuses, CommitBuilder builder, long now) {
        for (ReservationStatus status : statuses) {
            CommittedReservation stored =
                    builder.state().reservations().get(status.reservation().id());
            long open = status.window().contains(now) ? status.window().from() : Micros.NEVER;
            if (open != stored.openWindow()) {
                builder.add(new Entry.Reservation(stored.withOpenWindow(open)));
                if (stored.openWindow() != Micros.NEVER) {
                    steps.add(new Step(stored.id(), "ended"));
                }
                if (open != Micros.NEVER) {
                    steps.add(new Step(stored.id(), "started"));
                }
            }
        }
    }

    /** A subject has a prefix that no job's id can have, because consumers pick a job's events by their key. */
    public List<Event<?>> after(List<Event<?>> others, ReservationViews views) {
        List<Event<?>> events = new ArrayList<>(others);
        steps.forEach(step -> events.add(Event.of(
                "/" + views.settings().kafka().prefix(),
                "muster.reservation." + step.name(),
                "reservation/" + step.id(),
                Micros.toInstant(views.now()),
                views.of(views.state().reservations().get(step.id())))));
        return events;
    }
}
