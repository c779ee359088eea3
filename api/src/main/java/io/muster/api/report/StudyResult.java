package io.muster.api.report;

import java.util.List;

/** What {@code simulate --study --json} prints. */
public record StudyResult(int jobs, int runs, long seed, List<Cell> cells) {
    /**
     * One load of the published study.
     *
     * @param cpe ours, of LJFS against AFCFS
     * @param results of AFCFS and then of LJFS
     */
    public record Cell(double q, double rate, double publishedCpe, double cpe, List<PolicyResult> results) {}
}
