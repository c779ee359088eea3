package io.muster.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.InvalidInputException;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileSettingsTest {
    @Test
    void theLimitOnAnUploadFollowsTheStore() {
        assertThat(read("{}").maxUpload()).isEqualTo(1L << 30);
        assertThat(read("{maxTotal: 64MiB}").maxUpload()).isEqualTo(64L << 20);
        assertThat(read("{s3: {bucket: lab, region: eu-north-1}}").maxUpload()).isEqualTo(10L << 30);
    }

    @Test
    void anEndpointNeedsNoRegionAndTakesTheBucketInItsPath() {
        assertThat(read("{s3: {bucket: lab, prefix: a/b/, endpoint: 'https://s3.example.com'}}")
                        .s3())
                .isEqualTo(new BucketSettings("lab", "a/b", "us-east-1", URI.create("https://s3.example.com"), true));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {maxUpload: 5GiB}                                          | must not be more than maxTotal
            {maxUpload: 33GiB, maxTotal: 100GiB}                       | must be from 1KiB to 32GiB
            {maxFiles: 100001}                                         | must be from 1 to 100,000
            {s3: {bucket: lab}}                                        | region
            {s3: {region: x}}                                          | bucket
            {s3: {bucket: 's3://lab', region: x}}                      | not a URL
            {s3: {bucket: lab, region: x, prefix: ../other}}           | must be a path
            {s3: {bucket: lab, endpoint: 's3.example.com'}}            | must be a URL
            {s3: {bucket: lab, endpoint: 'https://a:hunter2@example'}} | without credentials
            {s3: {bucket: lab, region: x, secretKey: hunter2}}         | secretKey
            """)
    void aWrongSettingIsNamed(String files, String message) {
        assertThatThrownBy(() -> read(files))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    private static FileSettings read(String files) {
        return SettingsReader.read(("files: " + files).getBytes(UTF_8), null, Map.of())
                .files();
    }
}
