package io.muster.policies.ledger;

import io.muster.api.Micros;
import io.muster.api.report.Measures;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.settings.FairShareSettings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Computes the wait, response and slowdown measures over finished jobs. */
public final class JobTimes {

    /** The values of some jobs added up, plainly and weighted by each job's width. */
    public record Sum(long count, long weights, double plain, double weighted) {}

    /** The {@link JobSample}s of one queue's jobs, added up elsewhere. */
    public record Sums(
            String queue,
            Sum waits,
            Sum responses,
            Sum slowdowns,
            double boundedSlowdowns,
            double work,
            int lateJobs,
            double lateWork,
            long longestWait,
            long firstSubmit,
            long lastEnd) {
        public long jobs() {
            return waits.count();
        }
    }

    private final Mean wait = new Mean();
    private final Mean response = new Mean();
    private final Mean slowdown = new Mean();
    private final Mean boundedSlowdown = new Mean();
    private final Monotony monotony = new Monotony();
    private final TopPercent responses;
    private final FairShareSettings fairShare;
    private final Map<String, Double> workByQueue = new TreeMap<>();
    private double wastedWork;
    private int missedDeadlines;
    private int jobs;
    private long longestWait;
    private long firstSubmit = Long.MAX_VALUE;
    private long lastEnd;

    public JobTimes(int mostJobs, FairShareSettings fairShare) {
        this.fairShare = fairShare;
        responses = new TopPercent(mostJobs);
    }

    /** Counts a job that has ended after at least one attempt. */
    public void add(JobRecord job) {
        JobSample sample = JobSample.of(job);
        int width = sample.width();
        wait.add(Micros.toSeconds(sample.waited()), width);
        response.add(Micros.toSeconds(sample.responded()), width);
        if (sample.hasSlowdown()) {
            slowdown.add(sample.slowdown(), width);
        }
        boundedSlowdown.add(sample.boundedSlowdown(), width);
        responses.add(sample.responded());
        monotony.add(job);
        workByQueue.merge(job.submission().queue(), sample.work(), Double::sum);
        if (sample.isLate()) {
            missedDeadlines++;
            wastedWork += sample.work();
        }
        jobs++;
        longestWait = Math.max(longestWait, sample.waited());
        firstSubmit = Math.min(firstSubmit, sample.submitted());
        lastEnd = Math.max(lastEnd, sample.ended());
    }

    /** Counts many jobs at once. The responses must include each of theirs that is in the longest percent of all. */
    public void add(List<Sums> byQueue, List<Long> longestResponses) {
        for (Sums sums : byQueue) {
            wait.add(sums.waits());
            response.add(sums.responses());
            slowdown.add(sums.slowdowns());
            boundedSlowdown.add(new Sum(sums.jobs(), 0, sums.boundedSlowdowns(), 0));
            workByQueue.merge(sums.queue(), sums.work(), Double::sum);
            missedDeadlines += sums.lateJobs();
            wastedWork += sums.lateWork();
            jobs += (int) sums.jobs();
            longestWait = Math.max(longestWait, sums.longestWait());
            firstSubmit = Math.min(firstSubmit, sums.firstSubmit());
            lastEnd = Math.max(lastEnd, sums.lastEnd());
        }
        longestResponses.forEach(responses::add);
        responses.addSmaller(byQueue.stream().mapToLong(Sums::jobs).sum() - longestResponses.size());
    }

    /** Jobs that are counted many at once must be added to this one by one. */
    public Monotony monotony() {
        return monotony;
    }

    /** The time in which the job's ended attempts would have done their work if each had had all the job's tasks. */
    public static long runTimeAtFullWidth(JobRecord job) {
        if (job.spec().minTasks() == null) {
            return job.runTime();
        }
        return Math.round(job.attemptsOfRun().stream()
                        .filter(AttemptRecord::hasEnded)
                        .mapToDouble(attempt -> (double) (attempt.endedAt() - attempt.startedAt())
                                * attempt.placements().size())
                        .sum()
                / job.spec().tasks());
    }

    public Measures measures(Bill bill) {
        double work = workByQueue.values().stream().mapToDouble(each -> each).sum();
        return new Measures(
                jobs,
                wait.plain(),
                response.plain(),
                Micros.toSeconds(responses.percentile99()),
                Micros.toSeconds(longestWait),
                wait.weighted(),
                response.weighted(),
                slowdown.plain(),
                slowdown.weighted(),
                boundedSlowdown.plain(),
                Micros.toSeconds(jobs == 0 ? 0 : lastEnd - firstSubmit),
                Micros.toSeconds(bill.usage().lease()),
                Micros.toSeconds(bill.usage().busy()),
                Micros.toSeconds(bill.idleTime()),
                Micros.toSeconds(bill.usage().overhead()),
                bill.total(),
                bill.busy(),
                bill.idle(),
                bill.overhead(),
                bill.topUp(),
                missedDeadlines,
                ratio(
                        (double) bill.idleTime(),
                        (double) bill.idleTime() + bill.usage().busy()),
                ratio(wastedWork, work),
                ratio(workBeyondShares(work), work),
                Micros.toSeconds(bill.usage().unscheduled()),
                Micros.toSeconds(bill.usage().reserved()),
                bill.usage().reserved() == 0 ? null : bill.reserved(),
                monotony.value());
    }

    /** The work that queues ran beyond their weight's share. Only the queues that ran jobs have a share. */
    private double workBeyondShares(double work) {
        double weights = workByQueue.keySet().stream()
                .mapToDouble(queue -> fairShare.queue(queue).weight())
                .sum();
        return workByQueue.entrySet().stream()
                .mapToDouble(queue -> Math.max(
                        0,
                        queue.getValue()
                                - work * fairShare.queue(queue.getKey()).weight() / weights))
                .sum();
    }

    private static double ratio(double total, double parts) {
        return parts == 0 ? 0 : Math.rint(total / parts * 1e6) / 1e6;
    }

    private static final class Mean {
        private double sum;
        private double weightedSum;
        private long count;
        private long weights;

        void add(double value, int weight) {
            sum += value;
            weightedSum += value * weight;
            count++;
            weights += weight;
        }

        void add(Sum more) {
            sum += more.plain();
            weightedSum += more.weighted();
            count += more.count();
            weights += more.weights();
        }

        double plain() {
            return ratio(sum, (double) count);
        }

        double weighted() {
            return ratio(weightedSum, (double) weights);
        }
    }
}
