package io.muster.dispatcher.http;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.files.DigestList;
import io.muster.api.files.FileRoutes;
import io.muster.api.files.SavedFolderPage;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.access.BearerToken;
import io.muster.dispatcher.access.WorkerCredentials;
import io.muster.dispatcher.agents.AgentSync;
import io.muster.dispatcher.files.FileStore;
import io.muster.dispatcher.files.ReplicaFiles;
import io.muster.dispatcher.files.SavedFolders;
import io.muster.dispatcher.files.SavedFolders.Cursor;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.FileRecord.Kind;
import io.muster.protocol.AgentFileRoutes;
import io.muster.protocol.AgentProtocol;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jspecify.annotations.Nullable;

/** Serves the {@link AgentFileRoutes}. They are not part of the public API. */
@Path(AgentProtocol.WORKERS_PATH + "{worker}" + AgentFileRoutes.ROOT)
public class AgentFilesResource {
    private final FileStore store;
    private final FileTransfers transfers;
    private final ReplicaFiles replicas;
    private final AgentSync agentSync;
    private final WorkerCredentials credentials;

    AgentFilesResource(FileStore store, FileTransfers transfers, AgentSync agentSync, WorkerCredentials credentials) {
        this.store = store;
        this.transfers = transfers;
        this.replicas = new ReplicaFiles(store);
        this.agentSync = agentSync;
        this.credentials = credentials;
    }

    @POST
    @Path(FileRoutes.MISSING)
    @Produces(MediaType.APPLICATION_JSON)
    public DigestList missing(@RestPath String worker, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        AssignedTask task = taskOf(worker, context);
        return transfers.missing(digests -> replicas.missing(task, digests), body, context);
    }

    @PUT
    @Path(FileRoutes.PARTS + "/{digest}")
    public Response putPart(
            @RestPath String worker, @RestPath String digest, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        AssignedTask task = taskOf(worker, context);
        Response stored = transfers.putPart(queueOf(task), digest, body, context);
        replicas.partSent(task, digest);
        return stored;
    }

    @GET
    @Path(FileRoutes.PARTS + "/{digest}")
    public void getPart(
            @RestPath String worker,
            @RestPath String digest,
            @Context RoutingContext context,
            @Suspended AsyncResponse route)
            throws IOException, InterruptedException {
        AssignedTask task = taskOf(worker, context);
        replicas.checkMayRead(task, "part", digest);
        transfers.sendPart(queueOf(task), digest, context, route);
    }

    @GET
    @Path(FileRoutes.MANIFESTS + "/{digest}")
    public void getManifest(
            @RestPath String worker,
            @RestPath String digest,
            @Context RoutingContext context,
            @Suspended AsyncResponse route)
            throws IOException, InterruptedException {
        AssignedTask task = taskOf(worker, context);
        replicas.checkMayRead(task, "folder", digest);
        transfers.sendManifest(queueOf(task), digest, context, route);
    }

    @POST
    @Path(AgentFileRoutes.OUTPUTS)
    public Response saveOutputs(@RestPath String worker, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return save(worker, Kind.OUTPUTS, body, context);
    }

    @POST
    @Path(AgentFileRoutes.CHECKPOINTS)
    public Response saveCheckpoint(@RestPath String worker, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return save(worker, Kind.CHECKPOINT, body, context);
    }

    @GET
    @Path(AgentFileRoutes.CHECKPOINTS)
    @Produces(MediaType.APPLICATION_JSON)
    public SavedFolderPage checkpoints(
            @RestPath String worker, @RestQuery @Nullable String cursor, @Context RoutingContext context) {
        AssignedTask task = taskOf(worker, context);
        return new SavedFolders(store.state()).checkpointsOf(task, cursorOf(cursor));
    }

    @GET
    @Path(AgentFileRoutes.INPUTS)
    @Produces(MediaType.APPLICATION_JSON)
    public SavedFolderPage inputs(
            @RestPath String worker,
            @RestQuery @Nullable String job,
            @RestQuery @Nullable String cursor,
            @Context RoutingContext context) {
        AssignedTask task = taskOf(worker, context);
        return new SavedFolders(store.state()).inputsOf(task, requireNonNullElse(job, ""), cursorOf(cursor));
    }

    @ServerExceptionMapper
    Response answer(WebApplicationException refusal) {
        return refusal.getResponse();
    }

    private Response save(String worker, Kind kind, InputStream body, RoutingContext context)
            throws IOException, InterruptedException {
        AssignedTask task = taskOf(worker, context);
        JobSpec job = task.job().spec();
        InvalidInputException.check(
                kind == Kind.CHECKPOINT ? job.checkpoint() : !job.outputs().isEmpty(),
                "the job",
                "keeps no such files");
        boolean wasSaved = transfers.withManifest(body, context, manifest -> {
            replicas.checkHasSent(task, manifest);
            return store.save(worker, task, kind, manifest);
        });
        return Response.status(wasSaved ? Response.Status.NO_CONTENT : Response.Status.GONE)
                .build();
    }

    private static String queueOf(AssignedTask task) {
        return task.job().submission().queue();
    }

    private AssignedTask taskOf(String worker, RoutingContext context) {
        if (!BearerToken.matches(context.request().getHeader("Authorization"), credentials.of(worker))) {
            throw new WebApplicationException(Response.Status.UNAUTHORIZED);
        }
        String revision = context.request().getParam("revision", "");
        InvalidInputException.check(revision.matches("\\d{1,18}"), "revision", "must be a number");
        return agentSync
                .taskOf(worker, context.request().getParam("task", ""), Long.parseLong(revision))
                .orElseThrow(() -> new WebApplicationException(Response.Status.GONE));
    }

    private static Cursor cursorOf(@Nullable String text) {
        return Parameters.read("cursor", text, Cursor::parse).orElse(Cursor.START);
    }
}
