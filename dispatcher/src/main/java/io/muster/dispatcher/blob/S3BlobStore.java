package io.muster.dispatcher.blob;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.settings.BucketSettings;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Keeps each blob as one object of an S3-compatible bucket. It only puts, gets and deletes objects, and lists none. */
public final class S3BlobStore implements BlobStore {
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(1);

    /** These statuses mean a wrong region, credentials or bucket, which no repetition cures. */
    private static final Set<Integer> REFUSED = Set.of(301, 400, 401, 403, 404);

    private static final Set<String> PASSING_ERRORS = Set.of("RequestTimeout", "ExpiredToken", "IncompleteBody");

    private final BucketSettings settings;
    private final S3Client client;

    public S3BlobStore(BucketSettings settings) {
        this(settings, DefaultCredentialsProvider.builder().build());
    }

    S3BlobStore(BucketSettings settings, AwsCredentialsProvider credentials) {
        this.settings = settings;
        S3ClientBuilder builder = S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                .credentialsProvider(credentials)
                .region(Region.of(settings.region()))
                .forcePathStyle(settings.pathStyle())
                .overrideConfiguration(config -> config.apiCallTimeout(CALL_TIMEOUT))
                // Not every compatible server knows these two encodings, and each read checks the digest anyway.
                .serviceConfiguration(config -> config.chunkedEncodingEnabled(false))
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
        this.client = (settings.endpoint() == null ? builder : builder.endpointOverride(settings.endpoint())).build();
    }

    /** The id leaves the endpoint out, so that a bucket can move to another address. */
    @Override
    public String prepare() {
        return "s3://" + settings.bucket() + "/" + settings.prefix();
    }

    @Override
    public boolean hasId(String id) {
        return prepare().equals(id);
    }

    @Override
    public String put(Blob blob, byte[] content) {
        RequestBody body = RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(content), content.length, "application/octet-stream");
        call(() -> client.putObject(put -> put.bucket(settings.bucket()).key(keyOf(blob)), body));
        return "";
    }

    @Override
    public Optional<byte[]> get(Blob blob, String location) {
        return call(() -> {
            try {
                // One more byte shows an object that is too long, without reading all of it.
                return Optional.of(client.getObject(
                        get -> get.bucket(settings.bucket()).key(keyOf(blob)),
                        (response, body) -> body.readNBytes(blob.bytes() + 1)));
            } catch (NoSuchKeyException e) {
                return Optional.empty();
            }
        });
    }

    /** A request for many objects needs a checksum on which the compatible servers disagree. */
    @Override
    public void delete(List<Blob> blobs) {
        for (Blob blob : blobs) {
            call(() -> {
                try {
                    return Optional.of(client.deleteObject(
                            delete -> delete.bucket(settings.bucket()).key(keyOf(blob))));
                } catch (NoSuchKeyException e) {
                    return Optional.empty();
                }
            });
        }
    }

    @Override
    public void close() {
        client.close();
    }

    private String keyOf(Blob blob) {
        return settings.prefix() + "/" + blob.key();
    }

    private <T> T call(Supplier<T> request) {
        try {
            return request.get();
        } catch (S3Exception e) {
            // The server's own message may name the access key, and users see this one.
            String code =
                    e.awsErrorDetails() == null ? null : e.awsErrorDetails().errorCode();
            String answer = "the bucket " + settings.bucket() + " answered " + e.statusCode()
                    + (code == null ? "" : " " + Text.printable(code));
            if (REFUSED.contains(e.statusCode()) && !PASSING_ERRORS.contains(String.valueOf(code))) {
                throw new InvalidInputException(
                        Refusal.UNSUPPORTED, answer + "; an operator must check files.s3 and its credentials");
            }
            throw new UnavailableException(answer);
        } catch (SdkException e) {
            throw new UnavailableException("the service cannot use the bucket " + settings.bucket() + ": "
                    + Text.shorten(Text.rootCauseMessage(e), 200));
        }
    }
}
