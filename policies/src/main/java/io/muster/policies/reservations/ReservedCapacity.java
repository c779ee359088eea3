package io.muster.policies.reservations;

import static java.util.Objects.requireNonNull;

import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerLimit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a pool's reservations leave to further gangs, at present and in the windows ahead. It lasts for one step. */
public final class ReservedCapacity {
    private final ReservationCalendar calendar;
    private final long now;
    private final List<AdvanceReservation> due;
    private final List<WindowCapacity> rooms = new ArrayList<>();

    private ReservedCapacity(ReservationCalendar calendar, boolean looksAhead) {
        this.calendar = calendar;
        this.now = calendar.context().now();
        this.due = calendar.due();
        Set<AdvanceReservation> lacksRoom = new HashSet<>(due);
        for (Overlap overlap : calendar.overlaps()) {
            if (lacksRoom.removeAll(overlap.reservations()) || looksAhead) {
                rooms.add(calendar.roomDuring(overlap, run -> calendar.runsInto(run, overlap)));
            }
        }
    }

    public static ReservedCapacity of(ReservationCalendar calendar) {
        return new ReservedCapacity(calendar, true);
    }

    /** Covers only the {@linkplain ReservationCalendar#due due} reservations, which is enough to count their workers. */
    public static ReservedCapacity ofDue(ReservationCalendar calendar) {
        return new ReservedCapacity(calendar, false);
    }

    /** How many workers the windows that begin before {@code end} leave to the job, beside all the running gangs. */
    public static int widthUntil(ReservationCalendar calendar, Job job, WorkerKind kind, long end) {
        GangRun run = new GangRun(job, kind, job.width(), calendar.context().now());
        return calendar.overlaps().stream()
                .filter(overlap -> overlap.from() < end || calendar.runsInto(run, overlap))
                .mapToInt(overlap -> calendar.roomDuring(overlap, gang -> true).widthFor(run))
                .reduce(Integer.MAX_VALUE, Math::min);
    }

    /** The due reservations that keep workers for a queue. */
    public List<AdvanceReservation> warm() {
        return due.stream().filter(each -> !each.record().isMaintenance()).toList();
    }

    /** How many of its workers no job of its queue has, in its present or next window. */
    public int unused(AdvanceReservation reservation) {
        return rooms.stream()
                .filter(room -> room.overlap().reservations().contains(reservation))
                .findFirst()
                .map(room -> room.unused(reservation))
                .orElse(0);
    }

    /** Adds the unused workers from when the job can have them: the start of its own window, or the end of another's. */
    public void addUnusedTo(AvailabilityProfile profile, WorkerLimit limit, Job job, WorkerKind kind) {
        for (AdvanceReservation each : warm()) {
            ReservedTimes.Window window = requireNonNull(each.record().windowAt(now));
            long freeAt = each.isFor(job, kind) ? Math.max(now, window.from()) : window.to();
            profile.add(freeAt, unused(each) * limit.sizeOf(each.kind()));
        }
    }

    public boolean isOnReservedWorkers(Job gang) {
        return !rooms.isEmpty()
                && rooms.get(0).overlap().from() <= now
                && rooms.get(0).isOnReservedWorkers(gang);
    }

    /** The widest that the job may start now, up to {@code most}. A narrower elastic gang runs for longer. */
    public int widthFor(Job job, WorkerKind kind, int most) {
        int width = most;
        while (width >= job.width()) {
            GangRun run = new GangRun(job, kind, width, now);
            WindowCapacity full = tooFullFor(run);
            if (full == null) {
                break;
            }
            width = full.widthFor(run);
        }
        return width;
    }

    /** The first overlap that has no room for the job at its least width. */
    public @Nullable Overlap obstacleFor(Job job, WorkerKind kind) {
        WindowCapacity full = tooFullFor(new GangRun(job, kind, job.width(), now));
        return full == null ? null : full.overlap();
    }

    /** Whether the windows that have not begun have room for the job. Preemption makes no room in those. */
    public boolean fitsAhead(Job job, WorkerKind kind) {
        GangRun run = new GangRun(job, kind, job.width(), now);
        return roomsAheadOf(run).allMatch(room -> room.widthFor(run) >= run.width());
    }

    /** Counts a gang that starts now, or as soon as its workers have come. */
    public void take(Job job, WorkerKind kind, int width) {
        GangRun run = new GangRun(job, kind, width, now);
        for (WindowCapacity room : rooms) {
            if (calendar.runsInto(run, room.overlap())) {
                room.take(run);
            }
        }
    }

    /**
     * Keeps what comes free in the windows ahead for a blocked job, and returns when they are expected to have room for
     * it.
     */
    public long claimAhead(Job job) {
        GangRun run = new GangRun(job, job.kind(), job.width(), now);
        SchedulingContext context = calendar.context();
        ToLongFunction<Job> endOf =
                gang -> gang.attempt() == null ? now + context.estimate(gang).runTime() : context.expectedEnd(gang);
        long roomAt = now;
        for (WindowCapacity room : roomsAheadOf(run).toList()) {
            roomAt = Math.max(roomAt, Math.min(room.overlap().to(), room.roomAt(run, endOf)));
            room.take(run);
        }
        return roomAt;
    }

    /**
     * Shares out spare workers among the {@linkplain #warm warm} reservations, up to what each has unused. Once a window
     * has begun, other images of its shape count too, because its queue's jobs may have asked for them.
     */
    public Map<AdvanceReservation, Map<WorkerGroup, Integer>> allot(ToIntFunction<WorkerGroup> spare) {
        Map<AdvanceReservation, Map<WorkerGroup, Integer>> allotted = new LinkedHashMap<>();
        Map<WorkerGroup, Integer> given = new HashMap<>();
        for (AdvanceReservation reservation : warm()) {
            Map<WorkerGroup, Integer> own = new LinkedHashMap<>();
            int lacking = unused(reservation);
            for (WorkerGroup group : groupsFor(reservation)) {
                int count = Math.min(lacking, spare.applyAsInt(group) - given.getOrDefault(group, 0));
                if (count > 0) {
                    own.put(group, count);
                    given.merge(group, count, Integer::sum);
                    lacking -= count;
                }
            }
            allotted.put(reservation, own);
        }
        return allotted;
    }

    private List<WorkerGroup> groupsFor(AdvanceReservation reservation) {
        WorkerKind own = reservation.kind();
        Predicate<WorkerKind> counts = reservation.isActiveAt(now)
                ? kind -> Objects.equals(kind.shape(), own.shape())
                        && Objects.equals(kind.queue(), own.queue())
                        && kind.resources().equals(own.resources())
                : own::equals;
        return calendar.workers().all().stream()
                .filter(group -> counts.test(group.kind()))
                .sorted(Comparator.comparing(group -> !group.kind().equals(own)))
                .toList();
    }

    private Stream<WindowCapacity> roomsAheadOf(GangRun run) {
        return rooms.stream().filter(room -> room.overlap().from() > now && calendar.runsInto(run, room.overlap()));
    }

    private @Nullable WindowCapacity tooFullFor(GangRun run) {
        for (WindowCapacity room : rooms) {
            if (calendar.runsInto(run, room.overlap()) && room.widthFor(run) < run.width()) {
                return room;
            }
        }
        return null;
    }
}
