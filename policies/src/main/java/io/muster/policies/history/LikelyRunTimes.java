package io.muster.policies.history;

import static java.util.Objects.requireNonNullElse;

import io.muster.policies.facts.Submission;
import io.muster.policies.history.RuntimePredictor.Ratio;

/**
 * Predicts the run times by which {@code order: shortest} ranks jobs. {@link RuntimePredictor} errs on the long side,
 * which makes most jobs look alike. This class takes the mean of a user's jobs that declared the same time, but errs on
 * the long side too once such jobs have run longer than they declared.
 *
 * @param means the mean ratio of actual to declared time, for each time that a series has declared
 * @param series the ratios over all jobs of a series
 * @param newSeries the cautious ratio over a user's overruns, and the first job of each of that user's series
 */
record LikelyRunTimes(
        BoundedMap<Declaration, Ratio> means,
        BoundedMap<Series, SeriesRatios> series,
        BoundedMap<Submitter, Ratio> newSeries) {
    static final LikelyRunTimes NONE = new LikelyRunTimes(BoundedMap.empty(), BoundedMap.empty(), BoundedMap.empty());

    /** The declared time counts as the first sample. */
    private static final Ratio AS_DECLARED = new Ratio(1, 0, 1);

    record Submitter(String queue, String user) {}

    /** One user's jobs of one queue and name. */
    record Series(RuntimePredictor.JobClass jobClass, String user) {
        static Series of(Submission job) {
            return new Series(RuntimePredictor.JobClass.of(job), job.user());
        }

        Submitter submitter() {
            return new Submitter(jobClass.queue(), user);
        }
    }

    record Declaration(Series series, long declared) {}

    record SeriesRatios(Ratio mean, Ratio cautious) {}

    /** The job must have declared an estimate or a time limit. */
    double runTime(Submission job, long declared) {
        Series key = Series.of(job);
        SeriesRatios ratios = ratiosOf(key);
        double mean = requireNonNullElse(means.get(new Declaration(key, declared)), ratios.mean)
                .value();
        double cautious = ratios.cautious.value();
        return declared * (cautious > 1 ? Math.max(mean, cautious) : mean);
    }

    LikelyRunTimes afterRun(Submission job, long declared, long runTime) {
        Series key = Series.of(job);
        Declaration declaration = new Declaration(key, declared);
        SeriesRatios before = ratiosOf(key);
        double sample = (double) runTime / declared;
        Ratio mean = requireNonNullElse(means.get(declaration), new Ratio(before.mean.value(), 0, 1));
        return new LikelyRunTimes(
                means.with(declaration, mean.update(sample)),
                series.with(
                        key, new SeriesRatios(before.mean.update(sample), before.cautious.updateCautiously(sample))),
                sample > 1 || series.get(key) == null
                        ? newSeries.with(key.submitter(), newSeriesRatio(key).updateCautiously(sample))
                        : newSeries);
    }

    /** A new series inherits its user's overruns, so that a new name does not clear them. */
    private SeriesRatios ratiosOf(Series key) {
        SeriesRatios known = series.get(key);
        return known == null
                ? new SeriesRatios(
                        AS_DECLARED, new Ratio(Math.max(1, newSeriesRatio(key).value()), 0, 1))
                : known;
    }

    private Ratio newSeriesRatio(Series key) {
        return requireNonNullElse(newSeries.get(key.submitter()), AS_DECLARED);
    }
}
