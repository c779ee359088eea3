package io.muster.dispatcher.http;

import io.muster.api.Names;
import io.muster.api.files.DigestList;
import io.muster.api.files.FileLimits;
import io.muster.api.files.FileRoutes;
import io.muster.api.files.Manifest;
import io.muster.api.files.Upload;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.files.FileStore;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Stores and reads a queue's files. {@link FileRoutes} states the contract. */
@Path(MusterApi.ROOT)
@Tag(name = "Files")
public class FilesResource {
    private static final String OF_QUEUE = "/queues/{queue}/files";

    private final FileStore store;
    private final FileTransfers transfers;
    private final Admission admission;

    FilesResource(FileStore store, FileTransfers transfers, Admission admission) {
        this.store = store;
        this.transfers = transfers;
        this.admission = admission;
    }

    @GET
    @Path(FileRoutes.LIMITS)
    @Produces(MediaType.APPLICATION_JSON)
    @Operation(operationId = "getFileLimits", summary = "Get the limits on a queue's files")
    public FileLimits limits(
            @Parameter(description = "By default, that of a job that names none") @RestQuery @Nullable String queue,
            @Context RoutingContext context) {
        String name = Objects.requireNonNullElse(
                Parameters.text(queue), AuthFilter.callerOf(context).defaultQueue());
        return store.limitsOf(writable(name, context));
    }

    @POST
    @Path(OF_QUEUE + FileRoutes.MISSING)
    @Produces(MediaType.APPLICATION_JSON)
    @Operation(operationId = "findMissingParts", summary = "Find which of these parts a queue lacks")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = DigestList.class)))
    public DigestList missing(@RestPath String queue, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return transfers.missing(readable(queue, context), body, context);
    }

    @PUT
    @Path(OF_QUEUE + FileRoutes.PARTS + "/{digest}")
    @Operation(operationId = "putPart", summary = "Store a part of an archive, of at most 4 MiB")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_OCTET_STREAM,
                            schema = @Schema(type = SchemaType.STRING, format = "binary")))
    @APIResponse(responseCode = "204", description = "The queue has the part")
    @APIResponse(responseCode = "507", description = "The store is full")
    public Response putPart(
            @RestPath String queue, @RestPath String digest, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return transfers.putPart(writable(queue, context), digest, body, context);
    }

    @GET
    @Path(OF_QUEUE + FileRoutes.PARTS + "/{digest}")
    @Operation(operationId = "getPart", summary = "Read a part of an archive")
    @APIResponse(
            responseCode = "200",
            description = "The part",
            content = @Content(mediaType = MediaType.APPLICATION_OCTET_STREAM))
    @APIResponse(responseCode = "404", description = "The queue has no such part")
    public void getPart(
            @RestPath String queue,
            @RestPath String digest,
            @Context RoutingContext context,
            @Suspended AsyncResponse route)
            throws IOException, InterruptedException {
        transfers.sendPart(readable(queue, context), digest, context, route);
    }

    @POST
    @Path(OF_QUEUE + FileRoutes.MANIFESTS)
    @Produces(MediaType.APPLICATION_JSON)
    @Operation(operationId = "postManifest", summary = "Make stored parts into an upload that jobs can name")
    @RequestBody(
            content =
                    @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(implementation = Manifest.class)))
    @APIResponse(responseCode = "200", description = "The upload")
    @APIResponse(responseCode = "409", description = "A part is missing")
    public Upload postManifest(@RestPath String queue, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        String name = writable(queue, context);
        return transfers.withManifest(body, context, manifest -> store.upload(name, manifest));
    }

    @GET
    @Path(OF_QUEUE + FileRoutes.MANIFESTS + "/{digest}")
    @Operation(operationId = "getManifest", summary = "List the parts of an upload or of a task's outputs")
    @APIResponse(
            responseCode = "200",
            description = "The manifest",
            content =
                    @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(implementation = Manifest.class)))
    @APIResponse(responseCode = "404", description = "The queue has no such folder")
    public void getManifest(
            @RestPath String queue,
            @RestPath String digest,
            @Context RoutingContext context,
            @Suspended AsyncResponse route)
            throws IOException, InterruptedException {
        transfers.sendManifest(readable(queue, context), digest, context, route);
    }

    /** Jobs outlive their queue's settings, so the files of a queue that has been removed can still be read. */
    private static String readable(String queue, RoutingContext context) {
        Names.check("queue", queue);
        AuthFilter.callerOf(context).requireQueue(queue);
        return queue;
    }

    private String writable(String queue, RoutingContext context) {
        admission.checkQueue(readable(queue, context));
        return queue;
    }
}
