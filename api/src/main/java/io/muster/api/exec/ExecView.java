package io.muster.api.exec;

/** A session that has been opened. Its command starts when its output is first read. */
public record ExecView(String id, String job, int attempt, int rank, String worker) {}
