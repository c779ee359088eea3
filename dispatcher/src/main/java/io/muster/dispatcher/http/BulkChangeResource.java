package io.muster.dispatcher.http;

import io.muster.api.job.ChangeRequest;
import io.muster.api.job.ChangeResult;
import io.muster.api.job.JobAction;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** Changes many jobs in one action. Its paths are not under {@code /jobs}, where every name may be a job's id. */
@Path(MusterApi.ROOT)
@Tag(name = "Jobs")
@Produces(MediaType.APPLICATION_JSON)
@APIResponse(responseCode = "404", description = "No job matches the selection")
@APIResponse(responseCode = "413", description = "Past the limits of one request; nothing was changed")
public class BulkChangeResource {
    private static final String RESULT = "The jobs, and the ids that were refused";

    private final JobChanges changes;

    BulkChangeResource(JobChanges changes) {
        this.changes = changes;
    }

    @POST
    @Path("updates")
    @Operation(
            operationId = "updateJobs",
            summary = "Change the priority, time limit, deadline or array limit of up to 10,000 jobs")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ChangeRequest.class)))
    @APIResponse(responseCode = "200", description = RESULT)
    public ChangeResult update(InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeMany(JobAction.UPDATE, body, context);
    }

    @POST
    @Path("holds")
    @Operation(operationId = "holdJobs", summary = "Keep up to 10,000 jobs from starting")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ChangeRequest.class)))
    @APIResponse(responseCode = "200", description = RESULT)
    public ChangeResult hold(InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeMany(JobAction.HOLD, body, context);
    }

    @POST
    @Path("releases")
    @Operation(operationId = "releaseJobs", summary = "Take the hold off up to 10,000 jobs")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ChangeRequest.class)))
    @APIResponse(responseCode = "200", description = RESULT)
    public ChangeResult release(InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeMany(JobAction.RELEASE, body, context);
    }

    @POST
    @Path("requeues")
    @Operation(operationId = "requeueJobs", summary = "Stop up to 10,000 running jobs, and queue them again")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ChangeRequest.class)))
    @APIResponse(responseCode = "200", description = RESULT)
    public ChangeResult requeue(InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeMany(JobAction.REQUEUE, body, context);
    }

    @POST
    @Path("retries")
    @Operation(
            operationId = "retryJobs",
            summary = "Run up to 10,000 jobs again, with the dependants that were cancelled")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ChangeRequest.class)))
    @APIResponse(responseCode = "200", description = RESULT)
    public ChangeResult retry(InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeMany(JobAction.RETRY, body, context);
    }
}
