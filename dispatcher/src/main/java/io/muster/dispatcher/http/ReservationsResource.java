package io.muster.dispatcher.http;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.document.Documents;
import io.muster.api.document.Fields;
import io.muster.api.document.Node;
import io.muster.api.pool.ReservationList;
import io.muster.api.pool.ReservationRequest;
import io.muster.api.pool.ReservationView;
import io.muster.dispatcher.access.Caller;
import io.muster.dispatcher.loop.EventQueue;
import io.muster.dispatcher.loop.ReservationChanges;
import io.muster.dispatcher.state.CommittedReservation;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.view.ReservationViews;
import io.muster.settings.LiveSettings;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Makes, lists and cancels advance reservations and maintenance windows. Each change waits for its commit. */
@Path(MusterApi.ROOT + "/reservations")
@Tag(name = "Reservations")
@Produces(MediaType.APPLICATION_JSON)
public class ReservationsResource {
    private final EventQueue eventQueue;
    private final CommittedState committed;
    private final RequestMemory memory;
    private final LiveSettings settings;
    private final Clock clock;

    ReservationsResource(
            EventQueue eventQueue, CommittedState committed, RequestMemory memory, LiveSettings settings, Clock clock) {
        this.eventQueue = eventQueue;
        this.committed = committed;
        this.memory = memory;
        this.settings = settings;
        this.clock = clock;
    }

    @POST
    @Operation(operationId = "reserve", summary = "Reserve workers for a queue, or for maintenance")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ReservationRequest.class)))
    @APIResponse(
            responseCode = "201",
            description = "Committed to Kafka",
            content = @Content(schema = @Schema(implementation = ReservationView.class)))
    @APIResponse(
            responseCode = "200",
            description = "It already exists, or this is a dry run",
            content = @Content(schema = @Schema(implementation = ReservationView.class)))
    @APIResponse(responseCode = "400", description = "Invalid")
    @APIResponse(responseCode = "403", description = "The caller may not reserve for this queue, or for maintenance")
    @APIResponse(responseCode = "409", description = "It could not be kept, or the id is another reservation's")
    @APIResponse(responseCode = "503", description = "Kafka is away; safe to repeat with the same id")
    public Response reserve(InputStream body, @RestQuery @Nullable String dryRun, @Context RoutingContext context)
            throws IOException, InterruptedException {
        boolean isDryRun = Parameters.flag("dryRun", dryRun, context);
        return memory.readAndApply(body, ReservationsResource::read, request -> reserve(request, isDryRun, context));
    }

    @GET
    @Operation(operationId = "listReservations", summary = "The reservations; with all, also those that have ended")
    public ReservationList list(
            @RestQuery @Nullable String pool,
            @RestQuery @Nullable String queue,
            @RestQuery @Nullable String all,
            @Context RoutingContext context) {
        Warnings.addIfUnknown("pool", pool, settings.get().pools().keySet(), context);
        Warnings.addIfUnknown("queue", queue, settings.get().queues().keySet(), context);
        return new ReservationList(viewsOf(committed.get())
                .list(
                        Parameters.flag("all", all, context),
                        record -> matches(pool, record.pool()) && matches(queue, record.queue())));
    }

    @GET
    @Path("{id}")
    @Operation(operationId = "getReservation", summary = "One reservation")
    @APIResponse(responseCode = "200", description = "The reservation")
    @APIResponse(responseCode = "404", description = "No such reservation")
    public ReservationView get(@RestPath String id) {
        State state = committed.get();
        return viewsOf(state).of(state.reservations().get(id));
    }

    @DELETE
    @Path("{id}")
    @Operation(operationId = "cancelReservation", summary = "Cancel a reservation, with all its windows")
    @APIResponse(responseCode = "200", description = "The reservation, which is CANCELLED unless it had ended")
    @APIResponse(responseCode = "403", description = "Not the caller's queue, or a maintenance window")
    @APIResponse(responseCode = "404", description = "No such reservation")
    public ReservationView cancel(@RestPath String id, @Context RoutingContext context) {
        Caller caller = AuthFilter.callerOf(context);
        State state = eventQueue
                .call("cancel-reservation", batch -> {
                    caller.requireMayCancelReservationOf(
                            batch.state().reservations().get(id).record().queue());
                    return batch.reservations().cancel(id, caller.name());
                })
                .join()
                .state();
        return viewsOf(state).of(state.reservations().get(id));
    }

    private Response reserve(ReservationRequest sent, boolean isDryRun, RoutingContext context) {
        Caller caller = AuthFilter.callerOf(context);
        ReservationRequest request = sent.withDefaults(caller.defaultQueue());
        caller.requireMayReserveFor(request.queue(), settings.get());
        EventQueue.Reply<ReservationChanges.Answer> reply = eventQueue
                .call(
                        "reserve",
                        batch -> isDryRun
                                ? batch.reservations().check(request, caller.name())
                                : batch.reservations().reserve(request, caller.name()))
                .join();
        CommittedReservation answered = reply.value().reservation();
        ReservationView view = viewsOf(reply.state())
                .of(reply.state().reservations().find(answered.id()).orElse(answered));
        if (!reply.value().isNew()) {
            Warnings.add(context, answered.record().describe() + " already exists, and is not made again");
        }
        return reply.value().isNew() && !isDryRun
                ? Response.status(Response.Status.CREATED)
                        .header("Location", MusterApi.ROOT + "/reservations/" + view.id())
                        .entity(view)
                        .build()
                : Response.ok(view).build();
    }

    private ReservationViews viewsOf(State state) {
        return new ReservationViews(state, state.now(clock), settings.get());
    }

    private static boolean matches(@Nullable String filter, @Nullable String value) {
        return filter == null || filter.isEmpty() || filter.equals(value);
    }

    private static ReservationRequest read(byte[] body, long maxValues) {
        List<Node> documents = Documents.read(body, maxValues);
        if (documents.size() != 1) {
            throw new InvalidInputException(
                    Refusal.MALFORMED,
                    "the body must be one document like {\"workers\": 4, \"from\": \"1h\", \"for\": \"2h\"}");
        }
        return ReservationRequest.read(Fields.of(documents.get(0), "a reservation"));
    }
}
