package dev.silt.testing.benchmark;

import com.google.common.io.MoreFiles;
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
final class Bucket
        implements Closeable
{
    private static final String BUCKET = "bench";
    private static final String SCRATCH = "scratch/";

    private final S3Client s3;
    private final Path objects;
    private final Path staging;

    Bucket(Minio minio, Path staging)
            throws IOException
    {
        this.objects = minio.bucketFolder(BUCKET);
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

    /** Links the server's own files, since a copy through S3 for each run would take longer than the runs. */
    void copy(String from, String to)
            throws IOException
    {
        Path source = objects.resolve(from);
        try (Stream<Path> paths = Files.walk(source)) {
            for (Path path : paths.toList()) {
                Path copy = objects.resolve(to).resolve(source.relativize(path));
                if (Files.isDirectory(path)) {
                    Files.createDirectories(copy);
                }
                else {
                    Files.createLink(copy, path);
                }
            }
        }
    }

    /** Returns a local folder that holds the table's log. */
    Path downloadLog(String prefix)
            throws IOException
    {
        Folders.recreate(staging);
        for (String key : keys(prefix + "/_delta_log/")) {
            Path file = staging.resolve(key.substring(prefix.length() + 1));
            MoreFiles.createParentDirectories(file);
            s3.getObject(request -> request.bucket(BUCKET).key(key), file);
        }
        return staging;
    }

    void delete(String prefix)
            throws IOException
    {
        // Moved first, since a server may still be writing a checksum into it
        if (Files.exists(objects.resolve(prefix))) {
            Folders.delete(Files.move(objects.resolve(prefix), Folders.recreate(staging).resolve("deleted")));
        }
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
