package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.testing.server.ChildProcess;
import dev.silt.testing.server.CommandException;
import dev.silt.testing.server.Ports;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** An S3 server on 127.0.0.1, whose objects outlast it. */
final class Minio
        implements Closeable
{
    static final String ACCESS_KEY = "silt-bench";
    static final String SECRET_KEY = "silt-bench-secret";
    static final String REGION = "us-east-1";

    private static final Pattern REQUEST_COUNTER = Pattern.compile("(?m)^minio_api_requests_total\\{.*} (\\S+)$");

    private final HttpClient http = HttpClient.newHttpClient();
    private final int port = Ports.free();
    private final Path data;
    private final ChildProcess process;

    Minio(Path folder)
            throws IOException, InterruptedException
    {
        data = Files.createDirectories(folder.resolve("data"));
        process = ChildProcess.start(
                "minio",
                folder,
                ImmutableList.of(program(folder).toString(), "server", "data", "--certs-dir", "certs",
                        "--address", "127.0.0.1:" + port, "--console-address", "127.0.0.1:" + Ports.free()),
                ImmutableMap.<String, String>builder()
                        .put("MINIO_ROOT_USER", ACCESS_KEY)
                        .put("MINIO_ROOT_PASSWORD", SECRET_KEY)
                        .put("MINIO_BROWSER", "off")
                        .put("MINIO_UPDATE", "off")
                        .put("MINIO_PROMETHEUS_AUTH_TYPE", "public")
                        // The scanner would take processor time from the servers being measured
                        .put("MINIO_SCANNER_SPEED", "slowest")
                        .buildOrThrow());
        ChildProcess.awaitReady(ImmutableList.of(process), () -> get("/minio/health/cluster").isEmpty());
    }

    private static Path program(Path folder)
            throws IOException, InterruptedException
    {
        Path program = Programs.find("minio").orElse(folder.resolve("program/bin/minio"));
        if (!Files.exists(program)) {
            Path micromamba = Programs.find("micromamba").orElseThrow(() -> new CommandException("the benchmark needs minio on PATH, or micromamba to install it"));
            System.err.println("Installing MinIO");
            Programs.run(folder, micromamba.toString(), "create", "--yes", "--prefix", "./program", "--override-channels", "--channel", "conda-forge", "minio-server");
        }
        return program;
    }

    int port()
    {
        return port;
    }

    /** Each object is a folder below this one, named by its key, whose files are never changed in place. */
    Path bucketFolder(String bucket)
    {
        return data.resolve(bucket);
    }

    static URI endpoint(int port)
    {
        return URI.create("http://127.0.0.1:" + port);
    }

    /** The S3 requests answered so far. The server counts them itself, so that nothing need stand between it and a connector. */
    long requests()
            throws IOException, InterruptedException
    {
        return REQUEST_COUNTER.matcher(get("/minio/metrics/v3/api/requests")).results().mapToLong(counter -> (long) Double.parseDouble(counter.group(1))).sum();
    }

    private String get(String path)
            throws IOException, InterruptedException
    {
        HttpResponse<String> response = http.send(HttpRequest.newBuilder(endpoint(port).resolve(path)).build(), BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException("MinIO answered %s with status %s".formatted(path, response.statusCode()));
        }
        return response.body();
    }

    @Override
    public void close()
    {
        http.close();
        process.close();
    }
}
