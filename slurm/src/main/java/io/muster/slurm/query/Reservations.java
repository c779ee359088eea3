package io.muster.slurm.query;

import io.muster.api.pool.ReservationList;
import io.muster.api.pool.ReservationView;
import io.muster.client.ApiClient;
import io.muster.client.Endpoint;
import io.muster.slurm.job.TimeFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reads the reservations that are not over, and writes them as {@code scontrol} and {@code sinfo} do. */
public final class Reservations {
    public static final String NONE = "No reservations in the system";

    private Reservations() {}

    public static List<ReservationView> read(ServiceClient service) {
        return ApiClient.ifSupported(() -> service.get(Endpoint.of("reservations"), ReservationList.class))
                .map(ReservationList::items)
                .orElse(List.of());
    }

    /** The lines of {@code scontrol show reservation}. A worker has no name before it is leased, so none is listed. */
    public static List<String> recordOf(ReservationView reservation, TimeFormat times) {
        return List.of(
                "ReservationName=" + reservation.id() + " StartTime=" + times.format(reservation.startsAt(), "")
                        + " EndTime=" + times.format(reservation.endsAt(), "") + " Duration="
                        + durationOf(reservation),
                "Nodes=(null) NodeCnt=" + reservation.workers() + " CoreCnt=0 Features="
                        + (reservation.shape() == null ? "(null)" : reservation.shape()) + " PartitionName="
                        + reservation.pool() + " Flags=" + flagsOf(reservation),
                "TRES=node=" + reservation.workers(),
                "Users=(null) Groups=(null) Accounts=" + (reservation.maintenance() ? "(null)" : reservation.queue())
                        + " Licenses=(null) State=" + stateOf(reservation) + " BurstBuffer=(null) Watts=n/a",
                "MaxStartDelay=(null)");
    }

    /** The lines of {@code sinfo --reservation}. */
    static List<String> tableOf(List<ReservationView> reservations, TimeFormat times) {
        if (reservations.isEmpty()) {
            return List.of(NONE);
        }
        int width = reservations.stream().mapToInt(each -> each.id().length()).reduce("RESV_NAME".length(), Math::max);
        String layout = "%-" + width + "s  %8s  %19s  %19s  %11s  %s";
        List<String> lines = new ArrayList<>();
        lines.add(String.format(
                Locale.ROOT, layout, "RESV_NAME", "STATE", "START_TIME", "END_TIME", "DURATION", "NODELIST"));
        reservations.forEach(each -> lines.add(String.format(
                Locale.ROOT,
                layout,
                each.id(),
                stateOf(each),
                times.format(each.startsAt(), ""),
                times.format(each.endsAt(), ""),
                durationOf(each),
                "(null)")));
        return lines;
    }

    private static String stateOf(ReservationView reservation) {
        return reservation.state() == ReservationView.State.ACTIVE ? "ACTIVE" : "INACTIVE";
    }

    private static String durationOf(ReservationView reservation) {
        return TimeFormat.full(reservation.duration().toSeconds());
    }

    /** Slurm has a flag for only three periods. */
    private static String flagsOf(ReservationView reservation) {
        List<String> flags = new ArrayList<>();
        if (reservation.maintenance()) {
            flags.add("MAINT");
        }
        if (Duration.ofHours(1).equals(reservation.every())) {
            flags.add("HOURLY");
        } else if (Duration.ofDays(1).equals(reservation.every())) {
            flags.add("DAILY");
        } else if (Duration.ofDays(7).equals(reservation.every())) {
            flags.add("WEEKLY");
        }
        return String.join(",", flags);
    }
}
