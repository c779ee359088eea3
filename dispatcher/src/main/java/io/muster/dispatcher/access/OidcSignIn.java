package io.muster.dispatcher.access;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.RefreshTokenGrant;
import com.nimbusds.oauth2.sdk.ResponseMode;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.oauth2.sdk.token.RefreshToken;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.token.OIDCTokens;
import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.settings.LiveSettings;
import io.muster.settings.OidcClient;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Signs the dashboard's users in with the OpenID Connect provider, by the authorization code flow with PKCE.
 *
 * <p>The service calls the provider's token endpoint, not the browser. So a client may have a secret, the provider needs
 * no CORS, and the page connects only to its own origin.
 *
 * <p>No dispatcher remembers anything. What one step needs from the step before is sealed and kept in the browser's tab,
 * so any dispatcher can take any step. The steps block while the provider answers.
 */
public final class OidcSignIn {
    /** Where the provider sends the browser back to. */
    public static final String CALLBACK_PATH = "/ui/oidc/callback";

    private static final Logger LOG = Logger.getLogger(OidcSignIn.class);
    private static final Duration TIME_TO_SIGN_IN = Duration.ofMinutes(30);
    private static final Pattern ORIGIN =
            Pattern.compile("https?://([\\w.-]{1,253}|\\[[\\p{XDigit}:]{2,39}])(:\\d{1,5})?");

    /** The address that the browser goes to, and the sealed state that it must bring back. */
    public record Started(String url, String pending) {}

    /**
     * The result of a sign-in or a renewal.
     *
     * @param expiresInMillis a duration, because the browser's clock may be wrong
     * @param session the sealed state for renewing the token and for signing out
     */
    public record SignedIn(String token, long expiresInMillis, boolean renewable, String session) {}

    /** The form that ends the session at the provider. It is posted, because an address must not hold the ID token. */
    public record SignOutForm(String action, Map<String, String> fields) {}

    private record Pending(String origin, String state, String nonce, String verifier, long expiresAt) {}

    private record Session(
            String origin,
            String subject,
            String idToken,
            @Nullable String refreshToken) {}

    private final Authenticator authenticator;
    private final LiveSettings settings;
    private final String sharedKey;
    private final Clock clock;

    /** All dispatchers must have the same {@code sharedKey}. */
    public OidcSignIn(Authenticator authenticator, LiveSettings settings, String sharedKey, Clock clock) {
        this.authenticator = authenticator;
        this.settings = settings;
        this.sharedKey = sharedKey;
        this.clock = clock;
    }

    /** Returns the provider's host, if users can sign in with it. This does not block. */
    public Optional<String> providerName() {
        return currentFlow().map(flow -> URI.create(flow.issuer).getAuthority());
    }

    /**
     * The browser names its own origin, because an ingress hides the scheme and the host from the service. The provider
     * refuses an origin that is not registered there.
     */
    public Started start(String origin) {
        InvalidInputException.check(
                ORIGIN.matcher(origin).matches(), "origin", "must be a scheme and a host, with no path");
        return flow().start(origin);
    }

    /** The answer holds the parameters that the provider sent to the callback. */
    public SignedIn finish(String pending, Map<String, String> answer) {
        return flow().finish(pending, answer);
    }

    public SignedIn renew(String session) {
        return flow().renew(session);
    }

    /** Revokes the session's refresh token. There is no form if the provider has no endpoint for signing out. */
    public Optional<SignOutForm> signOut(String session) {
        return currentFlow().flatMap(flow -> flow.signOut(session));
    }

    private Flow flow() {
        return currentFlow()
                .orElseThrow(() -> new UnknownCallerException("this service does not sign users in with a provider"));
    }

    private Optional<Flow> currentFlow() {
        OidcTokens verifier = authenticator.oidc();
        OidcClient client = verifier == null ? null : verifier.settings().client();
        return verifier == null || client == null ? Optional.empty() : Optional.of(new Flow(verifier, client));
    }

    /** The steps under one version of the settings, so that a reload cannot change them in the middle of a step. */
    private final class Flow {
        private final String issuer;
        private final OidcClient client;
        private final OidcProvider provider;
        private final TokenEndpoint endpoint;
        private final SessionTokens tokens;
        private final BrowserStateCipher<Pending> pendingSeal;
        private final BrowserStateCipher<Session> sessionSeal;

        Flow(OidcTokens verifier, OidcClient client) {
            this.issuer = verifier.settings().issuer();
            this.client = client;
            provider = verifier.provider();
            endpoint = new TokenEndpoint(provider, client, settings);
            tokens = new SessionTokens(verifier, client);
            // After a change of provider or client, nothing from the old one opens, and so none of it reaches the new.
            String registration = issuer + " " + client.id();
            pendingSeal = new BrowserStateCipher<>(Pending.class, sharedKey, "pending sign-in " + registration);
            sessionSeal = new BrowserStateCipher<>(Session.class, sharedKey, "session " + registration);
        }

        Started start(String origin) {
            OidcProvider.Discovery discovery = provider.discover();
            String published = discovery.document().path("issuer").asText();
            if (!published.equals(issuer)) {
                throw new UnavailableException("the provider's issuer is " + Text.shorten(published, 200)
                        + ", but access.oidc.issuer is " + issuer + "; they must be the same");
            }
            State state = new State();
            Nonce nonce = new Nonce();
            CodeVerifier verifier = new CodeVerifier();
            AuthenticationRequest request = new AuthenticationRequest.Builder(
                            ResponseType.CODE,
                            Scope.parse(client.scopes()),
                            new ClientID(client.id()),
                            URI.create(origin + CALLBACK_PATH))
                    .endpointURI(discovery.endpoint("authorization_endpoint"))
                    .state(state)
                    .nonce(nonce)
                    .codeChallenge(verifier, CodeChallengeMethod.S256)
                    // A posted code stays out of the address bar, the history and the logs of proxies.
                    .responseMode(
                            discovery.lists("response_modes_supported", "form_post") ? ResponseMode.FORM_POST : null)
                    .build();
            long expiresAt = clock.millis() + TIME_TO_SIGN_IN.toMillis();
            return new Started(
                    request.toURI().toString(),
                    pendingSeal.seal(
                            new Pending(origin, state.getValue(), nonce.getValue(), verifier.getValue(), expiresAt)));
        }

        SignedIn finish(String sealed, Map<String, String> answer) {
            Pending pending = pendingSeal
                    .open(sealed)
                    .orElseThrow(() -> new UnknownCallerException("the settings for signing in have just changed"));
            String code = codeIn(answer, pending);
            OIDCTokens issued = endpoint.redeem(
                    new AuthorizationCodeGrant(
                            new AuthorizationCode(code),
                            URI.create(pending.origin() + CALLBACK_PATH),
                            new CodeVerifier(pending.verifier())),
                    code);
            if (issued.getIDToken() == null) {
                throw new UnknownCallerException("the provider gave no ID token; it must allow the scope openid");
            }
            String subject = tokens.subjectOf(issued.getIDToken(), new Nonce(pending.nonce()));
            SessionTokens.Bearer bearer = tokens.bearerAmong(issued);
            LOG.infof(
                    "%s signed in to the dashboard%s",
                    Text.quote(bearer.user()), bearer.hasRole() ? "" : ", but has no role");
            return signedIn(bearer, issued, new Session(pending.origin(), subject, issued.getIDTokenString(), null));
        }

        SignedIn renew(String sealed) {
            Session session = sessionSeal
                    .open(sealed)
                    .orElseThrow(() -> new UnknownCallerException("the settings for signing in have changed"));
            String refreshToken = session.refreshToken();
            if (refreshToken == null) {
                throw new UnknownCallerException("the provider gave no refresh token");
            }
            OIDCTokens issued = endpoint.redeem(new RefreshTokenGrant(new RefreshToken(refreshToken)), refreshToken);
            if (issued.getIDToken() != null
                    && !tokens.subjectOf(issued.getIDToken(), null).equals(session.subject())) {
                throw new UnknownCallerException("the provider's new token is for another user");
            }
            if (issued.getIDToken() == null
                    && !tokens.isForMuster(issued.getAccessToken().getValue())) {
                // The session's ID token is the only one that the API takes, so the session lasts as long as that does.
                OIDCTokens kept = new OIDCTokens(session.idToken(), issued.getAccessToken(), issued.getRefreshToken());
                SignedIn last = signedIn(tokens.bearerAmong(kept), kept, session);
                return new SignedIn(last.token(), last.expiresInMillis(), false, last.session());
            }
            return signedIn(tokens.bearerAmong(issued), issued, session);
        }

        Optional<SignOutForm> signOut(String sealed) {
            return sessionSeal.open(sealed).flatMap(session -> {
                boolean canEndSession = provider.discover().has("end_session_endpoint");
                try {
                    Optional.ofNullable(session.refreshToken())
                            .map(RefreshToken::new)
                            .ifPresent(endpoint::revoke);
                } catch (UnknownCallerException | UnavailableException e) {
                    // The browser may still reach the provider, and ending the session there matters more.
                    LOG.warnf("A refresh token was not revoked: %s", Text.printable(Text.rootCauseMessage(e)));
                }
                return canEndSession ? Optional.of(signOutForm(session)) : Optional.empty();
            });
        }

        private SignOutForm signOutForm(Session session) {
            return new SignOutForm(
                    provider.discover().endpoint("end_session_endpoint").toString(),
                    Map.of(
                            "client_id", client.id(),
                            "id_token_hint", session.idToken(),
                            "post_logout_redirect_uri", session.origin() + "/"));
        }

        /** The state is checked first, so that nobody else's link can put words on the page. */
        private String codeIn(Map<String, String> answer, Pending pending) {
            if (!pending.state().equals(answer.get("state"))) {
                throw new UnknownCallerException("the provider answered another sign-in than this tab's latest");
            }
            if (clock.millis() > pending.expiresAt()) {
                throw new UnknownCallerException("it took more than " + TIME_TO_SIGN_IN.toMinutes() + " minutes");
            }
            if (!answer.getOrDefault("iss", issuer).equals(issuer)) {
                throw new UnknownCallerException("the answer came from another provider than " + issuer);
            }
            String error = answer.get("error");
            if (error != null) {
                throw new UnknownCallerException(explain(error) + "; it says: "
                        + TokenEndpoint.inProvidersWords(error, answer.get("error_description")));
            }
            String code = answer.getOrDefault("code", "");
            if (code.isBlank()) {
                throw new UnknownCallerException("the provider's answer has no code");
            }
            return code;
        }

        /** A provider that renews without a new refresh token or ID token leaves the previous one in force. */
        private SignedIn signedIn(SessionTokens.Bearer bearer, OIDCTokens issued, Session before) {
            Session session = new Session(
                    before.origin(),
                    before.subject(),
                    requireNonNullElse(issued.getIDTokenString(), before.idToken()),
                    issued.getRefreshToken() == null
                            ? before.refreshToken()
                            : issued.getRefreshToken().getValue());
            return new SignedIn(
                    bearer.token(),
                    bearer.expiresAt().toEpochMilli() - clock.millis(),
                    session.refreshToken() != null,
                    sessionSeal.seal(session));
        }
    }

    private static String explain(String error) {
        return switch (error) {
            case "access_denied" -> "the sign-in was cancelled, or the provider does not let you use Muster";
            case "server_error", "temporarily_unavailable" -> "the provider cannot sign you in just now";
            case "invalid_scope" -> "the provider does not allow one of access.oidc.scopes";
            default -> "the provider refused the sign-in";
        };
    }
}
