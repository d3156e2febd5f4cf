package dev.silt.testing.maintenance;

import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.testing.S3Server;
import io.trino.filesystem.Location;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;

import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

final class TestMaintenanceOnS3
        extends UpkeepTest
{
    @Test
    void everyOperationWorksOnAnObjectStore()
    {
        S3Server s3 = S3Server.shared();
        String warehouse = S3Server.newLocation();
        String catalog = newName();
        silt.createCatalog(catalog, ImmutableMap.<String, String>builder().putAll(s3.catalogProperties()).put("delta.warehouse", warehouse).put("delta.vacuum.min-retention", "0s").buildOrThrow());
        String table = catalog + ".s.t";
        execute("CREATE SCHEMA %s.s", catalog);
        execute("CREATE TABLE %s WITH (partitioned_by = ARRAY['part']) AS SELECT id, 'a b%%+' part FROM UNNEST(ARRAY[1, 2, 3]) t(id)", table);
        String file = Iterables.getOnlyElement(Collections2.filter(s3.list(warehouse + "/s/t"), path -> path.endsWith(".parquet")));
        execute("DELETE FROM %s WHERE id = 1", table);
        execute("UPDATE %s SET id = 4 WHERE id = 2", table);
        Stream.of("restore(version => 1)", "compact_log", "checkpoint").forEach(command -> run(table, command));
        assertThat(run(table, "vacuum(retention => '0s')")).containsEntry("deleted_files", 2L);
        assertThat(run(table, "verify")).containsEntry("verified_deletion_vectors", 1L);

        execute("CALL %s.system.clone_table('s', 'clone', 's', 't')", catalog);
        assertThat(contents(catalog + ".s.clone")).containsExactly("[2, a b%+]", "[3, a b%+]");
        execute("DROP TABLE %s.s.clone", catalog);

        String prefix = Location.of(warehouse).path();
        byte[] content = s3.client().getObjectAsBytes(request -> request.bucket(S3Server.BUCKET).key(prefix + "/s/t/" + file)).asByteArray();
        s3.client().putObject(request -> request.bucket(S3Server.BUCKET).key(prefix + "/s/plain/" + file), RequestBody.fromBytes(content));
        execute("CALL %s.system.convert_table('s', 'plain', '%s/s/plain')", catalog, warehouse);
        assertThat(contents(catalog + ".s.plain")).containsExactly("[1, a b%+]", "[2, a b%+]", "[3, a b%+]");
        assertThat(contents(table)).containsExactly("[2, a b%+]", "[3, a b%+]");
        silt.instance(catalog, CheckpointScheduler.class).awaitAll();
    }
}
