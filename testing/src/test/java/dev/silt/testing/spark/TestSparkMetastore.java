package dev.silt.testing.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import dev.silt.testing.Scratch;
import dev.silt.testing.ServerClassPath;
import dev.silt.testing.catalog.CatalogTest;
import dev.silt.testing.catalog.HiveServer;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark and Silt find each other's tables by name in one Hive metastore.
 */
final class TestSparkMetastore
        extends CatalogTest
{
    private static final ObjectMapper JSON = new ObjectMapper();

    private Path jdk;

    @Override
    protected Map<String, String> catalogProperties()
            throws IOException, InterruptedException
    {
        jdk = SparkJdk.require();
        return ImmutableMap.of("hive.metastore.uri", HiveServer.shared().uri());
    }

    @Test
    void eachReadsAndWritesTheOthersTables()
            throws IOException, InterruptedException
    {
        execute("CREATE TABLE managed WITH (partitioned_by = ARRAY['p']) AS SELECT 1 x, 'a' p");
        execute("CREATE TABLE old_name AS SELECT 2 x");
        execute("ALTER TABLE old_name RENAME TO renamed");
        execute("CREATE TABLE elsewhere WITH (location = '%s/a b%%20c') AS SELECT 3 x", newFolder());

        assertThat(spark(
                "USE " + schema,
                "SELECT x FROM managed WHERE p = 'a' UNION ALL TABLE renamed UNION ALL TABLE elsewhere ORDER BY 1",
                "INSERT INTO managed VALUES (4, 'b')",
                "CREATE TABLE spark_managed USING delta AS SELECT 5 x",
                "CREATE TABLE spark_external USING delta LOCATION '%s/a b' AS SELECT 6 x".formatted(newFolder())))
                .containsExactly("[1]", "[2]", "[3]");

        assertQuery("SELECT x FROM managed UNION ALL TABLE spark_managed UNION ALL TABLE spark_external").matches("VALUES 1, 4, 5, 6");
        Path managed = folder("spark_managed");
        Path external = folder("spark_external");
        execute("DROP SCHEMA %s CASCADE", schema);
        assertThat(managed).doesNotExist();
        assertThat(external).isNotEmptyDirectory();
    }

    /**
     * The rows of all statements, from a Spark of their own: the other tests' has no metastore.
     */
    private List<String> spark(String... statements)
            throws IOException, InterruptedException
    {
        String classPath = ServerClassPath.resolve("spark-hive");
        Path sources = Path.of("spark").toAbsolutePath();
        Path folder = Scratch.newFolder("spark-hive");
        Files.write(folder.resolve("requests"), Arrays.stream(statements).map(sql -> JSON.createObjectNode().put("sql", sql).toString()).toList());
        ProcessBuilder builder = new ProcessBuilder(
                jdk.resolve("bin/java").toString(),
                "@" + sources.resolve("spark.options"),
                "-Dspark.sql.catalogImplementation=hive",
                "-Dspark.hadoop.hive.metastore.uris=" + HiveServer.shared().uri(),
                sources.resolve("SparkShell.java").toString())
                .directory(folder.toFile())
                .redirectInput(folder.resolve("requests").toFile())
                .redirectOutput(folder.resolve("answers").toFile())
                .redirectError(folder.resolve("spark.log").toFile());
        builder.environment().putAll(ImmutableMap.of("CLASSPATH", classPath, "SPARK_LOCAL_IP", "127.0.0.1", "SPARK_LOCAL_HOSTNAME", "localhost"));
        Process spark = builder.start();
        try {
            assertThat(spark.waitFor(10, MINUTES)).as("Spark ended").isTrue();
        }
        finally {
            spark.destroyForcibly();
        }
        List<JsonNode> answers = JSON.readerFor(JsonNode.class).<JsonNode>readValues(Files.readString(folder.resolve("answers"))).readAll();
        assertThat(answers).as("answers; see %s", folder.resolve("spark.log")).hasSameSizeAs(statements).noneMatch(answer -> answer.has("error"));
        return answers.stream().flatMap(answer -> answer.get("rows").valueStream()).map(JsonNode::asText).toList();
    }
}
