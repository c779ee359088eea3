package io.muster.agent;

import io.muster.protocol.ExecOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the agent's sessions of {@code muster exec} match those that the dispatcher lists. A session that has ended is
 * remembered for as long as it is listed, so that its command never runs twice. Only the main thread calls this class.
 */
final class ExecSessions {
    private final DispatcherClient dispatcher;
    private final Map<String, ExecSession> sessions = new HashMap<>();

    ExecSessions(DispatcherClient dispatcher) {
        this.dispatcher = dispatcher;
    }

    List<String> ids() {
        return List.copyOf(sessions.keySet());
    }

    void reconcile(List<ExecOrder> orders, @Nullable Task task) {
        if (orders.isEmpty() && sessions.isEmpty()) {
            return;
        }
        Map<String, ExecSession> unlisted = new HashMap<>(sessions);
        for (ExecOrder order : orders) {
            if (unlisted.remove(order.id()) == null) {
                ExecSession session = new ExecSession(
                        order, task != null && task.key().equals(order.task()) ? task.commands() : null, dispatcher);
                sessions.put(order.id(), session);
                session.start();
            }
        }
        sessions.keySet().removeAll(unlisted.keySet());
        unlisted.values().forEach(ExecSession::abandon);
    }
}
