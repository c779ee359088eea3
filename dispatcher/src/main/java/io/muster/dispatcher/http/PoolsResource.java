package io.muster.dispatcher.http;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.pool.MachineList;
import io.muster.api.pool.PoolList;
import io.muster.api.pool.WorkerList;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.view.PoolViews;
import io.muster.dispatcher.view.Views;
import io.muster.settings.LiveSettings;
import io.muster.settings.Settings;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.time.Clock;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Reads pools and their workers. */
@Path(MusterApi.ROOT)
@Tag(name = "Pools")
@Produces(MediaType.APPLICATION_JSON)
public class PoolsResource {
    private final LiveSettings liveSettings;
    private final CommittedState committed;

    private final Clock clock;

    PoolsResource(LiveSettings liveSettings, CommittedState committed, Clock clock) {
        this.liveSettings = liveSettings;
        this.committed = committed;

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
    @Operation(operationId = "listPools", summary = "List the pools and routes with their load")
    public PoolList pools(@RestQuery @Nullable String queue, @Context RoutingContext context) {
        Settings settings = liveSettings.get();
        PoolViews views = new PoolViews(committed.get());
        String asking = requireNonNullElse(queue, AuthFilter.callerOf(context).defaultQueue());
        return new PoolList(
                settings.pools().values().stream()
                        .map(pool -> views.pool(pool, committed.providerFailures(), asking))
                        .toList(),
                settings.scheduler().routes().values().stream()
                        .map(views::route)
                        .toList(),
                settings.defaultPoolOf(asking));
    }

    @GET
    @Path("machines")
    @Operation(operationId = "listMachines", summary = "List the machines that have joined, with their records")
    public MachineList machines() {
        return new MachineList(views().machines());
    }

    private Views views() {
        State state = committed.get();
        return new Views(state, state.now(clock), liveSettings.get().pools());
    }
}
