package io.muster.system;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.protocol.AgentProtocol;
import io.muster.protocol.JoinRequest;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An agent may exit in the middle of any call. {@link SharedService} checks that the service logs no error for that. */
class ClosedConnectionIT extends SharedService {
    @Override
    String settings() {
        return "pools: {default: {provider: external}}";
    }

    @ParameterizedTest
    @CsvSource({"/sync, false", "/sync, true", "/output, false", "/output, true"})
    void anAgentThatSendsHalfACallIsNoErrorOfTheService(String route, boolean resets) throws IOException {
        JoinRequest.Invitation joined =
                api.post("pools/default/join?machine=m", "").expect(200).as(JoinRequest.Invitation.class);
        URI server = URI.create(api.url());
        String headers = "POST " + AgentProtocol.WORKERS_PATH + joined.worker() + route + " HTTP/1.1\r\n"
                + "Host: muster\r\nAuthorization: Bearer " + joined.credential() + "\r\n"
                + "Expect: 100-continue\r\nContent-Length: 100\r\n\r\n";

        try (Socket call = new Socket(server.getHost(), server.getPort())) {
            call.setSoTimeout(30_000);
            call.setSoLinger(resets, 0);
            call.getOutputStream().write(headers.getBytes(US_ASCII));
            // The service is now waiting for the body.
            String answer = "HTTP/1.1 100 Continue\r\n\r\n";
            assertThat(call.getInputStream().readNBytes(answer.length()))
                    .asString(US_ASCII)
                    .isEqualTo(answer);
        }

        assertThat(api.workers("default")).isNotEmpty();
    }
}
