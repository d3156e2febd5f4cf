package dev.silt.testing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.testing.server.ChildProcess;
import dev.silt.testing.server.Ports;
import io.trino.filesystem.Location;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

import static java.util.UUID.randomUUID;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * S3Proxy on 127.0.0.1, in a JVM of its own that ends with this one. Its log is under target/s3.
 */
public final class S3Server
{
    public static final String BUCKET = "silt";
    /** Takes a conditional put as a plain one, as some stores do. */
    public static final String CARELESS_BUCKET = "careless";
    public static final String REGION = "us-east-1";
    public static final String ACCESS_KEY = "silt";

    private static final int RACERS = 8;
    private static final int RACES = 10;

    private static S3Server shared;

    private final URI endpoint = URI.create("http://127.0.0.1:" + Ports.free());
    private final S3Client client = S3Client.builder()
            .endpointOverride(endpoint)
            .region(Region.of(REGION))
            .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, secretKey(ACCESS_KEY))))
            .forcePathStyle(true)
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .build();

    private S3Server()
            throws IOException, InterruptedException
    {
        String classPath = ServerClassPath.resolve("s3");
        ChildProcess process = ChildProcess.start(
                "s3",
                Scratch.newFolder("s3"),
                ImmutableList.of(ChildProcess.javaTool("java"), "-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                        Path.of("s3/S3Main.java").toAbsolutePath().toString(), endpoint.toString(), BUCKET, CARELESS_BUCKET),
                ImmutableMap.of("CLASSPATH", classPath, "AWS_EC2_METADATA_DISABLED", "true"));
        ChildProcess.awaitReady(ImmutableList.of(process), () -> client.listBuckets().hasBuckets());
    }

    /**
     * Starts the server, and proves that it enforces conditional puts, before any test relies on it.
     */
    public static synchronized S3Server shared()
    {
        if (shared == null) {
            try {
                S3Server server = new S3Server();
                for (int race = 0; race < RACES; race++) {
                    server.proveConditionalPut();
                }
                shared = server;
            }
            catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
        return shared;
    }

    /**
     * The server takes any access key with this secret key, refuses it with any other, and ignores session tokens.
     */
    public static String secretKey(String accessKey)
    {
        return accessKey + "-secret";
    }

    /**
     * A URL in {@link #BUCKET} that nothing has used.
     */
    public static String newLocation()
    {
        return "s3://%s/%s".formatted(BUCKET, randomUUID());
    }

    public URI endpoint()
    {
        return endpoint;
    }

    public S3Client client()
    {
        return client;
    }

    /**
     * What a catalog needs to reach this server.
     */
    public Map<String, String> catalogProperties()
    {
        return ImmutableMap.of(
                "fs.s3.enabled", "true",
                "s3.endpoint", endpoint.toString(),
                "s3.region", REGION,
                "s3.path-style-access", "true",
                "s3.aws-access-key", ACCESS_KEY,
                "s3.aws-secret-key", secretKey(ACCESS_KEY));
    }

    /**
     * The objects under a URL, relative to it.
     */
    public List<String> list(String url)
    {
        Location location = Location.of(url + "/");
        return client.listObjectsV2Paginator(request -> request.bucket(location.host().orElseThrow()).prefix(location.path())).contents().stream()
                .map(object -> object.key().substring(location.path().length()))
                .toList();
    }

    /**
     * Until this is closed, a put of a data or vector file takes effect and gets no reply.
     */
    public Closeable holdDataFiles()
    {
        client.putObject(request -> request.bucket(BUCKET).key("hold"), RequestBody.fromString("data files"));
        return () -> client.deleteObject(request -> request.bucket(BUCKET).key("hold"));
    }

    private void proveConditionalPut()
    {
        String key = "proof/" + randomUUID();
        List<Integer> winners = ReadAhead.map(IntStream.range(0, RACERS).iterator(), RACERS, racer -> putIfAbsent(key, racer)).toList().stream().flatMap(Optional::stream).toList();
        assertThat(winners).as("winners of a race to put one object").hasSize(1);
        assertThat(putIfAbsent(key, RACERS)).isEmpty();
        assertThat(client.getObjectAsBytes(request -> request.bucket(BUCKET).key(key)).asUtf8String()).isEqualTo(winners.getFirst().toString());
    }

    private Optional<Integer> putIfAbsent(String key, Integer content)
    {
        try {
            client.putObject(request -> request.bucket(BUCKET).key(key).ifNoneMatch("*"), RequestBody.fromString(content.toString()));
            return Optional.of(content);
        }
        catch (S3Exception e) {
            assertThat(e.statusCode()).as(e.getMessage()).isEqualTo(412);
            return Optional.empty();
        }
    }
}
