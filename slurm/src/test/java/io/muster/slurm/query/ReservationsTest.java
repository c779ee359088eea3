package io.muster.slurm.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.slurm.control.Scancel;
import io.muster.slurm.control.Scontrol;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ReservationsTest {
    @AutoClose
    private final FakeService service = new FakeService()
            .add(
                    Jobs.batch("1", "a").spec(job -> job.reservation("demo")).waiting("RESERVATION"),
                    Jobs.batch("2", "a").waiting("RESERVED"));

    @Test
    void squeueShowsAndFiltersByTheReservation() throws InterruptedException {
        assertThat(service.run(Squeue::run, "-h", "-o", "%i %v %r").out())
                .isEqualTo("1 demo Reservation\n2 (null) ReqNodeNotAvail\n");
        assertThat(service.run(Squeue::run, "-h -o %i -R demo").out()).isEqualTo("1\n");
        assertThat(service.run(Squeue::run, "-h --reservation=").out()).isEmpty();
    }

    @Test
    void scancelCancelsOnlyTheJobsOfTheReservation() throws InterruptedException {
        assertThat(service.run(Scancel::run, "--reservation=").exitCode()).isOne();
        service.run(Scancel::run, "-R demo");

        assertThat(service.changes).containsExactly("cancellations {ids=[1]}");
    }

    @Test
    void scontrolAndSinfoListTheReservations() throws InterruptedException {
        service.environment.put("SLURM_TIME_FORMAT", "%s");
        service.answersByPath.put(
                "reservations",
                Map.of(
                        "items",
                        List.of(Map.of(
                                "id", "demo",
                                "state", "PENDING",
                                "pool", "main",
                                "queue", "vision",
                                "workers", 16,
                                "for", "2h",
                                "every", "1d",
                                "startsAt", "2027-01-04T18:00:00Z",
                                "endsAt", "2027-01-04T20:00:00Z"))));

        assertThat(service.run(Scontrol::run, "show res demo").out())
                .startsWith("ReservationName=demo StartTime=1799085600 EndTime=1799092800 Duration=02:00:00\n")
                .contains("NodeCnt=16", "PartitionName=main Flags=DAILY", "Accounts=vision", "State=INACTIVE");
        assertThat(service.run(Scontrol::run, "show reservation=other"))
                .isEqualTo(new FakeService.Result(1, "Reservation other not found\n", ""));
        assertThat(service.run(Sinfo::run, "-T").out())
                .containsPattern("\ndemo +INACTIVE +1799085600 +1799092800 +02:00:00");
    }

    @Test
    void anEmptyListIsSaidInSlurmsWords() throws InterruptedException {
        service.answersByPath.put("reservations", Map.of("items", List.of()));

        assertThat(service.run(Scontrol::run, "show reservations").out()).isEqualTo(Reservations.NONE + "\n");
        assertThat(service.run(Sinfo::run, "-T").out()).isEqualTo(Reservations.NONE + "\n");
    }
}
