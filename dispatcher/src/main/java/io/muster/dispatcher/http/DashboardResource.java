package io.muster.dispatcher.http;

import io.muster.api.Text;
import io.muster.dispatcher.access.Caller;
import io.muster.dispatcher.access.SignInCode;
import io.muster.dispatcher.dashboard.LoadHistory;
import io.muster.dispatcher.dashboard.PoolPage;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.view.ReservationViews;
import io.muster.dispatcher.view.Views;
import io.muster.settings.Grant;
import io.muster.settings.LiveSettings;
import io.muster.settings.Settings;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/**
 * Serves the data of the dashboard's pages. These routes change with the pages, so the OpenAPI document leaves them
 * out.
 */
@Path("/ui")
@Produces(MediaType.APPLICATION_JSON)
public class DashboardResource {
    private final LiveSettings liveSettings;
    private final CommittedState committed;
    private final LoadHistory history;
    private final SignInCode code;
    private final Clock clock;

    /** The signed-in user, the settings that the pages need, and the time by the service's clock. */
    public record Session(
            String user,
            List<Grant> grants,
            String currency,
            String timeZone,
            List<String> pools,
            List<String> costLabels,
            Instant now) {}

    DashboardResource(
            LiveSettings liveSettings, CommittedState committed, LoadHistory history, SignInCode code, Clock clock) {
        this.liveSettings = liveSettings;
        this.committed = committed;
        this.history = history;
        this.code = code;
        this.clock = clock;
    }

    @POST
    @Path("sign-in")
    public Map<String, String> signIn(@RestHeader @Nullable String authorization) {
        return Map.of("token", code.exchange(authorization));
    }

    @GET
    @Path("data/session")
    public Session session(@Context RoutingContext context) {
        Settings settings = liveSettings.get();
        Caller caller = AuthFilter.callerOf(context);
        return new Session(
                caller.name(),
                caller.grants(),
                settings.currency(),
                Text.zoneName(settings.timeZone()),
                List.copyOf(settings.pools().keySet()),
                settings.costLabels(),
                clock.instant());
    }

    @GET
    @Path("data/pool/{pool}")
    public PoolPage pool(@RestPath String pool) {
        Settings settings = liveSettings.get();
        State state = committed.get();
        return PoolPage.of(
                new Views(state, state.now(clock), settings.pools()),
                settings.scheduler().pool(pool),
                committed.providerFailures(),
                history,
                new ReservationViews(state, state.now(clock), settings)
                        .list(false, reservation -> reservation.pool().equals(pool)));
    }
}
