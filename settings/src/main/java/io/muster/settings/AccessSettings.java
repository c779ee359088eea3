package io.muster.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.document.TextFiles;
import java.io.ByteArrayInputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who may call the API, besides the holder of the admin token.
 *
 * @param tokens the named tokens, by their SHA-256
 */
public record AccessSettings(
        Map<String, Token> tokens, @Nullable Oidc oidc) {
    private static final Pattern SHA_256 = Pattern.compile("\\p{XDigit}{64}");
    private static final List<String> OIDC_FIELDS = List.of(
            "issuer", "audience", "userClaim", "groupsClaim", "groups", "ca", "clientId", "clientSecretFrom", "scopes");

    /** A named token. Its name is the user of the jobs that it submits. */
    public record Token(String name, Grant grant) {}

    /**
     * An OpenID Connect provider whose tokens are accepted.
     *
     * @param groups the grant for each value of {@code groupsClaim}
     * @param ca the certificates of the provider's private authority, in PEM; null if a public one signed its certificate
     * @param client null if the dashboard does not sign users in with the provider
     */
    public record Oidc(
            String issuer,
            String audience,
            String userClaim,
            String groupsClaim,
            Map<String, Grant> groups,
            @Nullable String ca,
            @Nullable OidcClient client) {
        private static final Pattern SAFE_URL =
                Pattern.compile("(https://[\\w.-]+|http://(127\\.0\\.0\\.1|localhost))(:\\d{1,5})?(/[\\w./~@:-]*)?");

        public Oidc {
            InvalidInputException.check(isSafe(issuer), "issuer", "must be an https URL");
            InvalidInputException.check(!groups.isEmpty(), "groups", "must give at least one group a role");
        }

        /**
         * Requires HTTPS or loopback, because someone who could replace the provider's keys in transit could sign any
         * token.
         */
        public static boolean isSafe(String url) {
            return SAFE_URL.matcher(url).matches();
        }
    }

    /** Generated tokens are too long to guess, so a slow hash would add nothing. */
    public static String hashOf(String token) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static AccessSettings read(Fields root, SchedulerSettings scheduler, boolean opensFiles) {
        Fields fields = root.section("access").allowOnly(List.of("tokens", "oidc"));
        Fields named = fields.section("tokens");
        Map<String, Token> tokens = new HashMap<>();
        for (String name : named.names()) {
            Fields token = named.section(name).allowOnly(List.of("sha256", "role", "queues", "pools", "machines"));
            // The message leaves the value out, as it may be the token itself.
            String hash = token.text("sha256")
                    .filter(SHA_256.asMatchPredicate())
                    .orElseThrow(() ->
                            token.error("sha256", "must be the token's SHA-256 in hex; 'muster token' makes both"));
            if (tokens.put(hash.toLowerCase(Locale.ROOT), new Token(name, Grant.read(token, scheduler))) != null) {
                throw token.error("sha256", "is also that of another token");
            }
        }
        return new AccessSettings(
                Map.copyOf(tokens), fields.has("oidc") ? readOidc(root, scheduler, opensFiles) : null);
    }

    private static Oidc readOidc(Fields root, SchedulerSettings scheduler, boolean opensFiles) {
        Fields fields = root.section("access").section("oidc");
        fields.allowOnly(
                OIDC_FIELDS,
                field -> field.equals("clientSecret")
                        ? Optional.of("put it in a file of secretsFolder, and name the file with clientSecretFrom")
                        : Optional.empty());
        OidcClient client = OidcClient.read(
                fields, root.has("secretsFolder"), scheduler.sharing().queues().values());
        Fields groups = fields.section("groups");
        Map<String, Grant> grants = groups.names().stream()
                .collect(toMap(
                        name -> name,
                        name -> Grant.read(groups.section(name).allowOnly(List.of("role", "queues")), scheduler)));
        String ca =
                fields.get("ca", file -> opensFiles ? certificatesIn(file) : "").orElse(null);
        return fields.build(() -> new Oidc(
                fields.required("issuer"),
                client == null || fields.has("audience") ? fields.required("audience") : client.id(),
                fields.text("userClaim").orElse("sub"),
                fields.text("groupsClaim").orElse("groups"),
                grants,
                ca,
                client));
    }

    /** The settings hold the file's text, so that a renewed file counts as a change. */
    private static String certificatesIn(String file) {
        try {
            String pem = TextFiles.decode(TextFiles.read(Path.of(file)));
            if (CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
                    .isEmpty()) {
                throw new CertificateException();
            }
            return pem;
        } catch (CertificateException | InvalidPathException e) {
            throw new InvalidInputException(Text.quote(file) + " is not a file of certificates in PEM");
        } catch (InvalidInputException e) {
            throw e.at(Text.quote(file));
        }
    }
}
