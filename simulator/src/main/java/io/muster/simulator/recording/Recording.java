package io.muster.simulator.recording;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.Micros;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.workload.WorkloadJob;
import java.util.ArrayList;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;

/** Records one simulation for charts: workers and load over time, waits by gang width, and a timeline. */
public final class Recording implements SimulationObserver {
    /** The waits of the jobs whose width is in a range. The ranges are 1, 2, 3 to 4, 5 to 8 and so on. */
    public record WaitStatistics(int minWidth, int maxWidth, long jobs, double meanSeconds, double maxSeconds) {}

    private final TimeSeries leased = new TimeSeries();
    private final TimeSeries busy = new TimeSeries();
    private final TimeSeries loadFactor = new TimeSeries();
    private final NavigableMap<Integer, DoubleSummaryStatistics> waitsByMaxWidth = new TreeMap<>();

    /** The widths of the running elastic jobs that started with fewer than all their tasks, by identity. */
    private final IdentityHashMap<WorkloadJob, Integer> narrowGangs = new IdentityHashMap<>();

    private final Timeline timeline;
    private final long origin;
    private int leasedNow;
    private int busyNow;

    public Recording(Collection<WorkloadJob> jobs) {
        origin = jobs.iterator().next().submitTime();
        timeline = new Timeline(jobs);
    }

    @Override
    public void jobStarted(WorkloadJob job, JobRecord record) {
        int width = record.lastAttempt().placements().size();
        if (width != job.tasks()) {
            narrowGangs.put(job, width);
        }
        busyNow += width;
        waitsByMaxWidth
                .computeIfAbsent(Integer.highestOneBit(2 * job.tasks() - 1), maxWidth -> new DoubleSummaryStatistics())
                .accept(Micros.toSeconds(record.waitTime()));
        timeline.jobStarted(job, record);
    }

    @Override
    public void jobEnded(WorkloadJob job, Completion completion) {
        busyNow -= requireNonNullElse(narrowGangs.remove(job), job.tasks());
    }

    @Override
    public void workerLeased(WorkerRecord worker) {
        leasedNow++;
        timeline.workerLeased(worker);
    }

    @Override
    public void workerGone(WorkerRecord worker) {
        leasedNow--;
        timeline.workerGone(worker);
    }

    @Override
    public void schedulerDecided(long now, DoubleSupplier factor) {
        leased.set(now - origin, leasedNow);
        busy.set(now - origin, busyNow);
        loadFactor.set(now - origin, factor.getAsDouble());
    }

    /** Returns the time of the first submission, which is time zero of each series. */
    public long origin() {
        return origin;
    }

    public TimeSeries leased() {
        return leased;
    }

    public TimeSeries busy() {
        return busy;
    }

    public TimeSeries loadFactor() {
        return loadFactor;
    }

    public Timeline timeline() {
        return timeline;
    }

    public List<WaitStatistics> waits() {
        List<WaitStatistics> waits = new ArrayList<>();
        waitsByMaxWidth.forEach((maxWidth, seconds) -> waits.add(new WaitStatistics(
                maxWidth / 2 + 1, maxWidth, seconds.getCount(), seconds.getAverage(), seconds.getMax())));
        return waits;
    }
}
