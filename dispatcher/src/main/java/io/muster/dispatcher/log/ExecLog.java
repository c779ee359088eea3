package io.muster.dispatcher.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Json;
import io.muster.api.Text;
import io.muster.api.exec.ExecEnd;
import io.muster.api.exec.ExecRequest;
import io.muster.api.exec.ExecView;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/**
 * Logs the start and the end of one session of {@code muster exec}, in the form of a job's lines. They record who did
 * what, so unlike those of {@link JobLog} they are never dropped or turned off.
 */
public final class ExecLog {
    private static final Logger LOG = Logger.getLogger(ExecLog.class);

    private final ExecView session;
    private final String user;
    private final String queue;
    private final ExecRequest request;
    private long startedNanos;

    public ExecLog(ExecView session, String user, String queue, ExecRequest request) {
        this.session = session;
        this.user = user;
        this.queue = queue;
        this.request = request;
    }

    public void started() {
        startedNanos = System.nanoTime();
        Map<String, String> fields = fields("exec-started");
        fields.put("terminal", Boolean.toString(request.terminal() != null));
        fields.put("command", new String(Json.write(request.command()), UTF_8));
        LogFields.write("Job", fields, LOG::info);
    }

    public void ended(ExecEnd end) {
        Map<String, String> fields = fields("exec-ended");
        fields.put("runSeconds", Text.number(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNanos) / 1000.0));
        fields.put("exitCode", Integer.toString(end.exitCode()));
        if (end.message() != null) {
            fields.put("message", end.message());
        }
        LogFields.write("Job", fields, LOG::info);
    }

    private Map<String, String> fields(String event) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("event", event);
        fields.put("id", session.job());
        fields.put("user", user);
        fields.put("queue", queue);
        fields.put("attempt", Integer.toString(session.attempt()));
        fields.put("rank", Integer.toString(session.rank()));
        fields.put("worker", session.worker());
        fields.put("session", session.id());
        return fields;
    }
}
