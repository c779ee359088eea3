package io.muster.dispatcher.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.files.Manifest;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.dispatcher.journal.MemoryJournal;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileRecord.Kind;
import io.muster.dispatcher.state.Snapshot;
import io.muster.dispatcher.state.State;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class FileStoreTest extends FileFixture {
    @Test
    void theSameContentIsStoredOnceForEachQueue() {
        put("a", "a");
        assertThat(store.missing("speech", List.of(digestOf("a"), digestOf("a"))))
                .containsExactly(digestOf("a"));
        store.putPart("speech", digestOf("a"), "a".getBytes(UTF_8));

        assertThat(held()).containsExactly("a", "a");
    }

    @Test
    void ofTwoWritesOfOnePartAtOnceOneCopyIsKept() {
        memory.duringNextCall = () -> put("a");

        upload("a");
        sweepAfter(Duration.ZERO);

        assertThat(held()).containsExactly("a");
        assertThat(read("a")).isEqualTo("a");
        assertThat(latest().files().usedBytes()).isEqualTo(1);
    }

    @Test
    void aWriteThatALeaderCouldNotCommitIsDeletedByTheNext() {
        memory.duringNextCall = () -> service.journal.nextFault = MemoryJournal.Fault.BEFORE_WRITING;
        assertThatThrownBy(() -> put("a")).isInstanceOf(KafkaException.class);

        sweepAfter(Duration.ofMinutes(1));
        assertThat(held()).containsExactly("a");
        assertThat(store.missing(QUEUE, List.of(digestOf("a")))).hasSize(1);

        sweepAfter(Duration.ofMinutes(5));
        assertThat(held()).isEmpty();
        assertThat(latest().files().isEmpty()).isTrue();
    }

    @Test
    void aWriteThatWasGivenUpMeanwhileIsNotAcknowledged() {
        memory.duringNextCall = () -> sweepAfter(Duration.ofMinutes(6));

        assertThatThrownBy(() -> put("a")).isInstanceOf(UnavailableException.class);

        assertThat(store.missing(QUEUE, List.of(digestOf("a")))).hasSize(1);
    }

    @Test
    void aFailedWriteGivesItsRoomBackAtOnce() {
        memory.duringNextCall = () -> {
            throw new UnavailableException("no answer");
        };

        assertThatThrownBy(() -> put("a")).hasMessage("no answer");

        assertThat(store.limitsOf(QUEUE).freeBytes()).isEqualTo(1 << 20);
    }

    @Test
    void aFullStoreRefusesOnlyNewParts() {
        String large = "x".repeat(1 << 20);
        put(large);

        assertRefused(() -> put("a"), Refusal.STORE_FULL, "at its limit of 1Mi (files.maxTotal)");
        assertThat(upload(large)).isEqualTo(manifestOf(large).digest());
        assertThat(store.limitsOf(QUEUE).freeBytes()).isZero();
    }

    @Test
    void theListOfFilesIsLimitedToItsPartOfTheHeap() {
        store = storeWithIndexOf(1000);
        put("a", "b");

        assertRefused(() -> put("c"), Refusal.STORE_FULL, "its part of the service's heap");
    }

    @Test
    void aManifestMustMatchItsParts() {
        put("a");

        assertRefused(() -> store.upload(QUEUE, manifestOf("a", "b")), Refusal.MISSING_PARTS, digestOf("b"));
        assertRefused(
                () -> store.upload(QUEUE, new Manifest(List.of(new Manifest.Part(digestOf("a"), -5)), 1, 1)),
                Refusal.INVALID,
                "has 1 bytes, and not -5");
        assertRefused(
                () -> store.upload(QUEUE, new Manifest(List.of(), 0, 100_001)), Refusal.TOO_LARGE, "files.maxFiles");
    }

    @Test
    void aDamagedPartIsNeverServedAndSendingItAgainRestoresIt() {
        upload("a");
        memory.blobs.replaceAll((key, content) -> "b".getBytes(UTF_8));

        assertRefused(() -> read("a"), Refusal.UNKNOWN_FILE, "missing or damaged");
        assertRefused(() -> store.upload(QUEUE, manifestOf("a")), Refusal.MISSING_PARTS, digestOf("a"));
        upload("a");
        sweepAfter(Duration.ZERO);

        assertThat(read("a")).isEqualTo("a");
        assertThat(held()).containsExactly("a");
    }

    @Test
    void thePartsOfAnotherStoreCountAsMissingUntilItIsBack() {
        upload("a");

        memory.id = "mistyped";
        assertThat(store.missing(QUEUE, List.of(digestOf("a")))).hasSize(1);
        sweepAfter(Duration.ofHours(2));

        memory.id = "memory";
        assertThat(read("a")).isEqualTo("a");
    }

    @Test
    void nothingIsStoredWhileAnOlderDispatcherCouldTakeOver() {
        service.oldestLevel = FeatureLevel.FIRST;

        assertRefused(() -> put("a"), Refusal.UNSUPPORTED, "runs an older release");
        assertRefused(() -> store.upload(QUEUE, manifestOf()), Refusal.UNSUPPORTED, "runs an older release");
        assertThat(latest().files().isEmpty()).isTrue();
    }

    @Test
    void aTaskThatHasEndedSavesNothing() {
        submit("id: train, outputs: out");
        AssignedTask task = task("train", 0);
        exit("train", 0);

        assertThat(store.save(task.job().lastAttempt().placements().get(0).worker(), task, Kind.OUTPUTS, manifestOf()))
                .isFalse();
        assertThat(latest().files().isEmpty()).isTrue();
    }

    @Test
    void inputsMustBeTheOutputsOfADependencyInTheSameQueue() {
        submit("id: theirs, queue: speech, outputs: out");
        submit("id: bare");

        assertRefused(() -> submit("inputs: bare"), Refusal.INVALID, "must also be in after or afterAny");
        assertRefused(() -> submit("after: [bare], inputs: bare"), Refusal.INVALID, "which has no outputs");
        assertRefused(() -> submit("afterAny: [theirs], inputs: theirs"), Refusal.FORBIDDEN, "only its own files");
    }

    @Test
    void aStateThatIsRewrittenFromMemoryHasEveryFile() {
        submit("id: train, outputs: out, upload: '" + upload("a") + "'");
        save("train", 0, Kind.OUTPUTS, "b");

        State rewritten = State.EMPTY;
        for (Entry entry : Snapshot.of(latest()).flatMap(Collection::stream).toList()) {
            rewritten = entry.applyTo(rewritten);
        }

        assertThat(rewritten.files().records())
                .hasSize(5)
                .containsExactlyInAnyOrderElementsOf(
                        service.journal.follow().files().records().toList());
    }

    private String read(String part) {
        return new String(store.read(store.findPart(QUEUE, digestOf(part))), UTF_8);
    }

    private static void assertRefused(ThrowingCallable action, Refusal refusal, String text) {
        assertThatThrownBy(action)
                .isInstanceOfSatisfying(
                        InvalidInputException.class,
                        e -> assertThat(e.refusal()).isEqualTo(refusal))
                .hasMessageContaining(text);
    }
}
