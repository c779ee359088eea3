package io.muster.dispatcher.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.muster.settings.Grant;
import io.muster.settings.Settings;
import io.muster.settings.SettingsReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallerTest {
    @ParameterizedTest
    @CsvSource({
        "SUBMITTER, vision speech, '', speech vision",
        "SUBMITTER, vision gone, vision speech, vision",
        "SUBMITTER, *, vision speech, speech vision",
        "SUBMITTER, * vision, '', default vision",
        "ADMIN, '', '', default",
        "ADMIN, '', vision, vision",
        "VIEWER, '', default, ''"
    })
    void aCallerMaySubmitToTheQueuesThatBothTheGrantAndTheSettingsAllow(
            Grant.Role role, String granted, String listed, String expected) {
        Caller caller = new Caller("ada", List.of(new Grant(role, words(granted), List.of())));

        assertThat(caller.queuesAmong(Set.copyOf(words(listed)))).isEqualTo(words(expected));
    }

    private static List<String> words(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(" "));
    }

    @ParameterizedTest
    @CsvSource({
        "ADMIN, , true, true",
        "ADMIN, closed, true, true",
        "SUBMITTER, open, true, true",
        "SUBMITTER, closed, false, true",
        "SUBMITTER, theirs, false, false",
        "SUBMITTER, , false, false"
    })
    void whoMayMakeAndCancelAReservation(Grant.Role role, @Nullable String queue, boolean mayMake, boolean mayCancel) {
        String yaml = """
                pools: {default: {policy: backfill}}
                queues: {open: {mayReserve: true}, closed: {}, theirs: {mayReserve: true}}
                """;
        Settings settings = SettingsReader.read(yaml.getBytes(StandardCharsets.UTF_8), null, Map.of());
        Caller ada = new Caller(
                "ada",
                List.of(new Grant(role, role == Grant.Role.ADMIN ? List.of() : List.of("open", "closed"), List.of())));

        assertThat(catchThrowable(() -> ada.requireMayReserveFor(queue, settings)) == null)
                .isEqualTo(mayMake);
        assertThat(catchThrowable(() -> ada.requireMayCancelReservationOf(queue)) == null)
                .isEqualTo(mayCancel);
    }
}
