package dev.silt.testing.security;

import com.google.common.collect.ImmutableList;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

final class TestListings
        extends SqlTest
{
    private static final int TABLES = 1000;

    @Test
    void aThousandTablesLoadNoFileListAndBrokenOnesHideNoOther()
            throws IOException
    {
        // One kind has its definition in a checksum, and the other only in its checkpoint
        String model = create("COMMENT 'kept' WITH (checkpoint_interval = 1) AS SELECT 1 id, 2 amount");
        execute("INSERT INTO %s VALUES (3, 4)", model);
        silt.awaitCheckpoints();
        String schema = newName();
        execute("CREATE SCHEMA " + schema);
        Path folder = silt.warehouse().resolve(schema);
        LogFixture source = new LogFixture(folder(model));
        for (int table = 0; table < TABLES; table++) {
            Path log = Files.createDirectories(folder.resolve("t" + table).resolve("_delta_log"));
            for (String suffix : table % 10 == 0 ? ImmutableList.of(".json", ".checkpoint.parquet") : ImmutableList.of(".json", ".checkpoint.parquet", ".crc")) {
                Files.copy(source.file("%020d%s".formatted(1, suffix)), log.resolve("%020d%s".formatted(1, suffix)), StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
        List<String> broken = ImmutableList.of("{", "", "{\"protocol\":{\"minReaderVersion\":99,\"minWriterVersion\":99}}",
                "{\"metaData\":{\"id\":\"x\",\"schemaString\":\"{\\\"type\\\":\\\"struct\\\",\\\"fields\\\":[{\\\"name\\\":\\\"\\\",\\\"type\\\":\\\"long\\\"}]}\"}}");
        for (int table = 0; table < broken.size(); table++) {
            Files.writeString(new LogFixture(folder.resolve("t" + table)).commitFile(2), broken.get(table));
        }
        long sound = TABLES - broken.size();

        List<String> requests = requests(folder, () -> {
            assertThat(scalar("SELECT count(*) FROM information_schema.tables WHERE table_schema = '%s'", schema)).isEqualTo((long) TABLES);
            assertThat(scalar("SELECT count(*) FROM information_schema.columns WHERE table_schema = '%s'", schema)).isEqualTo(2 * sound);
            assertThat(scalar("SELECT count(*) FROM system.metadata.table_comments WHERE catalog_name = 'delta' AND schema_name = '%s' AND comment = 'kept'", schema)).isEqualTo(sound);
        });
        assertThat(requests).noneMatch(request -> request.matches("READ t\\d+[1-9]/.*\\.parquet"));
        for (String table : ImmutableList.of("t10", "t11")) {
            assertThat(requests(folder.resolve(table), () -> execute("SELECT * FROM %s.%s WHERE id = 0", schema, table)))
                    .as("the first read of a file list").contains("READ _delta_log/%020d.checkpoint.parquet".formatted(1));
        }
        assertThat(scalar("SELECT count(*) FROM information_schema.columns WHERE table_schema = '%s' AND table_name IN ('t0', 't3', 't9')", schema)).isEqualTo(2L);
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
