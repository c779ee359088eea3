package io.muster.dispatcher.loop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Micros;
import io.muster.api.document.Documents;
import io.muster.api.document.Fields;
import io.muster.api.pool.ReservationRequest;
import io.muster.api.pool.ReservationView;
import io.muster.dispatcher.view.ReservationViews;
import java.util.ArrayList;
import java.util.List;

/** Makes reservations in a {@link SchedulerHarness}, and lets their time pass. */
public final class ReservationFixture {
    /** A worker-hour costs 6, and workers are released only when a test lets them go. */
    public static final String SETTINGS = """
            pools:
              default: {policy: backfill, maxWorkers: 4, pricePerHour: 6, minimumBilled: 0, idleTimeout: 1m}
              other: {policy: backfill, maxWorkers: 4}
            queues: {default: {}, vision: {budget: 100}}
            """;

    public static final long MINUTE = 60 * Micros.SECOND;

    private ReservationFixture() {}

    public static ReservationRequest request(String fields) {
        return ReservationRequest.read(Fields.of(
                        Documents.read(("{" + fields + "}").getBytes(UTF_8)).get(0), "a reservation"))
                .withDefaults("vision");
    }

    /** Returns whether it is new. */
    public static boolean reserve(SchedulerHarness service, String fields) {
        List<Boolean> isNew = new ArrayList<>();
        service.step(batch ->
                isNew.add(batch.reservations().reserve(request(fields), "ada").isNew()));
        return isNew.get(0);
    }

    public static void cancel(SchedulerHarness service, String id) {
        service.step(batch -> batch.reservations().cancel(id, "bob"));
    }

    /** Decides whenever the scheduler asks to. Each worker is ready as soon as it is leased. */
    public static void pass(SchedulerHarness service, long time) {
        long until = service.now + time;
        while (service.now < until) {
            service.now = Math.min(until, Math.max(service.now + 1, service.wakeAt()));
            service.step(batch -> {});
            service.connectWorkers();
        }
    }

    public static ReservationView view(SchedulerHarness service, String id) {
        return new ReservationViews(service.state(), service.now, service.settings)
                .of(service.state().reservations().get(id));
    }
}
