package io.muster.dispatcher.simulation;

import io.muster.protocol.AgentStatus;
import io.muster.protocol.CacheReport;
import io.muster.protocol.DesiredState;
import io.muster.protocol.TaskFiles;
import java.util.List;

/** One agent's cache of files. It has room for one upload, which arrives as its task starts. */
final class FakeCache {
    private CacheReport report = CacheReport.of(0, List.of(), 0);
    private boolean isAskedFor;

    void fetch(TaskFiles files) {
        if (files != null && files.upload() != null) {
            report = CacheReport.of(
                    report.version() + 1,
                    List.of(CacheReport.fingerprint(files.queue(), UsersWithFiles.partOf(files.upload()))),
                    UsersWithFiles.BYTES_PER_SECOND);
        }
    }

    void follow(DesiredState orders) {
        isAskedFor = orders.reportsCache() != null;
    }

    AgentStatus addTo(AgentStatus status) {
        return status.with(status.execs(), isAskedFor ? report : null);
    }
}
