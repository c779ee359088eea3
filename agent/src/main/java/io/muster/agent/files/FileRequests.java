package io.muster.agent.files;

import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_MULT_CHOICE;

import com.fasterxml.jackson.jr.ob.JSON;
import io.muster.api.Text;
import io.muster.protocol.AgentFileRoutes;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one task's requests for files, and repeats each until it is answered.
 *
 * <p>While the dispatcher is away, a request is repeated without end, since the task's result could not be reported
 * either. If the dispatcher is there and only the files fail, as with a bucket that is down, the request fails in time.
 */
final class FileRequests {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final Duration PATIENCE_WHEN_STOPPING = Duration.ofMinutes(1);
    private static final Duration LOG_AFTER = Duration.ofSeconds(30);
    private static final long POLL_MILLIS = 20;
    private static final long FIRST_RETRY_MILLIS = 100;
    private static final long MAX_RETRY_MILLIS = 2000;
    private static final int TOO_MANY_REQUESTS = 429;
    private static final int STORE_FULL = 507;

    /** The dispatcher refused the request, and would do so again. */
    static final class Refused extends IOException {
        private static final long serialVersionUID = 1;

        final int status;

        Refused(int status, String message) {
            super(message);
            this.status = status;
        }
    }

    private final WorkerFiles worker;
    private final TaskControl task;
    private final BooleanSupplier interrupted;

    FileRequests(WorkerFiles worker, TaskControl task, BooleanSupplier interrupted) {
        this.worker = worker;
        this.task = task;
        this.interrupted = interrupted;
    }

    /** Returns the answer's body. The route may have a query. */
    byte[] send(String method, String route, String type, byte @Nullable [] body) throws IOException {
        String path = AgentFileRoutes.ROOT + route + (route.contains("?") ? "&" : "?") + "task=" + task.key()
                + "&revision=" + task.revision();
        long outages = worker.outages();
        long failingSince = System.nanoTime();
        boolean logged = false;
        for (long pause = FIRST_RETRY_MILLIS; ; pause = Math.min(2 * pause, MAX_RETRY_MILLIS)) {
            try {
                return bodyOf(sendOnce(method, path, type, body));
            } catch (Refused e) {
                throw e;
            } catch (IOException e) {
                checkInterrupted();
                if (worker.outages() != outages) {
                    outages = worker.outages();
                    failingSince = System.nanoTime();
                }
                Duration failing = Duration.ofNanos(System.nanoTime() - failingSince);
                if (failing.compareTo(task.stopping().getAsBoolean() ? PATIENCE_WHEN_STOPPING : PATIENCE) > 0) {
                    throw e;
                }
                if (!logged && failing.compareTo(LOG_AFTER) > 0) {
                    task.log().accept("waiting for the store of files: " + e.getMessage());
                    logged = true;
                }
            }
            sleep(pause);
        }
    }

    void checkInterrupted() throws InterruptedIOException {
        if (interrupted.getAsBoolean()) {
            throw new InterruptedIOException("the task was stopped");
        }
    }

    /** The request has a thread of its own, because a read from a socket cannot be interrupted. */
    private FileTransport.Response sendOnce(String method, String path, String type, byte @Nullable [] body)
            throws IOException {
        checkInterrupted();
        FutureTask<FileTransport.Response> request =
                new FutureTask<>(() -> worker.transport().send(method, path, type, body));
        worker.threads().execute(request);
        return await(request);
    }

    private <T> T await(Future<T> answer) throws IOException {
        while (true) {
            try {
                return answer.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                checkInterrupted();
            } catch (ExecutionException | InterruptedException e) {
                throw new IOException(Text.rootCauseMessage(e), e);
            }
        }
    }

    private void sleep(long millis) throws IOException {
        try {
            for (long slept = 0; slept < millis; slept += POLL_MILLIS) {
                checkInterrupted();
                Thread.sleep(POLL_MILLIS);
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException("the agent is ending");
        }
    }

    private static byte[] bodyOf(FileTransport.Response response) throws IOException {
        int status = response.status();
        if (status < HTTP_MULT_CHOICE) {
            return response.body();
        }
        boolean mayPass = status == TOO_MANY_REQUESTS || (status >= HTTP_INTERNAL_ERROR && status != STORE_FULL);
        throw mayPass ? new IOException(detailOf(response)) : new Refused(status, detailOf(response));
    }

    private static String detailOf(FileTransport.Response response) {
        String fallback = "the dispatcher answered " + response.status();
        try {
            Map<String, Object> problem = JSON.std.mapFrom(response.body());
            return problem != null && problem.get("detail") instanceof String detail ? detail : fallback;
        } catch (IOException notAProblem) {
            return fallback;
        }
    }
}
