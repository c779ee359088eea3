package io.muster.api.event;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventTest {
    @Test
    void equalEventsGetDifferentUuids() {
        assertThat(Stream.generate(() -> Event.of("/muster", "muster.job.queued", "a", Instant.EPOCH, ""))
                        .limit(1000)
                        .map(event -> UUID.fromString(event.id())))
                .doesNotHaveDuplicates()
                .allMatch(id -> id.version() == 4 && id.variant() == 2);
    }
}
