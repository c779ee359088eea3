package io.muster.settings;

import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import io.muster.api.job.JobSpec;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a queue, which say what a team's jobs may use.
 *
 * @param pools the only pools and routes that its jobs may name; empty for all
 * @param budget the monthly limit on the cost of the worker time that its jobs hold
 * @param budgetCountsIdle whether the budget also counts the queue's share of idle time and overhead
 * @param weight its fair share of a contested pool, relative to the other queues' weights
 * @param maxWorkers the most workers that its jobs may hold at once, in all pools together
 * @param maxResources the same for each resource that has a limit
 * @param promotesDeadlines whether a job may go ahead of its turn, and be spared preemption, to meet its deadline
 * @param mayReserve whether its submitters may make advance reservations, as admins always may
 */
public record QueueSettings(
        List<String> secrets,
        List<String> pools,
        @Nullable BigDecimal budget,
        boolean budgetCountsIdle,
        boolean waitsWhenSpent,
        double weight,
        int maxWorkers,
        Map<Resource, Long> maxResources,
        int maxPriority,
        boolean refusesLateJobs,
        boolean promotesDeadlines,
        boolean mayReserve,
        List<WebhookSettings> webhooks) {
    public static final int UNLIMITED = Integer.MAX_VALUE;

    /** The settings of a queue that the file does not name. */
    public static final QueueSettings DEFAULT = new QueueSettings(
            List.of(),
            List.of(),
            null,
            false,
            false,
            1,
            UNLIMITED,
            Map.of(),
            JobSpec.MAX_PRIORITY,
            false,
            true,
            false,
            List.of());

    private enum WhenSpent {
        WARN,
        WAIT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private enum WhenLate {
        RUN,
        REFUSE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public QueueSettings {
        InvalidInputException.check(weight >= 1e-6 && weight <= 1e6, "weight", "must be above 0 and at most 1,000,000");
        InvalidInputException.check(maxWorkers >= 1, "maxWorkers", "must be at least 1");
        InvalidInputException.check(maxPriority >= 0, "maxPriority", "must not be negative");
        InvalidInputException.check(budget == null || budget.signum() >= 0, "budget", "must not be negative");
        InvalidInputException.check(budget != null || !budgetCountsIdle, "budgetCountsIdle", "needs a budget");
        InvalidInputException.check(budget != null || !waitsWhenSpent, "whenSpent", "needs a budget");
        InvalidInputException.check(
                promotesDeadlines || !refusesLateJobs,
                "whenLate",
                "cannot be refuse with promoteDeadlines: false, since a job that is accepted must be able to go first");
        secrets.forEach(secret -> Names.checkSecret("secrets", secret));
    }

    static QueueSettings read(Fields fields, SchedulerSettings scheduler) {
        fields.allowOnly(List.of(
                "secrets",
                "pools",
                "budget",
                "budgetCountsIdle",
                "whenSpent",
                "weight",
                "maxWorkers",
                "maxCpus",
                "maxMemory",
                "maxGpus",
                "maxPriority",
                "whenLate",
                "promoteDeadlines",
                "mayReserve",
                "webhooks"));
        List<String> pools = fields.textsAmong("pools", scheduler.names());
        QueueSettings queue = fields.build(() -> new QueueSettings(
                fields.texts("secrets"),
                pools,
                fields.get("budget", Scalars::decimal).orElse(null),
                fields.get("budgetCountsIdle", Scalars::flag).orElse(false),
                fields.get("whenSpent", text -> Scalars.choice(text, WhenSpent.class) == WhenSpent.WAIT)
                        .orElse(false),
                fields.get("weight", Scalars::decimal)
                        .map(BigDecimal::doubleValue)
                        .orElse(DEFAULT.weight),
                fields.get("maxWorkers", Scalars::integer).orElse(DEFAULT.maxWorkers),
                Resource.readLimits(fields),
                fields.get("maxPriority", Scalars::integer).orElse(DEFAULT.maxPriority),
                fields.get("whenLate", text -> Scalars.choice(text, WhenLate.class) == WhenLate.REFUSE)
                        .orElse(false),
                fields.get("promoteDeadlines", Scalars::flag).orElse(DEFAULT.promotesDeadlines),
                fields.get("mayReserve", Scalars::flag).orElse(DEFAULT.mayReserve),
                WebhookSettings.readAll(fields.section("webhooks"))));
        if (scheduler.names().stream()
                .filter(queue::mayUse)
                .flatMap(name -> scheduler.poolsOf(name).stream())
                .allMatch(pool -> pool.policy().isEarlyBinding())) {
            String problem = "needs policy backfill, which none of the queue's pools has";
            if (queue.weight != DEFAULT.weight) {
                throw fields.error("weight", problem);
            }
            if (queue.refusesLateJobs) {
                throw fields.error("whenLate", problem);
            }
            if (queue.mayReserve) {
                throw fields.error("mayReserve", problem);
            }
            if (!queue.promotesDeadlines) {
                throw fields.error("promoteDeadlines", problem);
            }
        }
        return queue;
    }

    public boolean mayUse(String pool) {
        return pools.isEmpty() || pools.contains(pool);
    }
}
