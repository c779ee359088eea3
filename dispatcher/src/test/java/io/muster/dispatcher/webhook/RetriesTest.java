package io.muster.dispatcher.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetriesTest {
    private static final Instant START = Instant.parse("2027-01-04T10:00:00Z");
    private static final DeliveryFailure REFUSED = DeliveryFailure.of(DeliveryFailure.Kind.TEMPORARY, "status 500");

    private final Webhook webhook = TestWebhooks.named("ci");
    private final List<String> tried = new ArrayList<>();
    private final List<Duration> sleeps = new ArrayList<>();
    private Instant now = START;
    private Supplier<Optional<DeliveryFailure>> answer = Optional::empty;
    private final Retries retries = new Retries(
            webhook,
            message -> {
                tried.add(message.id());
                return answer.get();
            },
            () -> now,
            time -> {
                sleeps.add(time);
                now = now.plus(time);
            });

    private void deliver(String id, Instant time) throws InterruptedException {
        retries.deliver(new WebhookMessage(id, "muster.job.failed", "job", time, new byte[0]));
    }

    private List<Long> counts() {
        return Stream.of(Webhook.Result.values())
                .map(result -> webhook.count(result).get())
                .toList();
    }

    @Test
    void theDelayDoublesUpToFiveMinutesUntilTheEventIsTaken() throws InterruptedException {
        answer = () -> tried.size() <= 12 ? Optional.of(REFUSED) : Optional.empty();

        deliver("a", START);

        assertThat(sleeps).hasSize(12);
        for (int i = 0; i < sleeps.size(); i++) {
            long millis = Math.min(1000L << i, 300_000);
            assertThat(sleeps.get(i).toMillis()).isBetween(millis * 8 / 10, millis);
        }
        assertThat(counts()).containsExactly(1L, 12L, 0L);
        assertThat(webhook.isFailing()).isFalse();
    }

    @Test
    void givesUpWhenTheEventIsADayOldWhoeverTriedBefore() throws InterruptedException {
        answer = () -> Optional.of(REFUSED);

        deliver("a", START.minus(Duration.ofHours(23)));

        assertThat(now).isEqualTo(START.plus(Duration.ofHours(1)));
        assertThat(counts()).containsExactly(0L, (long) tried.size(), 1L);
        assertThat(webhook.isFailing()).isTrue();
    }

    @Test
    void waitsAsLongAsTheEndpointAsksButAtMostAnHour() throws InterruptedException {
        Deque<DeliveryFailure> failures = new ArrayDeque<>(List.of(
                new DeliveryFailure(DeliveryFailure.Kind.TEMPORARY, "429", Duration.ofSeconds(30)),
                new DeliveryFailure(DeliveryFailure.Kind.TEMPORARY, "429", Duration.ofDays(30))));
        answer = () -> Optional.ofNullable(failures.poll());

        deliver("a", START);

        assertThat(sleeps).containsExactly(Duration.ofSeconds(30), Duration.ofHours(1));
    }

    @Test
    void aPermanentFailureIsNotRetried() throws InterruptedException {
        answer = () -> Optional.of(DeliveryFailure.of(DeliveryFailure.Kind.PERMANENT, "status 410"));

        deliver("a", START);

        assertThat(counts()).containsExactly(0L, 1L, 1L);
    }

    @Test
    void eventsThatGrewOldBehindARefusedOneStillGetATry() throws InterruptedException {
        answer = () -> tried.contains("next") ? Optional.empty() : Optional.of(REFUSED);

        deliver("refused", START);
        deliver("next", START);

        assertThat(counts()).containsExactly(1L, tried.size() - 1L, 1L);
    }

    @Test
    void anOldBacklogForASilentEndpointIsTriedOnceAMinute() throws InterruptedException {
        answer = () -> Optional.of(DeliveryFailure.of(DeliveryFailure.Kind.NO_ANSWER, "no answer"));
        Instant old = START.minus(Duration.ofDays(2));

        deliver("a", old);
        deliver("b", old);
        now = now.plusSeconds(60);
        deliver("c", old);

        assertThat(tried).containsExactly("a", "c");
        assertThat(counts()).containsExactly(0L, 2L, 3L);
    }
}
