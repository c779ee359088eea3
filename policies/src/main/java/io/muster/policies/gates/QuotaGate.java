package io.muster.policies.gates;

import io.muster.api.Micros;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.settings.SchedulerSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Applies the {@link QueueQuota} of each queue that has a limit. Jobs of other queues pass. */
final class QuotaGate implements Gate {
    private final Map<String, QueueQuota> quotas = new LinkedHashMap<>();

    private final SchedulingContext context;

    QuotaGate(SchedulerSettings settings, SchedulingContext context, ChangeLog changes) {
        this.context = context;
        context.fairShare().queues().forEach((name, queue) -> {
            List<QuotaLimit> limits = QuotaLimit.of(queue, settings);
            if (!limits.isEmpty()) {
                quotas.put(name, new QueueQuota(name, limits, context, changes));
            }
        });
    }

    @Override
    public long wakeAt() {
        return !quotas.isEmpty() && quotas.values().stream().anyMatch(QueueQuota::needsReview)
                ? context.now()
                : Micros.NEVER;
    }

    @Override
    public boolean hold(Job job) {
        QueueQuota quota = quotas.get(job.queue());
        return quota != null && !quota.tryAdmit(job);
    }

    @Override
    public void review(Control control) {
        for (QueueQuota quota : quotas.values()) {
            quota.review(control);
        }
    }

    @Override
    public void jobWithdrawn(Job job) {
        ifLimited(job, QueueQuota::remove);
    }

    @Override
    public void attemptStarted(Job job) {
        ifLimited(job, QueueQuota::attemptStarted);
    }

    @Override
    public void attemptEnded(Job job) {
        ifLimited(job, QueueQuota::remove);
    }

    boolean hasLimits() {
        return !quotas.isEmpty();
    }

    /** Whether jobs of this queue wait for its quota. They would take that of any gang that stopped. */
    boolean holdsJobsOf(String queue) {
        QueueQuota quota = quotas.get(queue);
        return quota != null && quota.holdsAnyJob();
    }

    /** Whether the job could start now, and would take no quota that another job waits for. */
    boolean hasRoomFor(Job job) {
        QueueQuota quota = quotas.get(job.queue());
        return quota == null || quota.hasRoomFor(job);
    }

    private void ifLimited(Job job, BiConsumer<QueueQuota, Job> event) {
        QueueQuota quota = quotas.get(job.queue());
        if (quota != null) {
            event.accept(quota, job);
        }
    }
}
