package io.muster.cli.jobs;

import static java.util.Objects.requireNonNull;

import io.muster.api.Text;
import io.muster.api.job.ArrayView;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.cli.taskoutput.StandardStream;
import io.muster.client.ApiClient;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import java.util.function.Supplier;

/** Prints the output of an array's elements, one element after another by index, so that their lines do not mix. */
final class ArrayOutput {
    /** Reading the output of more would take far longer than short elements take to run. */
    private static final int MAX_SHOWN_BY_RUN = 1000;

    interface ElementPrinter {
        /** Returns an exit code. */
        int print(JobView element) throws InterruptedException;
    }

    private ArrayOutput() {}

    /** Shows an array that {@code run} has submitted, and returns it once it has ended. */
    static JobView showUntilEnded(ApiClient client, JobView array, StandardStream target) throws InterruptedException {
        if (requireNonNull(array.array()).size() > MAX_SHOWN_BY_RUN) {
            Console.printErr(
                    "muster: array " + array.id() + " has more than 1,000 elements, so their output is not shown;"
                            + " 'muster logs " + array.id() + "_INDEX' prints an element's");
            return ArrayWatcher.await(client, array);
        }
        LineOptions named = new LineOptions(null, null, null, false, true);
        Thread progress = ArrayWatcher.inBackground(client, array);
        try {
            printEach(client, array, true, element -> {
                OutputPrinter printer = new OutputPrinter(client, element, null, target, false, named);
                JobView ended = new JobFollower(client, element, printer, false).follow(1, false);
                if (ended.state() == JobState.FAILED) {
                    Console.printErr("muster: job " + JobText.summary(ended));
                }
                return 0;
            });
        } finally {
            progress.interrupt();
        }
        return ArrayWatcher.await(client, array);
    }

    /** Takes the elements that have run and, when following, those that have yet to. Returns the highest exit code. */
    static int printEach(ApiClient client, JobView array, boolean follow, ElementPrinter printer)
            throws InterruptedException {
        int exitCode = 0;
        int printed = 0;
        JobView latest = array;
        String cursor = null;
        do {
            // Otherwise a million elements that never ran would be listed only to be passed over.
            boolean mayStart = follow && !latest.state().isFinal();
            Endpoint next = Endpoint.ofJob(array.id())
                    .resolve("elements")
                    .withParam("started", mayStart ? null : Boolean.TRUE)
                    .withParam("cursor", cursor);
            JobPage page = ask(client, follow, () -> client.get(next, JobPage.class));
            for (JobView element : page.items()) {
                if (!element.attempts().isEmpty() || !element.state().isFinal()) {
                    exitCode = Math.max(exitCode, printer.print(element));
                    printed++;
                }
            }
            cursor = page.next();
            if (mayStart) {
                latest = ask(client, true, () -> client.get(Endpoint.ofJob(array.id()), JobView.class));
            }
        } while (cursor != null);
        noteWhatIsMissing(latest, printed);
        return exitCode;
    }

    private static void noteWhatIsMissing(JobView array, int printed) {
        ArrayView tally = requireNonNull(array.array());
        int forgotten = tally.succeeded() + tally.failed() + tally.running() - printed;
        if (forgotten > 0) {
            Console.printErr("muster: warning: " + array.id() + ": the output of " + Text.count(forgotten, "element")
                    + " is no longer kept; see limits.finishedJobs and limits.finishedJobAge");
        } else if (printed == 0) {
            Console.printErr("muster: job " + array.id() + " has not run: " + array.message());
        }
    }

    private static <T> T ask(ApiClient client, boolean patiently, Supplier<T> request) throws InterruptedException {
        return patiently ? client.retryWhileUnavailable(request) : request.get();
    }
}
