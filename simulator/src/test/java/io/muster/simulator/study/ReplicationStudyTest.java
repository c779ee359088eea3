package io.muster.simulator.study;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.report.ReplicationResult.Row;
import io.muster.settings.SettingsReader;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicationStudyTest {
    @Test
    void aQuorumStopsLiarsThatActAloneEvenWhileMachinesAreLost() {
        List<Row> rows = run("lossesPerHour: 0.05, liars: {share: 0.2}", "none", "2of2", "adaptive");

        assertThat(rows).map(Row::jobs).containsOnly(200L);
        assertThat(rows.get(0).wrong()).isBetween(25L, 55L);
        assertThat(rows.subList(1, 3)).map(Row::wrong).containsOnly(0L);
        assertThat(rows.get(1).extraWorkPercent()).isGreaterThan(90);
        assertThat(rows.get(2).extraWorkPercent()).isLessThan(rows.get(1).extraWorkPercent());
    }

    @Test
    void liarsGetThroughIfTheyColludeOrWaitUntilTheyAreProven() {
        assertThat(run("liars: {share: 1, collude: true}", "2of3").get(0).wrong())
                .isEqualTo(200);
        assertThat(run("liars: {share: 1}", "2of2").get(0).failed()).isEqualTo(200);
        assertThat(run("liars: {share: 0.2, honestFirst: 15}", "adaptive")
                        .get(0)
                        .wrong())
                .isPositive();
    }

    @Test
    void aNameThatCannotWorkIsRefused() {
        assertThatThrownBy(() -> run("", "twice")).hasMessageContaining("'twice' is not known");
        assertThatThrownBy(() -> run("", "3of2")).hasMessageContaining("must not be more than replicas");
        assertThatThrownBy(() -> run("", "5of9")).hasMessageContaining("may need 12 machines");
        assertThatThrownBy(() -> run("liars: {share: 10}", "none")).hasMessageContaining("must be from 0 to 1");
    }

    private static List<Row> run(String simulated, String... names) {
        String yaml = "pools: {lab: {provider: external, policy: backfill, maxWorkers: 10, simulated: {%s}}}";
        return new ReplicationStudy(
                        SettingsReader.readSchedulerSettings(
                                yaml.formatted(simulated).getBytes(UTF_8)),
                        "lab",
                        ReplicationStudy.bagOf(200),
                        1,
                        1)
                .run(List.of(names))
                .results();
    }
}
