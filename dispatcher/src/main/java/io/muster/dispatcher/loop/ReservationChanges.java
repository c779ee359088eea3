package io.muster.dispatcher.loop;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobSpec;
import io.muster.api.pool.ReservationRequest;
import io.muster.dispatcher.admission.ReservationAdmission;
import io.muster.dispatcher.commit.FeatureLevelControl;
import io.muster.dispatcher.state.CommittedReservation;
import io.muster.dispatcher.state.Entry;
import io.muster.policies.Reservations;
import io.muster.policies.facts.ReservationRecord;
import io.muster.settings.Settings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Batch} that makes and cancels advance reservations. An operation that throws {@link
 * InvalidInputException} has changed nothing.
 */
public final class ReservationChanges {
    private final Batch batch;
    private final Reservations scheduled;
    private final ReservationAdmission admission;
    private final FeatureLevelControl featureLevels;

    /** The reservation that a request stands for, and whether it was there before. */
    public record Answer(CommittedReservation reservation, boolean isNew) {}

    ReservationChanges(Batch batch, Reservations scheduled, Settings settings, FeatureLevelControl featureLevels) {
        this.batch = batch;
        this.scheduled = scheduled;
        this.admission = new ReservationAdmission(settings);
        this.featureLevels = featureLevels;
    }

    /** Answers as {@link #reserve} would, but changes nothing. The request has its id and its queue. */
    public Answer check(ReservationRequest request, String user) {
        Optional<CommittedReservation> existing = batch.state().reservations().find(requireNonNull(request.id()));
        if (existing.isPresent()) {
            checkIsResent(request, existing.get());
            return new Answer(existing.get(), false);
        }
        ReservationRecord wanted = admission.admit(request, user, batch.now());
        String queue = wanted.queue();
        if (queue != null && batch.state().drainsAndBudgets().budgetOf(queue).holdsJobs()) {
            throw cannotKeep("queue " + queue + " has spent its budget");
        }
        scheduled.refusal(wanted).ifPresent(why -> {
            throw cannotKeep(why);
        });
        return new Answer(CommittedReservation.of(wanted), true);
    }

    public Answer reserve(ReservationRequest request, String user) {
        Answer answer = check(request, user);
        if (answer.isNew()) {
            featureLevels.require(batch.commitBuilder(), FeatureLevel.SECOND, "a reservation");
            scheduled.add(answer.reservation().record());
            store(answer.reservation());
        }
        return answer;
    }

    /** Returns false if the reservation had ended already. */
    public boolean cancel(String id, String user) {
        CommittedReservation reservation = batch.state().reservations().get(id);
        boolean wasLive = reservation.record().windowAt(batch.now()) != null && scheduled.cancel(id);
        if (wasLive) {
            store(reservation.withCancelledBy(user));
        }
        return wasLive;
    }

    /**
     * Checks a job against the reservation that it names, and gives it that reservation's pool.
     *
     * @param earlier the job that has this id already, which may be resent after its reservation has ended
     */
    JobSpec admit(JobSpec job, @Nullable JobSpec earlier) {
        if (earlier != null) {
            return job.pool() == null ? job.toBuilder().pool(earlier.pool()).buildUnchecked() : job;
        }
        String id = requireNonNull(job.reservation());
        ReservationRecord reservation = scheduled
                .find(id)
                .filter(found -> found.windowAt(batch.now()) != null)
                .orElseThrow(() -> ReservationAdmission.unusable(batch.state()
                        .reservations()
                        .find(id)
                        .map(known -> known.record().describe() + " " + howItEnded(known))
                        .orElse("there is no reservation " + Text.quote(id))));
        return admission.admit(job, reservation);
    }

    /** The next input of this batch must find the entry, so it cannot wait for the scheduler's change. */
    private void store(CommittedReservation reservation) {
        batch.add(new Entry.Reservation(reservation));
        batch.keepInOneCommit();
    }

    /** A success must mean that the workers are reserved, so the id of a reservation that has ended is refused. */
    private void checkIsResent(ReservationRequest request, CommittedReservation existing) {
        String name = existing.record().describe();
        if (scheduled.find(existing.id()).isEmpty()) {
            throw new InvalidInputException(
                    Refusal.ID_CONFLICT, name + " " + howItEnded(existing) + "; choose another id");
        }
        if (!admission.isRequestFor(request, existing.record())) {
            throw new InvalidInputException(
                    Refusal.ID_CONFLICT, name + " exists with other workers or times; choose another id");
        }
    }

    private static String howItEnded(CommittedReservation reservation) {
        return reservation.cancelledBy() == null ? "is over" : "was cancelled";
    }

    private static InvalidInputException cannotKeep(String why) {
        return new InvalidInputException(Refusal.CANNOT_RESERVE, "the reservation cannot be kept: " + why);
    }
}
