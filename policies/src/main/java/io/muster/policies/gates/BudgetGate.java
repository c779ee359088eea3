package io.muster.policies.gates;

import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.StartOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Holds the jobs of a queue that has spent its budget. A job that has already had an attempt goes on, retries included.
 *
 * <p>This gate reports no reason. The dispatcher explains the wait, because only it knows the amounts.
 */
final class BudgetGate implements Gate {
    private final Registry registry;
    private final Set<String> queuesOverBudget = new HashSet<>();

    BudgetGate(Registry registry) {
        this.registry = registry;
    }

    @Override
    public boolean hold(Job job) {
        return isOverBudget(job) && job.isNew();
    }

    boolean isOverBudget(Job job) {
        return queuesOverBudget.contains(job.queue());
    }

    /** Returns the jobs that must be checked again, oldest first. */
    List<Job> setOverBudget(String queue, boolean overBudget) {
        boolean changed = overBudget ? queuesOverBudget.add(queue) : queuesOverBudget.remove(queue);
        if (!changed) {
            return List.of();
        }
        return registry.jobs().stream()
                .filter(job -> job.isNew() && job.queue().equals(queue))
                .sorted(StartOrder.BY_ARRIVAL)
                .toList();
    }
}
