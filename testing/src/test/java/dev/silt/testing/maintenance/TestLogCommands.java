package dev.silt.testing.maintenance;

import dev.silt.testing.LogFixture;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

final class TestLogCommands
        extends UpkeepTest
{
    @Test
    void aCheckpointCoversItsOwnHistoryEntry()
    {
        String table = create("AS SELECT 1 id");
        execute("INSERT INTO %s VALUES 2", table);
        assertThat(run(table, "checkpoint")).isEqualTo(Map.of("version", 2L, "covered_commits", 3L));
        assertThat(run(table, "checkpoint")).isEqualTo(Map.of("version", 2L, "covered_commits", 0L));
        assertThat(history(table)).endsWith("WRITE", "CHECKPOINT");
        log(table).deleteBefore(2);
        assertThat(contents("rival.test." + table)).containsExactly("[1]", "[2]");
    }

    @Test
    void aCompactionStandsForItsCommits()
            throws IOException
    {
        String table = create("AS SELECT * FROM UNNEST(ARRAY[1, 2, 3]) t(id)");
        run(table, "checkpoint");
        execute("DELETE FROM %s WHERE id = 1", table);
        execute("INSERT INTO %s VALUES 4", table);
        execute("DELETE FROM %s WHERE id IN (2, 4)", table);
        execute("ALTER TABLE %s ADD COLUMN later varchar", table);
        log(table).commit("{\"txn\":{\"appId\":\"app\",\"version\":1}}", "{\"txn\":{\"appId\":\"app\",\"version\":2}}");
        assertThat(run(table, "compact_log")).isEqualTo(Map.of("version", 7L, "covered_commits", 6L));
        assertThat(run(table, "compact_log")).isEqualTo(Map.of("version", 7L, "covered_commits", 0L));
        assertThat(history(table)).endsWith("COMPACT LOG");

        String name = "%020d.%020d.compacted.json".formatted(2, 7);
        assertThat(Files.readAllLines(log(table).file(name)).stream().map(line -> line.split("\"", 3)[1])).containsExactly("metaData", "txn", "remove", "remove", "remove", "add");
        assertThat(requests(folder(table), () -> assertThat(contents("rival.test." + table)).containsExactly("[3, null]")))
                .filteredOn(request -> request.startsWith("READ") && request.endsWith(".json") && !request.contains("_trino_meta"))
                .containsExactly("READ _delta_log/" + name);
        assertThat(contents("rival.test." + table, 3)).containsExactly("[2]", "[3]", "[4]");
        assertKernelAgrees(table);
    }

    @Test
    void aCompactionRevivesNoFileWhoseRemovalLackedItsVector()
            throws IOException
    {
        String table = create("AS SELECT * FROM UNNEST(ARRAY[1, 2, 3]) t(id)");
        execute("DELETE FROM %s WHERE id = 1", table);
        run(table, "checkpoint");
        execute("DELETE FROM %s WHERE id = 2", table);
        execute("DELETE FROM %s", table);
        Files.write(log(table).commitFile(3), List.of(
                LogFixture.line("remove", log(table).actions(3, "remove").getFirst().without("deletionVector")),
                LogFixture.line("add", log(table).actions(3, "add").getFirst())));
        run(table, "compact_log");
        assertThat(contents("rival.test." + table)).isEmpty();
    }

    @Test
    void verifyCountsWhatItChecked()
    {
        String table = create("WITH (partitioned_by = ARRAY['p']) AS SELECT id, id % 2 p FROM UNNEST(sequence(1, 6)) t(id)");
        execute("DELETE FROM %s WHERE id = 1", table);
        long bytes = (long) scalar("SELECT sum(size) FROM (SELECT DISTINCT \"$path\", \"$file_size\" size FROM %s)", table);
        assertThat(run(table, "verify")).isEqualTo(Map.of("version", 1L, "verified_files", 2L, "verified_bytes", bytes, "verified_deletion_vectors", 1L));
        assertThat(run(table, "verify WHERE p = 0")).containsEntry("verified_files", 1L).containsEntry("verified_deletion_vectors", 0L);
        assertThat(history(table)).endsWith("DELETE", "VERIFY", "VERIFY");
        assertThat(run(create("(id integer)"), "verify")).containsEntry("verified_files", 0L);
    }

    @Test
    void verifyNamesEachKindOfDamage()
            throws IOException
    {
        String table = create("AS SELECT * FROM UNNEST(ARRAY[1, 2, 3]) t(id)");
        execute("DELETE FROM %s WHERE id = 1", table);
        Path data = firstFile(table, ".parquet");
        Path vector = firstFile(table, ".bin");
        assertDamage(table, data, bytes -> Arrays.copyOf(bytes, 10), "has 10 bytes, but the log says");
        assertDamage(table, data, bytes -> new byte[bytes.length], "is corrupt");
        assertDamage(table, vector, bytes -> ByteBuffer.wrap(bytes.clone()).put(bytes.length - 6, (byte) 1).array(), "fails its checksum");
        Path checksum = log(table).file("%020d.crc".formatted(1));
        assertDamage(table, checksum, bytes -> new String(bytes, UTF_8).replace("\"tableSizeBytes\":", "\"tableSizeBytes\":1").getBytes(UTF_8), "the size of the table");
        for (Path file : List.of(vector, data)) {
            Files.delete(file);
            assertFails("ALTER TABLE %s EXECUTE verify", table).hasMessageContainingAll(table, "1 of 1 checked files", file + " is missing");
        }
        assertThat(log(table).latestVersion()).isEqualTo(1);
    }

    @Test
    void verifyComparesRowCounts()
    {
        String table = create("AS SELECT 1 id");
        log(table).commit(LogFixture.line("add", log(table).actions(0, "add").getFirst().put("stats", "{\"numRecords\":5}")));
        assertFails("ALTER TABLE %s EXECUTE verify", table).hasMessageContaining("has 1 rows, but the log says 5");
    }

    private void assertDamage(String table, Path file, UnaryOperator<byte[]> damage, String problem)
            throws IOException
    {
        byte[] original = Files.readAllBytes(file);
        Files.write(file, damage.apply(original));
        assertFails("ALTER TABLE %s EXECUTE verify", table).hasMessageContainingAll(table, file.toString(), problem);
        Files.write(file, original);
    }
}
