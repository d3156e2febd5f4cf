package dev.silt.testing.history;

import com.google.common.collect.ImmutableList;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static org.assertj.core.api.Assertions.assertThat;

final class TestDamagedHistory
        extends SqlTest
{
    private static final String HISTORY = "SELECT version, operation, timestamp IS NOT NULL FROM \"%s$history\"";

    @Test
    void historyShowsTheCommitsAroundADamagedOne()
            throws IOException
    {
        String table = create("AS SELECT 0 id");
        for (int id = 1; id <= 3; id++) {
            execute("INSERT INTO %s VALUES %s", table, id);
        }
        silt.awaitCheckpoints();
        LogFixture log = new LogFixture(folder(table));
        List<String> expected = ImmutableList.of("[3, WRITE, true]", "[2, null, true]", "[1, WRITE, true]", "[0, CREATE TABLE AS SELECT, true]");

        // The definition still loads from a checksum
        Files.writeString(log.commitFile(2), "{\"commitInfo\":");
        execute("CALL system.flush_metadata_cache('test', '%s')", table);
        assertThat(rows(HISTORY, table)).isEqualTo(expected);

        for (int version = 0; version <= 3; version++) {
            Files.deleteIfExists(log.file("%020d.crc".formatted(version)));
        }
        assertFails("TABLE " + table).hasErrorCode(DELTA_LAKE_INVALID_TABLE);
        assertThat(rows(HISTORY, table)).isEqualTo(expected);
        assertThat(execute("TABLE \"%s$history\"", table).getRowCount()).isEqualTo(4);
        assertThat(rows(HISTORY + " WHERE version IN (1, 3)", table)).containsExactly("[3, WRITE, true]", "[1, WRITE, true]");
        assertFails("TABLE \"%s$files\"", table).hasErrorCode(DELTA_LAKE_INVALID_TABLE);

        Files.delete(log.commitFile(2));
        assertThat(rows(HISTORY, table)).hasSize(3);
        Files.writeString(log.commitFile(0), "{");
        execute("CALL system.flush_metadata_cache('test', '%s')", table);
        assertFails(HISTORY, table).hasErrorCode(DELTA_LAKE_INVALID_TABLE);
    }
}
