package io.muster.dispatcher.webhook;

import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How far each webhook has got in the events topic. These numbers are stored as positions, which release 0.1.0 can read
 * too, under names that no topic id can have.
 *
 * <p>A webhook also has a flag that says that it has begun. Without the flag it begins at the topic's end. With it, a
 * partition that has no position is new, and is read from its start.
 */
final class WebhookPositions {
    private static final String PREFIX = "webhook:";
    private static final Pattern FLAG_KEY = Pattern.compile("(" + PREFIX + "[^:]+:[^:]+)/0");

    private WebhookPositions() {}

    static boolean hasBegun(State state, Webhook webhook) {
        return state.position(nameOf(webhook), 0).orElse(0L) > 0;
    }

    /** The entries that make a webhook begin at these offsets. The flag is last, in case they span two commits. */
    static List<Entry.Position> begin(Webhook webhook, String topicId, Map<Integer, Long> ends) {
        List<Entry.Position> entries = new ArrayList<>();
        ends.forEach((partition, end) -> entries.add(at(webhook, topicId, partition, end)));
        entries.add(new Entry.Position(nameOf(webhook), 0, 1));
        return entries;
    }

    /** Clears the flags of webhooks that the settings no longer have, so that one that returns replays nothing. */
    static List<Entry.Position> endAllBut(State state, List<Webhook> webhooks) {
        List<String> kept = webhooks.stream().map(WebhookPositions::nameOf).toList();
        return state.positions().entrySet().stream()
                .filter(position -> position.getValue() > 0)
                .map(position -> FLAG_KEY.matcher(position.getKey()))
                .filter(key -> key.matches() && !kept.contains(key.group(1)))
                .map(key -> new Entry.Position(key.group(1), 0, 0))
                .toList();
    }

    static Entry.Position at(Webhook webhook, String topicId, int partition, long next) {
        return new Entry.Position(nameOf(webhook) + ":" + topicId, partition, next);
    }

    static Optional<Long> find(Map<String, Long> positions, Webhook webhook, String topicId, int partition) {
        return Optional.ofNullable(positions.get(nameOf(webhook) + ":" + topicId + "/" + partition));
    }

    private static String nameOf(Webhook webhook) {
        return PREFIX + webhook.queue() + ":" + webhook.settings().name();
    }
}
