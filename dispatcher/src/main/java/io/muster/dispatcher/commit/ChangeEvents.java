package io.muster.dispatcher.commit;

import io.muster.api.Micros;
import io.muster.api.event.Event;
import io.muster.api.job.JobChange;
import io.muster.api.report.BudgetView;
import io.muster.dispatcher.view.Views;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.status.Change;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Decides which changes are published as events, and under which type. */
public final class ChangeEvents {
    private ChangeEvents() {}

    public static List<Event<?>> of(List<Change> changes, List<BudgetView> budgets, Views views, String source) {
        Instant time = Micros.toInstant(views.now());
        List<Event<?>> events = new ArrayList<>();
        budgets.forEach(budget -> events.add(Event.of(
                source,
                "muster.budget." + budget.level().name().toLowerCase(Locale.ROOT),
                budget.queue(),
                time,
                budget)));
        for (Change change : changes) {
            if (change instanceof Change.OfJob ofJob) {
                JobRecord job = ofJob.job();
                String prefix = job.submission().element() == null ? "muster.job." : "muster.element.";
                nameOf(ofJob.step(), job)
                        .ifPresent(name ->
                                events.add(Event.of(source, prefix + name, job.id(), time, views.jobInEvent(job))));
            } else if (change instanceof Change.OfArray ofArray && ofArray.isStart()) {
                JobRecord array = ofArray.array();
                events.add(Event.of(source, "muster.job.started", array.id(), time, views.jobInEvent(array)));
            } else if (change instanceof Change.OfWorker ofWorker) {
                WorkerRecord worker = ofWorker.worker();
                nameOf(ofWorker.step())
                        .ifPresent(name -> events.add(
                                Event.of(source, "muster.worker." + name, worker.id(), time, views.worker(worker))));
            }
        }
        return events;
    }

    private static Optional<String> nameOf(Change.JobStep step, JobRecord job) {
        return switch (step) {
            case QUEUED -> Optional.of("queued");
            case STARTED -> Optional.of("started");
            case RETRYING -> Optional.of("retrying");
            case ENDED -> Optional.of(job.state().name().toLowerCase(Locale.ROOT));
            case AMENDED -> {
                List<JobChange> changes = job.submission().changes();
                yield Optional.of(changes.get(changes.size() - 1).action().pastTense());
            }
            case UPDATED, COPY_STARTED, COPY_ENDED -> Optional.empty();
        };
    }

    private static Optional<String> nameOf(Change.WorkerStep step) {
        return switch (step) {
            case LEASED -> Optional.of("leased");
            case READY -> Optional.of("ready");
            case LOST -> Optional.of("lost");
            case GONE -> Optional.of("released");
            case UPDATED, RELEASING -> Optional.empty();
        };
    }
}
