package io.muster.policies.history;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.Submission;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Predicts run times by learning, for each queue and job name, how actual run times compare with declared ones.
 *
 * @param anyJob the run time over all jobs
 */
record RuntimePredictor(BoundedMap<JobClass, Ratio> ratios, Ratio anyJob) {
    static final RuntimePredictor NONE = new RuntimePredictor(BoundedMap.empty(), new Ratio(0, 0, 0));

    private static final long DEFAULT_ESTIMATE = Micros.HOUR;
    static final double MAX_ESTIMATE = 1e6 * Micros.HOUR;

    /** What a job declared. Each is learnt separately, because a generous time limit says nothing about estimates. */
    enum Declared {
        ESTIMATE,
        TIME_LIMIT,
        NOTHING
    }

    record JobClass(String queue, @Nullable String name, Declared declared) {
        static JobClass of(Submission job) {
            JobSpec spec = job.spec();
            Declared fallback = spec.timeLimit() == null ? Declared.NOTHING : Declared.TIME_LIMIT;
            return new JobClass(job.queue(), spec.name(), spec.estimate() == null ? fallback : Declared.ESTIMATE);
        }
    }

    /**
     * The actual run time divided by the declared one. For jobs that declared nothing, it is the actual run time
     * itself.
     *
     * @param spread the mean distance between a sample and the value before that sample
     */
    record Ratio(double value, double spread, int samples) {
        private static final int MEMORY = 10;

        /**
         * Rises at once and falls slowly, like BOINC's correction factor, because too short an estimate does more harm.
         */
        Ratio updateCautiously(double sample) {
            return sample > value ? new Ratio(sample, spread, Math.min(MEMORY, samples + 1)) : update(sample);
        }

        Ratio update(double sample) {
            int weight = Math.min(MEMORY, samples + 1);
            return new Ratio(
                    value + (sample - value) / weight,
                    samples == 0 ? 0 : spread + (Math.abs(sample - value) - spread) / (weight - 1),
                    weight);
        }

        boolean isSteady() {
            return samples >= 3 && spread <= value / 5;
        }
    }

    RuntimeEstimate estimate(Submission job) {
        Duration timeLimit = job.spec().timeLimit();
        long limit = timeLimit == null ? Micros.NEVER : Micros.of(timeLimit);
        JobClass jobClass = JobClass.of(job);
        Ratio ratio = ratios.get(jobClass);
        if (jobClass.declared != Declared.NOTHING) {
            double corrected = declaredRunTime(job.spec()) * (ratio == null ? 1 : ratio.value);
            return new RuntimeEstimate(
                    Math.round(Math.min(MAX_ESTIMATE, corrected)), limit, RuntimeEstimate.Basis.KNOWN);
        }
        if (ratio != null) {
            return new RuntimeEstimate(
                    Math.round(ratio.value),
                    limit,
                    ratio.isSteady() ? RuntimeEstimate.Basis.KNOWN : RuntimeEstimate.Basis.TYPICAL);
        }
        return new RuntimeEstimate(
                typical(), limit, anyJob.samples == 0 ? RuntimeEstimate.Basis.UNKNOWN : RuntimeEstimate.Basis.TYPICAL);
    }

    /** Whether the job declares a run time, or has the name of jobs that have run. */
    boolean knowsOf(Submission job) {
        JobClass jobClass = JobClass.of(job);
        return jobClass.declared != Declared.NOTHING || (jobClass.name != null && ratios.get(jobClass) != null);
    }

    long typical() {
        return anyJob.samples == 0 ? DEFAULT_ESTIMATE : Math.max(1, Math.round(anyJob.value));
    }

    RuntimePredictor afterRun(Submission job, long runTime) {
        JobClass jobClass = JobClass.of(job);
        Ratio before = ratioOf(jobClass);
        double sample = runTime / declaredRunTime(job.spec());
        return new RuntimePredictor(
                ratios.with(
                        jobClass,
                        jobClass.declared == Declared.NOTHING
                                ? before.update(sample)
                                : before.updateCautiously(sample)),
                anyJob.update((double) runTime));
    }

    private Ratio ratioOf(JobClass jobClass) {
        // The declared time counts as the first sample, so that one short trial run does not override it.
        return requireNonNullElse(
                ratios.get(jobClass), jobClass.declared == Declared.NOTHING ? new Ratio(0, 0, 0) : new Ratio(1, 0, 1));
    }

    /** The job's estimate, or else its time limit, or else 0. */
    static long declaredBy(JobSpec spec) {
        Duration declared = spec.estimate() == null ? spec.timeLimit() : spec.estimate();
        return declared == null ? 0 : Micros.of(declared);
    }

    private static double declaredRunTime(JobSpec spec) {
        return (double) Math.max(1, declaredBy(spec));
    }
}
