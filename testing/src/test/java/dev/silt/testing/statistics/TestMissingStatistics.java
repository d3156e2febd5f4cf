package dev.silt.testing.statistics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.DeltaTable;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.deletion.DeletionVectorWriter;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

import static org.assertj.core.api.Assertions.assertThat;

final class TestMissingStatistics
        extends StatisticsTest
{
    private static final String FILES = "SELECT path, modification_time, record_count, data, deletion_vector, base_row_id, default_row_commit_version FROM \"%s$files\" ORDER BY path";
    private static final String ROWS = "SELECT n id, mod(n, 2) part, CAST(ROW(n * 10, 'x') AS row(a bigint, b varchar)) nested, IF(n > 5, 1e0 * n) amount FROM UNNEST(sequence(1, 20)) t(n)";

    @Test
    void filesKeepTheirVectorsAndRowIds()
            throws IOException
    {
        String table = create("WITH (partitioned_by = ARRAY['part'], column_mapping_mode = 'ID', change_data_feed_enabled = true, "
                + "extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])) AS " + ROWS);
        execute("DELETE FROM %s WHERE id IN (1, 19)", table);
        List<String> files = rows(FILES, table);
        List<String> rows = rows("SELECT *, \"$row_id\", \"$row_commit_version\" FROM %s ORDER BY id", table);
        editAdds(table, add -> add.remove("stats"));
        assertThat(dataFilesRead(folder(table), "SELECT * FROM %s WHERE id = 1000", table)).hasSize(2);

        assertThat(analyze(table, "")).isEqualTo(18);
        assertThat(rows(FILES, table)).isEqualTo(files);
        assertThat(rows("SELECT *, \"$row_id\", \"$row_commit_version\" FROM %s ORDER BY id", table)).isEqualTo(rows);
        assertThat(rows("SELECT tight_bounds FROM \"%s$files\" WHERE deleted_count > 0", table)).containsExactly("[false]");
        assertThat(rows("SELECT type, data_change FROM \"%s$actions\" WHERE version = 2", table)).containsExactly("[commitInfo, null]", "[add, false]", "[add, false]");
        assertThat(rows("SELECT * FROM TABLE(system.table_changes('test', '%s', 1))", table)).isEmpty();
        assertThat(dataFilesRead(folder(table), "SELECT * FROM %s WHERE nested.a = 1000", table)).isEmpty();
        assertThat(distinctValues(table)).containsExactly("id=18", "part=2", "nested=?", "amount=14");

        analyze(table, "mode = 'full_refresh'");
        assertThat(rows("SELECT version, operation FROM \"%s$history\" WHERE version > 1", table)).containsExactly("[2, COMPUTE STATS]");
    }

    @Test
    void liveRowCountsOfTheBuiltInConnectorAreRepaired()
            throws IOException
    {
        String table = create("AS SELECT n id FROM UNNEST(sequence(1, 10)) t(n)");
        execute("DELETE FROM %s WHERE id IN (1, 2)", table);
        editAdds(table, add -> add.put("stats", "{\"numRecords\":8,\"minValues\":{\"id\":3},\"maxValues\":{\"id\":10},\"nullCount\":{\"id\":0}}"));
        analyze(table, "");
        assertThat(rows("SELECT record_count, tight_bounds, data FROM \"%s$files\"", table)).containsExactly("[10, false, [[1, 10, 0]]]");
        assertThat(dataFilesRead(folder(table), "SELECT count(*) FROM %s", table)).isEmpty();
        assertThat(scalar("SELECT count(*) FROM " + table)).isEqualTo(8L);
    }

    @Test
    void aFileInManySplitsIsDescribedOnceAndOtherColumnsStay()
            throws IOException
    {
        String table = newName();
        execute(sessionWith("parquet_writer_row_group_max_row_count", "100"), "CREATE TABLE %s AS SELECT orderkey, custkey FROM tpch.tiny.orders WHERE orderkey < 4000", table);
        List<String> files = rows(FILES, table);
        execute("ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['delta.dataSkippingNumIndexedCols'], ARRAY['1'])", table);
        editAdds(table, add -> add.put("stats", add.get("stats").asText().replace("orderkey", "ignored")));
        assertThat(execute(sessionWith("max_split_size", "1kB"), "ANALYZE " + table).getUpdateCount()).hasValue(999);
        assertThat(rows(FILES, table)).isEqualTo(files);
    }

    @Test
    void aFileWithNoLiveRowsIsNoObstacle()
            throws IOException
    {
        String table = create("AS SELECT n id FROM UNNEST(sequence(1, 3)) t(n)");
        execute("DELETE FROM %s WHERE id = 1", table);
        DeletionVectorDescriptor all;
        try (DeltaTable delta = DeltaTable.open(folder(table).toString())) {
            DeletionVectorWriter vectors = new DeletionVectorWriter(delta.store(), _ -> {});
            all = vectors.add(RoaringBitmap.bitmapOfRange(0, 3));
            vectors.flush();
        }
        editAdds(table, add -> {
            add.remove("stats");
            if (add.get("deletionVector") instanceof ObjectNode vector) {
                vector.put("pathOrInlineDv", all.pathOrInlineDv()).put("sizeInBytes", all.sizeInBytes()).put("cardinality", all.cardinality());
            }
        });
        analyze(table, "");
        assertThat(rows("SELECT record_count, deleted_count FROM \"%s$files\"", table)).containsExactly("[3, 3]");
        assertThat(scalar("SELECT count(*) FROM " + table)).isEqualTo(0L);
    }

    @Test
    void aDeleteThatRunsMeanwhileStays()
            throws IOException
    {
        String table = create("AS SELECT n id FROM UNNEST(sequence(1, 10)) t(n)");
        editAdds(table, add -> add.remove("stats"));
        AtomicBoolean raced = new AtomicBoolean();
        silt.observing(request -> {
            if (request.toString().matches("WRITE .*" + table + ".*01\\.json") && !raced.getAndSet(true)) {
                execute("DELETE FROM rival.test.%s WHERE id = 5", table);
            }
        }, () -> analyze(table, ""));
        assertThat(raced).isTrue();
        assertThat(rows("SELECT record_count, deleted_count, data FROM \"%s$files\"", table)).containsExactly("[10, 1, [[1, 10, 0]]]");
        assertThat(scalar("SELECT sum(id) FROM " + table)).isEqualTo(50L);
    }

    @Test
    void theProcedureFillsChosenPartitions()
            throws IOException
    {
        String table = create("WITH (partitioned_by = ARRAY['part']) AS " + ROWS);
        editAdds(table, add -> add.remove("stats"));
        assertThat(rows("ALTER TABLE %s EXECUTE fill_statistics WHERE part = 1", table)).containsExactly("[files_with_new_statistics, 1]");
        assertThat(rows("SELECT partition.part, record_count FROM \"%s$files\"", table)).containsExactlyInAnyOrder("[0, null]", "[1, 10]");
    }

    /**
     * Makes the table one that another writer left.
     */
    private void editAdds(String table, Consumer<ObjectNode> edit)
            throws IOException
    {
        silt.awaitCheckpoints();
        execute("CALL system.drop_extended_stats('test', '%s')", table);
        try (DirectoryStream<Path> commits = Files.newDirectoryStream(folder(table).resolve("_delta_log"), "*.json")) {
            for (Path commit : commits) {
                List<JsonNode> actions = Files.readAllLines(commit).stream().map(line -> ActionJson.parse("action", line)).toList();
                actions.stream().filter(action -> action.has("add")).forEach(action -> edit.accept((ObjectNode) action.get("add")));
                Files.write(commit, actions.stream().map(JsonNode::toString).toList());
            }
        }
        execute("CALL system.flush_metadata_cache('test', '%s')", table);
    }
}
