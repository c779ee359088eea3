package io.muster.dispatcher.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FrameBufferTest {
    private final FrameBuffer buffer = new FrameBuffer(Duration.ofHours(1));

    @Test
    void aRepeatedWriteIsTakenOnceAndARepeatedReadGetsTheSameBytes() {
        buffer.write(0, new byte[] {1, 2}).join();
        assertThat(buffer.write(0, new byte[] {1, 2}).join()).isEqualTo(2);

        assertThat(buffer.read(0).join()).containsExactly(1, 2);
        buffer.write(2, new byte[] {3}).join();
        assertThat(buffer.read(0).join()).containsExactly(1, 2, 3);
        assertThat(buffer.read(2).join()).containsExactly(3);
    }

    @Test
    void aFullBufferTakesNothingUntilTheReaderHasMovedOn() {
        long full = buffer.write(0, new byte[FrameBuffer.CAPACITY_BYTES]).join();

        CompletableFuture<Long> held = buffer.write(full, new byte[] {7});
        assertThat(buffer.read(0).join()).hasSize(FrameBuffer.CAPACITY_BYTES);
        assertThat(held).isNotDone();

        CompletableFuture<byte[]> next = buffer.read(full);
        assertThat(held).isCompletedWithValue(full);
        assertThat(next).isNotDone();
        buffer.write(full, new byte[] {7}).join();
        assertThat(next.join()).containsExactly(7);
    }

    @Test
    void aPositionThatWouldSkipOrRepeatBytesIsRefused() {
        buffer.write(0, new byte[] {1, 2}).join();

        assertThatThrownBy(() -> buffer.write(3, new byte[] {9})).hasMessageContaining("must be 2");
        assertThatThrownBy(() -> buffer.read(3)).hasMessageContaining("is past the 2 bytes");
        assertThatThrownBy(() -> buffer.read(1)).hasMessageContaining("where the last read began or ended");
    }

    @Test
    void theLastFramesFollowTheRestEvenIfTheBufferIsFull() {
        long full = buffer.write(0, new byte[FrameBuffer.CAPACITY_BYTES]).join();

        buffer.close(new byte[] {5});

        assertThat(buffer.isDrained(full)).isFalse();
        assertThat(buffer.read(full).join()).containsExactly(5);
        assertThat(buffer.isDrained(full + 1)).isTrue();
    }
}
