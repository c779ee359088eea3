package io.muster.cli.jobs;

import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.job.Replication;
import io.muster.client.ApiClient;
import io.muster.client.Endpoint;

/**
 * Prints a job's output as it is written, one attempt after another. A copy may lose, so its output is printed only
 * once it has won.
 *
 * @param known the job as it was at some earlier time
 * @param outputRequired false if the caller mainly wants the job's result, so that expired output is only a warning
 */
record JobFollower(ApiClient client, JobView known, OutputPrinter printer, boolean outputRequired) {
    /** Returns the job's state after the last attempt that was followed. */
    JobView follow(int firstAttempt, boolean singleAttempt) throws InterruptedException {
        PendingReasonPrinter reasonPrinter = PendingReasonPrinter.start(client, known.id());
        try {
            return followAttempts(firstAttempt, singleAttempt);
        } finally {
            reasonPrinter.stop();
        }
    }

    private JobView followAttempts(int firstAttempt, boolean singleAttempt) throws InterruptedException {
        int attempt = firstAttempt;
        if (!singleAttempt && Replication.isAskedBy(known.spec())) {
            JobView ended = awaitEnd();
            attempt = ended.attempts().isEmpty() ? attempt : ended.lastAttempt().number();
        } else if (!singleAttempt
                && known.attempts().size() > attempt
                && known.attempts().get(attempt).won()) {
            attempt++;
        }
        while (true) {
            try {
                printer.follow(attempt);
            } catch (ApiClient.Expired e) {
                if (outputRequired) {
                    throw e;
                }
                printer.note("warning: " + e.getMessage());
            }
            JobView job = client.retryWhileUnavailable(() -> client.get(Endpoint.ofJob(known.id()), JobView.class));
            job.attempts().stream().skip(attempt - 1L).findFirst().ifPresent(printer::noteIfRankIsMissing);
            if (singleAttempt) {
                return job;
            }
            job = awaitVerdictOnCopy(job, attempt);
            int next = nextAttempt(job, attempt);
            if (job.state().isFinal() && next > job.attempts().size()) {
                return job;
            }
            boolean isCopy = next <= job.attempts().size()
                    && job.attempts().get(next - 1).copy() != null;
            String copy = isCopy && job.attempts().get(next - 1).replica() != null ? "another replica" : "its copy";
            printer.note("attempt " + attempt + " ended: "
                    + job.attempts().get(attempt - 1).message()
                    + (isCopy ? "; the output of " + copy + " follows" : "; the job runs again"));
            attempt = next;
        }
    }

    /** Waits while the attempt that has just ended has a copy, and it is open whether that wins. */
    private JobView awaitVerdictOnCopy(JobView latest, int ended) throws InterruptedException {
        JobView job = latest;
        while (job.state() == JobState.RUNNING
                && job.attempts().size() >= ended
                && job.attempts().get(job.attempts().size() - 1).copy() != null
                && job.attempts().size() <= ended + 1) {
            job = awaitEnd("1s");
        }
        return job;
    }

    /** Steps over the copies that have lost. */
    private static int nextAttempt(JobView job, int ended) {
        return job.attempts().stream()
                .skip(ended)
                .filter(later -> later.copy() == null || later.won())
                .mapToInt(AttemptView::number)
                .findFirst()
                .orElse(Math.max(ended, job.attempts().size()) + 1);
    }

    private JobView awaitEnd() throws InterruptedException {
        JobView job = awaitEnd("30s");
        while (!job.state().isFinal()) {
            job = awaitEnd("30s");
        }
        return job;
    }

    private JobView awaitEnd(String atMost) throws InterruptedException {
        return client.retryWhileUnavailable(
                () -> client.get(Endpoint.ofJob(known.id()).withParam("wait", atMost), JobView.class));
    }
}
