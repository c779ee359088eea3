package io.muster.dispatcher.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.State;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WebhookPositionsTest {
    private static State apply(State state, List<Entry.Position> entries) {
        State next = state;
        for (Entry entry : entries) {
            next = entry.applyTo(next);
        }
        return next;
    }

    @Test
    void aWebhookThatWasRemovedBeginsAnewAndTheOthersKeepTheirPlace() {
        Webhook kept = TestWebhooks.named("kept");
        Webhook removed = TestWebhooks.named("removed");
        State state = apply(State.EMPTY, WebhookPositions.begin(kept, "topic", Map.of(0, 7L, 1, 9L)));
        state = apply(state, WebhookPositions.begin(removed, "topic", Map.of(0, 8L)));
        assertThat(WebhookPositions.hasBegun(state, removed)).isTrue();

        state = apply(state, WebhookPositions.endAllBut(state, List.of(kept)));

        assertThat(WebhookPositions.hasBegun(state, removed)).isFalse();
        assertThat(WebhookPositions.hasBegun(state, kept)).isTrue();
        assertThat(WebhookPositions.find(state.positions(), kept, "topic", 0)).contains(7L);
        assertThat(WebhookPositions.find(state.positions(), kept, "topic", 1)).contains(9L);
        assertThat(WebhookPositions.find(state.positions(), kept, "recreated", 0))
                .isEmpty();
        assertThat(WebhookPositions.endAllBut(state, List.of(kept))).isEmpty();
    }
}
