package dev.silt.testing.stores;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.plugin.table.DataFileCacheKeys;
import dev.silt.testing.S3Server;
import dev.silt.testing.Scratch;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.testing.QueryRunner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import software.amazon.awssdk.core.sync.RequestBody;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Trino's file-system cache over S3, on two workers.
 */
@TestInstance(Lifecycle.PER_CLASS)
final class TestFileCache
{
    private final S3Server s3 = S3Server.shared();
    private final String warehouse = S3Server.newLocation();
    private QueryRunner runner;

    @BeforeAll
    void start()
            throws Exception
    {
        runner = Cluster.start(_ -> {}, 2);
        Map<String, String> plain = ImmutableMap.<String, String>builder()
                .putAll(s3.catalogProperties())
                .put("delta.warehouse", warehouse)
                .put("delta.deletion-vectors-enabled", "true")
                .buildOrThrow();
        runner.createCatalog("writer", "silt", plain);
        runner.createCatalog("delta", "silt", ImmutableMap.<String, String>builder()
                .putAll(plain)
                .put("fs.cache.enabled", "true")
                .put("fs.cache.directories", Scratch.newFolder("cache").toString())
                .put("fs.cache.max-sizes", "100MB")
                .buildOrThrow());
        runner.execute("CREATE SCHEMA writer.test");
    }

    @AfterAll
    void stop()
    {
        runner.close();
    }

    @Test
    void eachFileGoesToTheServerThatCachedIt()
    {
        // To the engine affinity is a preference. By chance alone, 24 files would never all meet their servers again.
        assertEventually(() -> assertWarmQueriesNeedNoStorage("warm_" + randomNameSuffix()));
    }

    private void assertWarmQueriesNeedNoStorage(String table)
    {
        runner.execute("CREATE TABLE writer.test." + table + " WITH (partitioned_by = ARRAY['p']) AS SELECT x, x % 24 p FROM UNNEST(sequence(1, 240)) t (x)");
        runner.execute("DELETE FROM writer.test." + table + " WHERE x = 24");
        QueryRunner.MaterializedResultWithPlan cold = runner.executeWithPlan(runner.getDefaultSession(), "SELECT sum(x) FROM " + table);
        assertThat(cold.result().getOnlyValue()).isEqualTo(28_896L);
        assertThat(runner.getCoordinator().getFullQueryInfo(cold.queryId()).getStages().orElseThrow().getStages().getLast().tasks()).as("servers that scanned").hasSize(2);

        // Only the server that read a file still has it
        List<String> files = s3.list(warehouse + "/test/" + table).stream().filter(name -> name.endsWith(".parquet") || name.endsWith(".bin")).toList();
        assertThat(files).hasSizeGreaterThan(24);
        String prefix = Location.of(warehouse).path() + "/test/" + table + "/";
        for (String name : files) {
            int length = s3.client().headObject(request -> request.bucket(S3Server.BUCKET).key(prefix + name)).contentLength().intValue();
            s3.client().putObject(request -> request.bucket(S3Server.BUCKET).key(prefix + name), RequestBody.fromBytes(new byte[length]));
        }
        assertThatThrownBy(() -> runner.execute("SELECT sum(x) FROM writer.test." + table)).hasMessageContaining("corrupt");

        assertThat(runner.execute("SELECT sum(x) FROM " + table).getOnlyValue()).isEqualTo(28_896L);
        assertThat(runner.execute("SELECT sum(x) FROM " + table + " WHERE p % 2 = 1").getOnlyValue()).isEqualTo(14_400L);
    }

    @Test
    void whatCanChangeIsNeverCached()
    {
        for (int value = 1; value <= 3; value++) {
            runner.execute("DROP TABLE IF EXISTS writer.test.again");
            runner.execute("CREATE TABLE writer.test.again (x int) WITH (checkpoint_interval = 1)");
            runner.execute("INSERT INTO writer.test.again VALUES " + value);
            runner.execute("CREATE OR REPLACE VIEW writer.test.v AS SELECT %s x".formatted(value));
            assertThat(runner.execute("SELECT x FROM again UNION ALL TABLE v").getOnlyColumn()).containsExactly(value, value);
        }
    }

    @Test
    void aDataFilesKeyChangesWithTheFile()
            throws IOException
    {
        assertThat(key("t/part-0.parquet", 1, 1)).isPresent().isNotEqualTo(key("t/part-0.parquet", 2, 1)).isNotEqualTo(key("t/part-0.parquet", 1, 2));
        for (String name : ImmutableList.of("_last_checkpoint", "00000000000000000001.json", "00000000000000000001.checkpoint.parquet", "_trino_meta/extended_stats.json")) {
            assertThat(key("t/_delta_log/" + name, 1, 1)).isEmpty();
        }
    }

    private static Optional<String> key(String path, long length, long modified)
            throws IOException
    {
        return new DataFileCacheKeys().getCacheKey(new MemoryFileSystem().newInputFile(Location.of("memory:///" + path), length, Instant.ofEpochMilli(modified)));
    }
}
