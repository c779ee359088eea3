package io.muster.dispatcher.http;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.pool.MachineView;
import io.muster.api.pool.PoolView;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.loop.EventQueue;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.view.PoolViews;
import io.muster.dispatcher.view.Views;
import io.muster.settings.Grant;
import io.muster.settings.PoolSettings;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.time.Clock;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** Takes a pool out of service, and puts it or one of its machines back. */
@Path(MusterApi.ROOT + "/pools/{name}")
@Tag(name = "Pools")
@Produces(MediaType.APPLICATION_JSON)
public class MaintenanceResource {
    private final Admission admission;
    private final EventQueue eventQueue;
    private final CommittedState committed;
    private final Clock clock;

    MaintenanceResource(Admission admission, EventQueue eventQueue, CommittedState committed, Clock clock) {
        this.admission = admission;
        this.eventQueue = eventQueue;
        this.committed = committed;
        this.clock = clock;
    }

    @POST
    @Path("drain")
    @Operation(operationId = "drainPool", summary = "Let running gangs finish, start no more, and release every worker")
    public PoolView drain(@RestPath String name, @Context RoutingContext context) {
        return set(name, true, context);
    }

    @POST
    @Path("resume")
    @Operation(operationId = "resumePool", summary = "Let a drained pool lease workers and start gangs again")
    public PoolView resume(@RestPath String name, @Context RoutingContext context) {
        return set(name, false, context);
    }

    @POST
    @Path("machines/{machine}/resume")
    @Operation(operationId = "resumeMachine", summary = "End the rest of a machine that was outvoted")
    public MachineView resumeMachine(@RestPath String name, @RestPath String machine, @Context RoutingContext context) {
        AuthFilter.callerOf(context).require(Grant.Role.ADMIN);
        admission.checkJoinable(name);
        State state = eventQueue
                .call("resume-machine", batch -> {
                    batch.updateScheduler(scheduler -> scheduler.replicas().resumeMachine(name, machine));
                    return machine;
                })
                .join()
                .state();
        return new Views(state, state.now(clock), admission.settings().pools())
                .machines().stream()
                        .filter(view -> view.pool().equals(name) && view.name().equals(machine))
                        .findFirst()
                        .orElseThrow(() ->
                                new InvalidInputException("pool " + name + " knows no machine " + Text.quote(machine)));
    }

    private PoolView set(String name, boolean drained, RoutingContext context) {
        AuthFilter.callerOf(context).require(Grant.Role.ADMIN);
        PoolSettings pool = admission.pool(name);
        State state = eventQueue
                .call("drain", batch -> batch.setDrained(name, drained))
                .join()
                .state();
        return new PoolViews(state).pool(pool, committed.providerFailures());
    }
}
