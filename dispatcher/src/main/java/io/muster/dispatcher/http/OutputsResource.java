package io.muster.dispatcher.http;

import io.muster.api.InvalidInputException;
import io.muster.api.document.Scalars;
import io.muster.api.files.FileRoutes;
import io.muster.api.files.SavedFolderPage;
import io.muster.dispatcher.files.FileStore;
import io.muster.dispatcher.files.SavedFolders;
import io.muster.dispatcher.files.SavedFolders.Cursor;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Lists the folders that a job's tasks have saved as their outputs. */
@Path(MusterApi.ROOT + "/jobs")
@Tag(name = "Files")
public class OutputsResource {
    private final FileStore store;

    OutputsResource(FileStore store) {
        this.store = store;
    }

    @GET
    @Path("{id}" + FileRoutes.OUTPUTS)
    @Produces(MediaType.APPLICATION_JSON)
    @Operation(operationId = "listOutputs", summary = "List a job's outputs, by element and rank")
    @APIResponse(responseCode = "200", description = "One folder for each task that has saved its outputs")
    @APIResponse(responseCode = "403", description = "Not the caller's queue")
    @APIResponse(responseCode = "404", description = "No such job")
    public SavedFolderPage list(
            @RestPath String id,
            @Parameter(description = "From 1; by default the latest that saved any") @RestQuery @Nullable
                    String attempt,
            @Parameter(description = "A page holds at most 1,000, which is the default") @RestQuery @Nullable
                    String limit,
            @Parameter(description = "The 'next' of the page before") @RestQuery @Nullable String cursor,
            @Context RoutingContext context) {
        State state = store.state();
        JobRecord job = state.jobs().get(id).record();
        AuthFilter.callerOf(context).requireQueueOf(job.spec());
        Integer number = Parameters.read("attempt", attempt, Scalars::integer).orElse(null);
        InvalidInputException.check(number == null || number >= 1, "attempt", "must be at least 1");
        int size = Parameters.read("limit", limit, Scalars::integer).orElse(SavedFolderPage.MAX_ITEMS);
        InvalidInputException.check(size >= 1, "limit", "must be at least 1");
        return new SavedFolders(state)
                .outputsOf(
                        job,
                        number,
                        Parameters.read("cursor", cursor, Cursor::parse).orElse(Cursor.START),
                        Math.min(size, SavedFolderPage.MAX_ITEMS));
    }
}
