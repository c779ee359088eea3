package io.muster.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jwt.JWTClaimsSet;
import com.sun.net.httpserver.HttpServer;
import io.muster.api.Json;
import io.muster.api.job.JobState;
import io.muster.harness.KafkaBrokers;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The service with a broker that checks logins and ACLs, and that does not show it the broker's own settings. */
class SecuredKafkaIT {
    private static final RSAKey KEY = IdentityProvider.newKey("kafka");
    private static final String SECURITY = "org.apache.kafka.common.security.";

    private static KafkaBrokers broker;
    private static KafkaTestClient kafka;

    @BeforeAll
    static void startBroker(@TempDir Path home) throws Exception {
        Launcher muster = Launcher.ofThisBuild(home);
        Files.writeString(KafkaBrokers.keysFile(muster), new JWKSet(KEY).toString());
        Map<String, String> settings = new HashMap<>(Map.of(
                "offsets.topic.replication.factor", "1",
                "offsets.topic.num.partitions", "1",
                "transaction.state.log.replication.factor", "1",
                "transaction.state.log.num.partitions", "1",
                "group.initial.rebalance.delay.ms", "0",
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:ANONYMOUS"));
        settings.putAll(Map.of(
                "listener.security.protocol.map",
                "CLIENTS:SASL_PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT",
                "sasl.enabled.mechanisms",
                "OAUTHBEARER",
                "sasl.oauthbearer.expected.audience",
                "kafka",
                "sasl.oauthbearer.jwks.endpoint.url",
                "file:" + KafkaBrokers.keysFile(muster),
                "listener.name.clients.oauthbearer.sasl.jaas.config",
                SECURITY + "oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub=broker;",
                "listener.name.clients.oauthbearer.sasl.server.callback.handler.class",
                SECURITY + "oauthbearer.OAuthBearerValidatorCallbackHandler"));
        broker = new KafkaBrokers(muster, 1, settings);
        kafka = new KafkaTestClient(broker.plainBootstrap());
        kafka.admin
                .createAcls(Stream.of(ResourceType.TOPIC, ResourceType.GROUP, ResourceType.TRANSACTIONAL_ID)
                        .map(type -> acl(type, "*", AclOperation.ALL, AclPermissionType.ALLOW))
                        .toList())
                .all()
                .get();
    }

    @AfterAll
    static void stopBroker() {
        kafka.close();
        broker.close();
    }

    private static AclBinding acl(ResourceType type, String name, AclOperation operation, AclPermissionType allowed) {
        return new AclBinding(
                new ResourcePattern(type, name, PatternType.LITERAL),
                new AccessControlEntry("User:muster", "*", operation, allowed));
    }

    private static String token() {
        return IdentityProvider.sign(
                new JWTClaimsSet.Builder()
                        .subject("muster")
                        .audience("kafka")
                        .issueTime(new Date())
                        .expirationTime(Date.from(Instant.now().plusSeconds(3600))),
                KEY);
    }

    /** Gives a token to the client muster with the secret s3cret. */
    private static HttpServer tokenEndpoint() throws IOException {
        String login = "Basic " + Base64.getEncoder().encodeToString("muster:s3cret".getBytes(UTF_8));
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/token", exchange -> {
            boolean known = login.equals(exchange.getRequestHeaders().getFirst("Authorization"));
            byte[] body = Json.write(known ? Map.of("access_token", token()) : Map.of("error", "invalid_client"));
            exchange.sendResponseHeaders(known ? 200 : 401, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        return server;
    }

    @Test
    void aLoginHandlerComesFromAJar(@TempDir Path home) throws IOException {
        Launcher muster = Launcher.ofThisBuild(home);
        Path source = Launcher.checkout().resolve("system-tests/src/test/resources/login/TokenFromOptions.java");
        Files.createDirectory(home.resolve("jars"));
        run(
                "javac",
                "-proc:none",
                "-cp",
                muster.installation() + "/lib/cli/kafka-clients.jar",
                "-d",
                home + "/classes",
                source.toString());
        run("jar", "--create", "--file", home + "/jars/login.jar", "-C", home + "/classes", ".");
        String settings = """
                kafka:
                  prefix: jar
                  jars: jars
                  properties:
                    security.protocol: SASL_PLAINTEXT
                    sasl.mechanism: OAUTHBEARER
                    sasl.jaas.config: com.example.TokenFromOptions$Module required token="%s";
                    sasl.login.callback.handler.class: com.example.TokenFromOptions
                """.formatted(token());

        try (Service service = Service.start(muster, settings, "--kafka=" + broker.bootstrap())) {
            kafka.send(new ProducerRecord<>("jar.jobs", "{id: signed-in, command: echo hello}"));

            assertThat(service.api().awaitEnd("signed-in").state()).isEqualTo(JobState.SUCCEEDED);
            assertThat(service.api().logs("signed-in", "rank=0")).isEqualTo("hello\n");
        }
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    @Test
    void oauthLoginWorksAndAnUnreadableTopicBlocksNoOther(@TempDir Path home) throws Exception {
        HttpServer endpoint = tokenEndpoint();
        String settings = """
                intake: [{topic: muster.jobs}, {topic: unread.jobs}, {topic: hidden.jobs}, {topic: deleted.jobs}]
                secretsFolder: .
                queues: {default: {webhooks: {chat: {format: slack, urlFrom: URL, events: [muster.budget.spent]}}}}
                kafka:
                  properties:
                    request.timeout.ms: 30000
                    security.protocol: SASL_PLAINTEXT
                    sasl.mechanism: OAUTHBEARER
                    sasl.jaas.config: %soauthbearer.OAuthBearerLoginModule required clientId=muster clientSecret=s3cret;
                    sasl.oauthbearer.token.endpoint.url: http://127.0.0.1:%d/token
                """.formatted(SECURITY, endpoint.getAddress().getPort());
        List<AclBinding> denials = List.of(
                acl(ResourceType.TOPIC, "unread.jobs", AclOperation.READ, AclPermissionType.DENY),
                acl(ResourceType.TOPIC, "muster.events", AclOperation.READ, AclPermissionType.DENY),
                acl(ResourceType.TOPIC, "hidden.jobs", AclOperation.ALL, AclPermissionType.DENY));

        try (Service service = Service.start(Launcher.ofThisBuild(home), settings, "--kafka=" + broker.bootstrap())) {
            kafka.admin.createAcls(denials).all().get();
            kafka.admin.deleteTopics(List.of("deleted.jobs")).all().get();
            service.process()
                    .awaitText("unread.jobs cannot be read, as Muster lacks the ACL")
                    .awaitText("hidden.jobs cannot be read, as Muster lacks the ACL")
                    .awaitText("the events cannot be read: Muster lacks the ACL")
                    .awaitText("deleted.jobs does not exist");
            Stream.of("unread", "hidden", "muster")
                    .forEach(name ->
                            kafka.send(new ProducerRecord<>(name + ".jobs", "{id: on-" + name + ", command: 'true'}")));

            assertThat(service.api().awaitEnd("on-muster").state()).isEqualTo(JobState.SUCCEEDED);
            service.api().get("jobs/on-unread").expect(404);
            assertThat(service.api().get("/q/metrics").body())
                    .contains(
                            "muster_intake_unreadable{topic=\"unread.jobs\"} 1",
                            "muster_intake_unreadable{topic=\"muster.jobs\"} 0");

            kafka.admin
                    .deleteAcls(denials.stream().map(AclBinding::toFilter).toList())
                    .all()
                    .get();
            Stream.of("on-unread", "on-hidden").forEach(service.api()::awaitEnd);
            service.process().awaitText("unread.jobs can be read again").awaitText("can read the events again");
            assertThat(service.process().err()).containsOnlyOnce("unread.jobs cannot be read");
        } finally {
            endpoint.stop(0);
        }
    }
}
