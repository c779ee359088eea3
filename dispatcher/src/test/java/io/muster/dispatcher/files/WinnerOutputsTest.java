package io.muster.dispatcher.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.files.SavedFolder;
import io.muster.dispatcher.files.SavedFolders.Cursor;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.FileRecord.Kind;
import io.muster.protocol.TaskResult;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WinnerOutputsTest extends FileFixture {
    private static final String SLOW = "sweep_2";

    @BeforeEach
    void startCopy() {
        service.restartWith("""
                pools: {default: {policy: backfill, maxWorkers: 8, idleTimeout: 1000d}}
                limits: {finishedJobAge: 2d}
                files: {maxUpload: 1MiB, maxTotal: 1MiB}
                """);
        submit("id: sweep, array: 0-2, speculate: 100%, outputs: out");
        exit("sweep_0", 0);
        exit("sweep_1", 0);
        service.now += 2 * Micros.SECOND;
        service.step(batch -> {});
        assertThat(job(SLOW).runningAttempts()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void onlyTheWinnersOutputsAreShownEvenIfTheLoserSavesLater(int winner) {
        save(winner, "won");
        end(winner);
        sweepAfter(Duration.ofSeconds(1));
        save(3 - winner, "lost");
        end(3 - winner);
        sweepAfter(Duration.ofSeconds(1));

        assertThat(outputs()).containsExactly(manifestOf("won").digest());
        assertThat(held()).containsExactly("won");
    }

    @Test
    void aWinnerThatSavedNothingDoesNotPassForItsOriginal() {
        save(1, "lost");
        end(2);
        end(1);

        assertThat(outputs()).isEmpty();
    }

    @Test
    void theArrayKeepsTheWinnersOutputsOnceTheElementIsForgotten() {
        save(1, "lost");
        save(2, "won");
        end(2);
        end(1);
        retryPeer();
        sweepAfter(Duration.ofDays(3));

        assertThat(job(SLOW).attempts()).isEmpty();
        assertThat(outputs()).containsExactly(manifestOf("won").digest());
        assertThat(held()).containsExactly("won");
    }

    /** An element that runs keeps its array from being forgotten. */
    private void retryPeer() {
        retry("sweep_0");
    }

    private void save(int number, String part) {
        put(part);
        String worker = job(SLOW).attempts().get(number - 1).placements().get(0).worker();
        AssignedTask task = latest().jobs().taskOn(worker).orElseThrow();
        assertThat(store.save(worker, task, Kind.OUTPUTS, manifestOf(part))).isTrue();
    }

    private void end(int attempt) {
        service.step(batch -> batch.updateScheduler(
                scheduler -> scheduler.taskEnded(SLOW, attempt, 0, TaskResult.exited(0, service.now))));
    }

    private List<String> outputs() {
        return new SavedFolders(latest())
                .outputsOf(job("sweep"), null, Cursor.START, 10).items().stream()
                        .map(SavedFolder::digest)
                        .toList();
    }
}
