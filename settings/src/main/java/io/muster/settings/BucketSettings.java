package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.InvalidInputException;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An S3-compatible bucket. Its credentials are no setting: the client finds them as AWS's own tools do.
 *
 * @param prefix the start of every object's key
 * @param endpoint null for Amazon S3
 * @param pathStyle whether the bucket's name goes in the URL's path, and not in its host
 */
public record BucketSettings(
        String bucket,
        String prefix,
        String region,
        @Nullable URI endpoint,
        boolean pathStyle) {
    public BucketSettings {
        check(bucket.matches("[A-Za-z0-9][A-Za-z0-9._-]{1,254}"), "bucket", "must be a bucket's name, and not a URL");
        check(
                prefix.length() <= 256 && prefix.matches("[\\w-][\\w.-]*(/[\\w-][\\w.-]*)*"),
                "prefix",
                "must be a path such as muster or teams/muster");
        check(region.matches("[\\w-]{1,64}"), "region", "must be a name such as eu-north-1");
    }

    static BucketSettings read(Fields fields) {
        fields.allowOnly(List.of("bucket", "prefix", "region", "endpoint", "pathStyle"));
        URI endpoint = fields.get("endpoint", BucketSettings::parseEndpoint).orElse(null);
        return fields.build(() -> new BucketSettings(
                fields.required("bucket"),
                fields.text("prefix").orElse("muster").replaceFirst("/$", ""),
                // Other servers need a region only to check a signature, and this is the one that they expect.
                endpoint == null
                        ? fields.required("region")
                        : fields.text("region").orElse("us-east-1"),
                endpoint,
                fields.get("pathStyle", Scalars::flag).orElse(endpoint != null)));
    }

    private static URI parseEndpoint(String text) {
        try {
            URI url = new URI(text);
            if (text.matches("https?://.*") && url.getHost() != null && url.getUserInfo() == null) {
                return url;
            }
        } catch (URISyntaxException e) {
            // The message below covers this too.
        }
        // The text is left out, because it may hold a password.
        throw new InvalidInputException("must be a URL without credentials, such as https://s3.example.com");
    }
}
