package io.muster.dispatcher.http;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.document.Fields;
import io.muster.api.job.Resources;
import io.muster.api.job.ResourcesReader;
import io.muster.dispatcher.access.WorkerCredentials;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.loop.EventQueue;
import io.muster.policies.JoinResult;
import io.muster.protocol.JoinRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Lets a machine become a worker. */
@Path(MusterApi.ROOT + "/pools/{name}/join")
@Tag(name = "Pools")
@Produces(MediaType.APPLICATION_JSON)
public class JoinResource {
    private final Admission admission;
    private final EventQueue eventQueue;
    private final WorkerCredentials credentials;

    JoinResource(Admission admission, EventQueue eventQueue, WorkerCredentials credentials) {
        this.admission = admission;
        this.eventQueue = eventQueue;
        this.credentials = credentials;
    }

    @POST
    @Operation(operationId = "joinPool", summary = "Offer a machine to an external pool, as 'muster join' does")
    public JoinRequest.Invitation join(
            @RestPath String name,
            @Parameter(description = "The name under which its record is kept") @RestQuery @Nullable String machine,
            @Parameter(description = "The worker that it was before, if that may not have been reported gone")
                    @RestQuery
                    @Nullable
                    String previous,
            @Parameter(description = "The worker's CPUs, such as 8 or 500m") @RestQuery @Nullable String cpu,
            @Parameter(description = "Its memory, such as 32Gi") @RestQuery @Nullable String memory,
            @Parameter(description = "Its number of GPUs") @RestQuery @Nullable String gpu,
            @Parameter(description = "The model of its GPUs") @RestQuery @Nullable String gpuType,
            @Context RoutingContext context) {
        AuthFilter.callerOf(context).requireMayJoin(name);
        admission.checkJoinable(name);
        JoinRequest joining =
                new JoinRequest(requireNonNullElse(machine, ""), previous, readHardware(cpu, memory, gpu, gpuType));
        AuthFilter.callerOf(context).requireMayJoinAs(joining.machine());
        JoinResult result = eventQueue
                .call("machine-joined", batch -> batch.join(name, joining))
                .join()
                .value();
        String worker = result.worker();
        return new JoinRequest.Invitation(worker, worker == null ? null : credentials.of(worker), result.message());
    }

    /** What a machine reports has the same limits as what a job asks for. */
    private static Resources readHardware(
            @Nullable String cpu, @Nullable String memory, @Nullable String gpu, @Nullable String gpuType) {
        Map<String, String> given = new HashMap<>();
        given.compute("cpu", (name, absent) -> cpu);
        given.compute("memory", (name, absent) -> memory);
        given.compute("gpu", (name, absent) -> gpu);
        given.compute("gpuType", (name, absent) -> gpuType);
        try {
            return ResourcesReader.read(Fields.empty().withOverrides(given));
        } catch (InvalidInputException e) {
            // The reader takes these values for flags.
            throw new InvalidInputException("the machine's "
                    + String.valueOf(e.getMessage()).replaceFirst("^--", "").replaceFirst("^gpu-type", "gpuType"));
        }
    }
}
