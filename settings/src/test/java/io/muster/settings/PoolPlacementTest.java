package io.muster.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.InvalidInputException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolPlacementTest {
    private static Settings read(String placement) {
        String yaml = """
                kubernetes: {namespace: batch, server: 'http://muster', agentImage: agent, owner: workers}
                pools: {default: {provider: kubernetes, image: a, pricePerHour: 1, %s}}
                """.formatted(placement);
        return SettingsReader.read(yaml.getBytes(UTF_8), null, Map.of());
    }

    private static KubernetesSettings ofPool(String placement) {
        Settings settings = read(placement);
        return settings.kubernetes().forPool(settings.pools().get("default"));
    }

    @Test
    void aPoolOverridesOnlyWhatItNamesAndAnotherClusterHasNoOwner() {
        assertThat(ofPool("namespace: ml"))
                .isEqualTo(new KubernetesSettings("ml", "muster", "http://muster", "agent", null, "workers"));
        assertThat(ofPool("cluster: {kubeconfig: /east, server: 'https://far', agentImage: mirror}"))
                .isEqualTo(new KubernetesSettings("batch", "muster", "https://far", "mirror", null, null));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "namespace: Team_A | pools.default.namespace must be at most 63",
                "serviceAccount: a/b | pools.default.serviceAccount must be at most 253",
                "cluster: east | pools.default.cluster must be a mapping with kubeconfig and server",
                "cluster: {server: \"https://far\"} | pools.default.cluster.kubeconfig is required",
                "cluster: {kubeconfig: /east} | pools.default.cluster.server is required",
                "cluster: {kubeconfig: east, server: \"https://far\"} | pools.default.cluster.kubeconfig must be the absolute",
                "cluster: {kubeconfig: /east, server: far} | pools.default.cluster.server must be a URL",
                "cluster: {kubeconfig: /east, namespace: a} | unknown field"
            })
    void aWrongPlacementIsRefusedWithItsLine(String placement, String message) {
        assertThatThrownBy(() -> read(placement))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("line 2: ")
                .hasMessageContaining(message);
    }

    @Test
    void theNamespaceOfAllPoolsIsCheckedToo() {
        String yaml = """
                kubernetes: {namespace: My Team, server: 'http://muster', agentImage: agent}
                pools: {default: {provider: kubernetes, image: a, pricePerHour: 1}}
                """;

        assertThatThrownBy(() -> SettingsReader.read(yaml.getBytes(UTF_8), null, Map.of()))
                .hasMessageStartingWith("line 1: kubernetes.namespace must be at most 63");
    }

    @Test
    void onlyAKubernetesPoolHasANamespace() {
        assertThatThrownBy(() -> PoolSettings.of("default", Map.of("namespace", "ml")))
                .hasMessageContaining("needs provider: kubernetes");
    }
}
