package dev.silt.testing.fault;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.S3Server;
import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Commits on a real S3 server, by two catalogs that share nothing but the bucket.
 */
final class TestS3Commits
        extends SqlTest
{
    @Test
    void racingWritersAllLandOnceAndALoserOverwritesNothing()
    {
        createCatalogs(S3Server.newLocation(), "s3_0", "s3_1");
        execute("CREATE SCHEMA s3_0.s");
        execute("CREATE TABLE s3_0.s.t WITH (partitioned_by = ARRAY['part']) AS SELECT 0 id, 'a b%' part");

        // The other catalog takes the version between our listing and our put
        AtomicBoolean raced = new AtomicBoolean();
        silt.observing(request -> {
            if (request.kind() == ObservedFileSystem.Kind.WRITE && request.path().endsWith("1.json") && raced.compareAndSet(false, true)) {
                execute("INSERT INTO s3_1.s.t VALUES (1, 'a b%')");
            }
        }, () -> execute("INSERT INTO s3_0.s.t VALUES (2, 'a b%')"));
        assertThat(rows("SELECT id FROM s3_0.s.t FOR VERSION AS OF 1 ORDER BY 1")).containsExactly("[0]", "[1]");

        ReadAhead.map(IntStream.range(3, 24).iterator(), 8, id -> execute("INSERT INTO s3_%s.s.t VALUES (%s, 'x'), (-1, 'x')", id % 2, id)).toList();
        execute("DELETE FROM s3_1.s.t WHERE id = -1");
        assertThat(rows("SELECT count(id + 1), count(DISTINCT id) FROM s3_0.s.t")).containsExactly("[24, 24]");

        List.of("s3_0", "s3_1").forEach(catalog -> silt.instance(catalog, CheckpointScheduler.class).awaitAll());
        execute("DROP SCHEMA s3_0.s CASCADE");
        assertThat(rows("SHOW SCHEMAS FROM s3_1")).containsExactly("[information_schema]");
    }

    @Test
    void aStoreThatIgnoresConditionalPutsGetsNoCommit()
    {
        String warehouse = "s3://%s/%s".formatted(S3Server.CARELESS_BUCKET, newName());
        createCatalogs(warehouse, "careless");
        execute("CREATE SCHEMA careless.s");
        assertFails("CREATE TABLE careless.s.t AS SELECT 1 id").hasErrorCode(NOT_SUPPORTED).hasMessageContainingAll("s.t", "s3://careless does not enforce conditional puts");
        assertThat(S3Server.shared().list(warehouse + "/s/t")).isEmpty();
    }

    private void createCatalogs(String warehouse, String... names)
    {
        for (String name : names) {
            silt.createCatalog(name, ImmutableMap.<String, String>builder().putAll(S3Server.shared().catalogProperties()).put("delta.warehouse", warehouse).buildOrThrow());
        }
    }
}
