package dev.silt.testing.benchmark;

import dev.silt.testing.server.Folders;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.nio.charset.StandardCharsets.UTF_8;

/** The tables in the bucket: generated ones, which are kept for later runs, and scratch copies, which are not. */
final class TableStore
        implements Closeable
{
    private static final String BUCKET = "bench";
    private static final String SCRATCH = "scratch/";

    private final S3Client s3;
    private final Path staging;

    TableStore(Minio minio, Path staging)
    {
        this.staging = staging;
        s3 = S3Client.builder()
                .endpointOverride(Minio.endpoint(minio.port()))
                .region(Region.of(Minio.REGION))
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(Minio.ACCESS_KEY, Minio.SECRET_KEY)))
                .forcePathStyle(true)
                .build();
        if (s3.listBuckets().buckets().isEmpty()) {
            s3.createBucket(request -> request.bucket(BUCKET));
        }
        delete(SCRATCH);
    }

    static String url(String prefix)
    {
        return "s3://" + BUCKET + "/" + prefix;
    }

    /** A prefix that nothing has used, in this run or another. */
    static String scratchPrefix()
    {
        return SCRATCH + UUID.randomUUID();
    }

    /** Returns the table's prefix, having generated it if need be. */
    String generated(TableContent content)
            throws IOException
    {
        String prefix = "generated/" + UUID.nameUUIDFromBytes((TableWriter.REVISION + content.toString()).getBytes(UTF_8));
        String marker = prefix + ".complete";
        if (keys(marker).isEmpty()) {
            System.err.println("Generating " + content);
            TableWriter.write(content, Folders.recreate(staging));
            try (Stream<Path> files = Files.walk(staging)) {
                files.filter(Files::isRegularFile).toList().parallelStream()
                        .forEach(file -> s3.putObject(request -> request.bucket(BUCKET).key(prefix + "/" + staging.relativize(file)), file));
            }
            s3.putObject(request -> request.bucket(BUCKET).key(marker), RequestBody.fromString(content.toString()));
            Folders.delete(staging);
        }
        return prefix;
    }

    void copy(String from, String to)
    {
        keys(from + "/").parallelStream().forEach(key ->
                s3.copyObject(request -> request.sourceBucket(BUCKET).sourceKey(key).destinationBucket(BUCKET).destinationKey(to + key.substring(from.length()))));
    }

    void delete(String prefix)
    {
        keys(prefix).parallelStream().forEach(key -> s3.deleteObject(request -> request.bucket(BUCKET).key(key)));
    }

    private List<String> keys(String prefix)
    {
        return s3.listObjectsV2Paginator(request -> request.bucket(BUCKET).prefix(prefix)).contents().stream().map(S3Object::key).collect(toImmutableList());
    }

    @Override
    public void close()
    {
        s3.close();
    }
}
