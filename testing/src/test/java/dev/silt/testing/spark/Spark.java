package dev.silt.testing.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import dev.silt.testing.Scratch;
import dev.silt.testing.ServerClassPath;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * Apache Spark with Delta in a JVM of its own, which ends with this one.
 */
final class Spark
{
    private static final Path SOURCES = Path.of("spark").toAbsolutePath();
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final ObjectMapper JSON = new ObjectMapper();

    private static Spark shared;

    private final Path folder = Scratch.newFolder("spark");
    private final Process process;
    private final BufferedWriter requests;
    private final BufferedReader answers;

    /**
     * Spark's own refusal of a statement.
     */
    static final class Refusal
            extends RuntimeException
    {
        private static final long serialVersionUID = 1;

        Refusal(String message)
        {
            super(message);
        }
    }

    private Spark(Path jdk)
            throws IOException
    {
        ProcessBuilder builder = new ProcessBuilder(jdk.resolve("bin/java").toString(), "@" + SOURCES.resolve("spark.options"), SOURCES.resolve("SparkShell.java").toString())
                .directory(folder.toFile())
                .redirectError(folder.resolve("spark.log").toFile());
        builder.environment().putAll(ImmutableMap.of("CLASSPATH", ServerClassPath.resolve("spark"), "SPARK_LOCAL_IP", "127.0.0.1", "SPARK_LOCAL_HOSTNAME", "localhost"));
        process = builder.start();
        requests = process.outputWriter(UTF_8);
        answers = process.inputReader(UTF_8);
    }

    static synchronized Spark shared()
    {
        try {
            if (shared == null) {
                shared = new Spark(SparkJdk.require());
            }
            return shared;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Rows as text, such as {@code [1, a]}.
     */
    List<String> sql(String sql)
    {
        return send(ImmutableMap.of("sql", sql));
    }

    /**
     * Creates a table through Delta's builder.
     *
     * @param metadata as JSON, by column
     */
    void create(Path folder, String columns, Map<String, String> metadata)
    {
        send(ImmutableMap.of("location", folder.toString(), "columns", columns, "metadata", metadata));
    }

    private synchronized List<String> send(Map<String, Object> request)
    {
        // A Spark that hangs is ended, which ends the read below
        CompletableFuture<Void> watchdog = CompletableFuture.runAsync(process::destroyForcibly, CompletableFuture.delayedExecutor(PATIENCE.toSeconds(), SECONDS));
        try {
            requests.write(JSON.writeValueAsString(request) + "\n");
            requests.flush();
            String line = answers.readLine();
            checkState(line != null, "Spark stopped: see %s", folder.resolve("spark.log"));
            JsonNode answer = JSON.readTree(line);
            if (answer.has("error")) {
                throw new Refusal("%s, for %s".formatted(answer.get("error").asText(), request));
            }
            return answer.get("rows").valueStream().map(JsonNode::asText).toList();
        }
        catch (IOException e) {
            throw new UncheckedIOException("Spark stopped: see " + folder.resolve("spark.log"), e);
        }
        finally {
            watchdog.cancel(false);
        }
    }
}
