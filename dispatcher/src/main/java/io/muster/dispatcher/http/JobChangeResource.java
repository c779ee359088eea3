package io.muster.dispatcher.http;

import io.muster.api.job.JobAction;
import io.muster.api.job.JobUpdate;
import io.muster.api.job.JobView;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** Changes one job. A body may also have the {@code requestId} of a request for many. */
@Path(MusterApi.ROOT + "/jobs")
@Tag(name = "Jobs")
@Produces(MediaType.APPLICATION_JSON)
@APIResponse(responseCode = "403", description = "Not the caller's queue, or past its limits")
@APIResponse(responseCode = "404", description = "No such job")
@APIResponse(responseCode = "409", description = "The state of the job, or of a dependency, does not allow it")
public class JobChangeResource {
    private static final String RESULT = "The job";

    private final JobChanges changes;

    JobChangeResource(JobChanges changes) {
        this.changes = changes;
    }

    @POST
    @Path("{id}/update")
    @Operation(operationId = "updateJob", summary = "Change the priority, time limit, deadline or array limit of a job")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = JobUpdate.class)))
    @APIResponse(responseCode = "200", description = RESULT)
    public JobView update(@RestPath String id, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeOne(JobAction.UPDATE, id, body, context);
    }

    @POST
    @Path("{id}/hold")
    @Operation(operationId = "holdJob", summary = "Keep a job from starting")
    @RequestBody(
            required = false,
            content = @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(type = SchemaType.OBJECT)))
    @APIResponse(responseCode = "200", description = RESULT)
    public JobView hold(@RestPath String id, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeOne(JobAction.HOLD, id, body, context);
    }

    @POST
    @Path("{id}/release")
    @Operation(operationId = "releaseJob", summary = "Take the hold off a job")
    @RequestBody(
            required = false,
            content = @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(type = SchemaType.OBJECT)))
    @APIResponse(responseCode = "200", description = RESULT)
    public JobView release(@RestPath String id, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeOne(JobAction.RELEASE, id, body, context);
    }

    @POST
    @Path("{id}/requeue")
    @Operation(operationId = "requeueJob", summary = "Stop a running job's attempt, and queue the job again")
    @RequestBody(
            required = false,
            content = @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(type = SchemaType.OBJECT)))
    @APIResponse(responseCode = "200", description = RESULT)
    public JobView requeue(@RestPath String id, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeOne(JobAction.REQUEUE, id, body, context);
    }

    @POST
    @Path("{id}/retry")
    @Operation(operationId = "retryJob", summary = "Run a job again, with the dependants that were cancelled")
    @RequestBody(
            required = false,
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = JobUpdate.class)))
    @APIResponse(responseCode = "200", description = RESULT)
    public JobView retry(@RestPath String id, InputStream body, @Context RoutingContext context)
            throws IOException, InterruptedException {
        return changes.changeOne(JobAction.RETRY, id, body, context);
    }
}
