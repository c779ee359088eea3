package io.muster.dispatcher.http;

import io.muster.api.document.Scalars;
import io.muster.api.pool.PoolList;
import io.muster.api.pool.WorkerList;
import io.muster.api.report.Report;
import io.muster.api.settings.Settings;
import io.muster.dispatcher.report.Grouping;
import io.muster.dispatcher.report.Period;
import io.muster.dispatcher.report.Reports;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.state.Views;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Clock;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Reads pools, their workers and what they cost. */
@Path(MusterApi.ROOT)
@Tag(name = "Pools")
@Produces(MediaType.APPLICATION_JSON)
public class PoolsResource {
    private final Settings settings;
    private final CommittedState committed;
    private final Reports reports;
    private final Clock clock;

    PoolsResource(Settings settings, CommittedState committed, Reports reports, Clock clock) {
        this.settings = settings;
        this.committed = committed;
        this.reports = reports;
        this.clock = clock;
    }

    @GET
    @Path("workers")
    @Operation(operationId = "listWorkers", summary = "List the leased workers")
    public WorkerList workers() {
        Views views = views();
        return new WorkerList(
                views.state().workers().leased().stream().map(views::worker).toList());
    }

    @GET
    @Path("pools")
    @Operation(operationId = "listPools", summary = "List the pools with their load")
    public PoolList pools() {
        return new PoolList(
                settings.pools().values().stream().map(views()::pool).toList());
    }

    @GET
    @Path("report")
    @Operation(operationId = "getReport", summary = "Measures and costs for [from, to); by default the last 24 hours")
    public Report report(
            @Parameter(description = "A date or time in ISO 8601") @RestQuery @Nullable String from,
            @Parameter(description = "A date or time in ISO 8601") @RestQuery @Nullable String to,
            @Parameter(description = "Such as 2027-01, instead of from and to") @RestQuery @Nullable String month,
            @RestQuery @Nullable String pool,
            @Parameter(description = "Any of queue, user, pool, day and label:KEY") @RestQuery List<String> by,
            @Parameter(description = "false leaves out the replay under each policy") @RestQuery @Nullable
                    String compare) {
        Views views = views();
        return reports.report(
                views.state(),
                views.now(),
                new Reports.Query(
                        Period.parse(
                                Parameters.text(from),
                                Parameters.text(to),
                                Parameters.text(month),
                                settings.timeZone(),
                                views.now()),
                        Parameters.text(pool),
                        Grouping.parse(by, settings.costLabels()),
                        Parameters.read("compare", compare, Scalars::flag).orElse(true)));
    }

    private Views views() {
        State state = committed.get();
        return new Views(state, state.now(clock));
    }
}
