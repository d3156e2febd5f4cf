package dev.silt.testing.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Table;
import dev.silt.testing.LogFixture;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

import static com.google.common.collect.Iterables.getOnlyElement;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

final class TestTableChanges
        extends WrittenLogTest
{
    private static final Map<String, String> MAPPED = ImmutableMap.of("delta.enableChangeDataFeed", "true", "delta.columnMapping.mode", "name");

    @Test
    void readsOnlyTheChangeFilesOfACommitThatHasThem()
            throws IOException
    {
        Table table = new Table();
        ObjectNode first = inPartition(table.file("SELECT * FROM (VALUES 1, 2) t(id)"), "part", "a");
        ObjectNode second = inPartition(table.file("SELECT * FROM (VALUES 1, 3) t(id)"), "part", "a");
        ObjectNode recorded = inPartition(table.file("SELECT * FROM (VALUES (2, 'update_preimage'), (3, 'update_postimage')) t(id, _change_type)"), "part", "a");
        table.commitAt("2020-01-01T00:00:00Z", LEGACY_PROTOCOL, metadata(FEED_ON, ImmutableList.of("part"), field("part", "string"), ID), add(first))
                .commitAt("2020-01-02T00:00:00Z", remove(first), add(second), LogFixture.line("cdc", recorded));

        assertQuery("SELECT * FROM %s", feed(table, "")).matches(
                """
                VALUES ('a', 1, 'insert', BIGINT '0', TIMESTAMP '2020-01-01 00:00:00.000 UTC'), ('a', 2, 'insert', 0, TIMESTAMP '2020-01-01 00:00:00.000 UTC'),
                    ('a', 2, 'update_preimage', 1, TIMESTAMP '2020-01-02 00:00:00.000 UTC'), ('a', 3, 'update_postimage', 1, TIMESTAMP '2020-01-02 00:00:00.000 UTC')
                """);
        assertThat(execute("SELECT * FROM %s", feed(table, "")).getColumnNames()).containsExactly("part", "id", "_change_type", "_commit_version", "_commit_timestamp");
    }

    @Test
    void readsWhatItsOwnStatementsRecord()
    {
        for (String properties : ImmutableList.of("deletion_vectors_enabled = true, column_mapping_mode = 'ID'", "deletion_vectors_enabled = false")) {
            String table = create("WITH (change_data_feed_enabled = true, %s) AS SELECT * FROM (VALUES 1, 2, 3) t(id)", properties);
            execute("DELETE FROM %s WHERE id = 1", table);
            execute("MERGE INTO %s USING (VALUES 2, 9) s(key) ON id = key WHEN MATCHED THEN UPDATE SET id = 5 WHEN NOT MATCHED THEN INSERT VALUES (key)", table);
            execute("TRUNCATE TABLE %s", table);
            assertThat(changes(table, ", 0")).containsExactly(
                    "[1, delete, 1]",
                    "[2, insert, 9]", "[2, update_postimage, 5]", "[2, update_preimage, 2]",
                    "[3, delete, 3]", "[3, delete, 5]", "[3, delete, 9]");
        }
    }

    @Test
    void readsOnlyTheColumnsUsedAndTakesNoAnswerFromTheSnapshot()
    {
        String table = create("WITH (change_data_feed_enabled = true, partitioned_by = ARRAY['part']) "
                + "AS SELECT id, if(id = 2, 'p0', 'p1') part, CAST(ROW(id, 'text') AS ROW(a integer, b varchar)) nested FROM (VALUES 1, 2, 3) t(id)");
        execute("UPDATE %s SET id = 30 WHERE id = 3", table);
        execute("DELETE FROM %s WHERE part = 'p1'", table);
        String feed = feed(table, "");

        assertThat(rows("SELECT count(*), max(id) FROM %s", feed)).containsExactly("[7, 30]");
        assertThat(rows("SELECT count(*) FROM %s", feed)).containsExactly("[7]");
        assertThat(rows("SELECT id FROM %s ORDER BY id DESC LIMIT 3", feed)).containsExactly("[30]", "[30]", "[3]");
        assertThat(rows("SELECT id FROM %s LIMIT 5", feed)).hasSize(5);
        assertThat(rows("SELECT _change_type, nested.a, _commit_version FROM %s WHERE part = 'p1' AND id > 1 AND _commit_version > 0 ORDER BY 3, 1", feed))
                .containsExactly("[update_postimage, 3, 1]", "[update_preimage, 3, 1]", "[delete, 3, 2]");
        assertThat(rows("SELECT _change_type FROM %s c JOIN %s t ON c.part = t.part AND c.id = t.id", feed, table)).containsExactly("[insert]");
        assertThat((String) scalar("EXPLAIN SELECT nested.a FROM %s", feed)).contains("changes of versions 0 to 2", "nested.a").doesNotContain("nested.b", "_commit_version");

        execute("MERGE INTO %s t USING (SELECT id, part FROM %s WHERE _change_type = 'delete') c ON t.id = c.id WHEN NOT MATCHED THEN INSERT (id, part) VALUES (c.id, c.part)", table, feed);
        assertThat(rows("SELECT id FROM %s ORDER BY 1", table)).containsExactly("[1]", "[2]", "[30]");
    }

    @Test
    void derivesChangesFromAddsAndRemoves()
            throws IOException
    {
        Table table = new Table();
        ObjectNode first = table.file("SELECT 1 id, 'update_postimage' _change_type");
        ObjectNode compacted = table.file("SELECT 1 id");
        ObjectNode rewritten = table.file("SELECT 1 id");
        table.commit(LEGACY_PROTOCOL, metadata(FEED_ON, ID), add(first))
                .commit(remove(first.deepCopy().put("dataChange", false)), add(compacted.deepCopy().put("dataChange", false)))
                .commit(remove(compacted), add(rewritten),
                        info("'operation':'MERGE','operationMetrics':{'numTargetRowsInserted':'0','numTargetRowsUpdated':'0','numTargetRowsDeleted':'0'}"))
                .commit(add(table.file("SELECT 2 id")), remove(rewritten));
        assertThat(changes(table, "")).containsExactly("[0, insert, 1]", "[3, delete, 1]", "[3, insert, 2]");
    }

    @Test
    void followsDeletionVectorsAsTheyGrowAndShrink()
    {
        String table = create("AS SELECT * FROM (VALUES 1, 2, 3, 4) t(id)");
        execute("DELETE FROM %s WHERE id = 1", table);
        execute("DELETE FROM %s WHERE id = 2", table);
        LogFixture log = new LogFixture(folder(table));
        IntFunction<ObjectNode> file = version -> getOnlyElement(log.actions(version, "add"));
        // Restores, with the actions in either order
        log.commit(add(file.apply(1)), remove(file.apply(2)));
        log.commit(remove(file.apply(1)), add(file.apply(0)));
        execute("DELETE FROM %s WHERE id = 3", table);
        log.commit(remove(file.apply(5)), add(file.apply(1)));
        log.commit(remove(file.apply(1)));
        log.commit(add(file.apply(2)));

        assertThat(changes(table, ", 0")).containsExactly(
                "[1, delete, 1]",
                "[2, delete, 2]",
                "[3, insert, 2]",
                "[4, insert, 1]",
                "[5, delete, 3]",
                "[6, delete, 1]", "[6, insert, 3]",
                "[7, delete, 2]", "[7, delete, 3]", "[7, delete, 4]",
                "[8, insert, 3]", "[8, insert, 4]");
    }

    @Test
    void readsRemovesThatStateOnlyAPath()
    {
        for (String properties : ImmutableList.of("", "WITH (partitioned_by = ARRAY['part'])")) {
            String table = create("%s AS SELECT 1 id, 'a b%%' part", properties);
            LogFixture log = new LogFixture(folder(table));
            log.commit(remove(getOnlyElement(log.actions(0, "add")).retain("path", "dataChange")));
            assertThat(rows("SELECT id, part, _change_type FROM %s", feed(table, ", 0"))).containsExactly("[1, a b%, delete]");
        }
    }

    @Test
    void cutsLargeFilesAndPacksSmallOnes()
    {
        String table = create("(orderkey bigint, part bigint) WITH (partitioned_by = ARRAY['part'])");
        execute(sessionWith("parquet_writer_row_group_max_row_count", "1000"), "INSERT INTO %s SELECT orderkey, IF(orderkey < 200, orderkey) FROM tpch.tiny.orders", table);
        assertThat(execute(sessionWith("max_split_size", "4kB"), "SELECT count(*), sum(orderkey), sum(part) FROM %s", feed(table, "")).getMaterializedRows())
                .isEqualTo(execute("SELECT count(*), sum(orderkey), sum(part) FROM %s", table).getMaterializedRows());
    }

    @Test
    void takesVersionsAndTimesAsBounds()
            throws IOException
    {
        Table table = new Table().commitAt("2020-01-01T00:00:00Z", LEGACY_PROTOCOL, metadata(FEED_ON, ID));
        for (int version = 1; version <= 3; version++) {
            table.commitAt("2020-01-0%sT00:00:00Z".formatted(version + 1), add(table.file("SELECT %s id".formatted(version))));
        }
        assertThat(changes(table, ", 1")).containsExactly("[2, insert, 2]", "[3, insert, 3]");
        assertThat(changes(table, ", 1, 2")).containsExactly("[2, insert, 2]");
        assertThat(changes(table, ", 3")).isEmpty();
        assertThat(changes(table.name.toUpperCase(ENGLISH), ", NULL, 1")).containsExactly("[1, insert, 1]");
        assertThat(changes(table, ", NULL, NULL, TIMESTAMP '2020-01-02 00:00:00 UTC', TIMESTAMP '2020-01-03 00:00:00 UTC'")).containsExactly("[2, insert, 2]");
        assertThat(changes(table, ", NULL, NULL, DATE '2000-01-01'")).hasSize(3);
        String named = "SELECT id FROM TABLE(system.table_changes(schema_name => 'test', table_name => '%s', since_timestamp => DATE '2020-01-03', end_timestamp => TIMESTAMP '2020-01-04 00:00'))";
        assertThat(execute(inZone("Asia/Tokyo"), named, table).getOnlyValue()).isEqualTo(2);
        assertThat(execute(inZone("UTC"), named, table).getOnlyValue()).isEqualTo(3);

        for (String range : ImmutableList.of(", 4", ", 0, 4", ", 2, 1", ", NULL, NULL, DATE '9000-01-01'", ", NULL, NULL, NULL, DATE '2000-01-01'")) {
            assertRefused(table, range, "versions are 0 to 3");
        }
        assertFails("SELECT * FROM %s", feed(table, ", -1")).hasMessageContaining("since_version must not be negative");
        assertFails("SELECT * FROM %s", feed(table, ", 1, NULL, DATE '2020-01-01'")).hasMessageContaining("either since_version or since_timestamp");
        assertFails("SELECT * FROM %s", feed("", "")).hasMessageContaining("table_name must not be null or empty");
        assertFails("SELECT * FROM %s", feed("absent", "")).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
    }

    @Test
    void neverSkipsChangesThatAreGone()
    {
        String table = cleanedTable();
        assertThat(changes(table, ", 9")).containsExactly("[10, insert, 10]", "[11, insert, 11]");
        for (String range : ImmutableList.of("", ", 8", ", NULL, NULL, DATE '2000-01-01'")) {
            assertRefused(table, range, "only those since version 9 can be read; its versions are 10 to 11");
        }
    }

    @Test
    void namesABadPathInACommitThatACheckpointCovers()
            throws IOException
    {
        String table = cleanedTable();
        Files.writeString(new LogFixture(folder(table)).commitFile(10), remove(entry("100%")));
        assertRefused(table, ", 9", "path is not a valid URI: 100%");
    }

    @Test
    void namesAVacuumedFile()
    {
        assertRefused(new Table().commit(LEGACY_PROTOCOL, metadata(FEED_ON, ID), add(entry("gone.parquet"))), "", "gone.parquet is missing");
    }

    @Test
    void refusesARewriteThatWasNotRecorded()
    {
        String table = create("AS SELECT * FROM (VALUES 1, 2) t(id)");
        execute("UPDATE %s SET id = 3 WHERE id = 2", table);
        execute("INSERT INTO %s VALUES 4", table);
        assertRefused(table, "", "the changes of version 1 cannot be known");
        assertThat(changes(table, ", 1")).containsExactly("[2, insert, 4]");
    }

    @Test
    void showsOldRowsWithRenamedWidenedAndAddedColumns()
            throws IOException
    {
        Table table = new Table();
        ObjectNode first = table.file("SELECT 1 a, 'x' b, 5 c");
        table.commit(LEGACY_PROTOCOL, metadata(FEED_ON, field("a", "integer"), field("b", "string"), field("c", "integer")), add(first))
                .commit(metadata(MAPPED, mapped("b", "long", "a", 1), mapped("a", "string", "b", 2), mapped("d", "date", "col-d", 4)))
                .commit(LogFixture.line("cdc", table.file("SELECT BIGINT '5000000000' a, 'y' b, DATE '2020-01-01' \"col-d\", 'insert' _change_type")))
                .commit(remove(first));
        assertThat(rows("SELECT b, a, d, _change_type FROM %s ORDER BY _commit_version", feed(table, "")))
                .containsExactly("[1, x, null, insert]", "[5000000000, y, 2020-01-01, insert]", "[1, x, null, delete]");
        assertThat(rows("SELECT a, b, c FROM %s", feed(table, ", NULL, 0"))).containsExactly("[1, x, 5]");
    }

    @Test
    void refusesSchemaChangesThatWouldShowWrongRows()
    {
        String nested = field("s", struct(ID, field("x", "long")));
        assertSchemaChangeRefused(metadata(FEED_ON, ID), metadata(FEED_ON, field("id", "string")), "column id changed from integer to varchar");
        assertSchemaChangeRefused(metadata(FEED_ON, nested), metadata(FEED_ON, field("s", struct(ID, field("x", "integer")))), "column s.x changed from bigint to integer");
        assertSchemaChangeRefused(metadata(FEED_ON, ID, nested), metadata(FEED_ON, ID), "column s was dropped");
        assertSchemaChangeRefused(metadata(FEED_ON, ID, nested), metadata(FEED_ON, ImmutableList.of("id"), ID, nested), "the partition columns changed");
        assertSchemaChangeRefused(metadata(MAPPED, mapped("id", "integer", "a", 1)), metadata(MAPPED, mapped("id", "integer", "b", 2)), "column id was replaced");
        assertSchemaChangeRefused(metadata(MAPPED, mapped("id", "integer", "a", 1)), metadata(FEED_ON, ID), "column id was replaced");
    }

    @Test
    void refusesTheDeletesOfAReplacedTable()
            throws IOException
    {
        Table table = new Table();
        ObjectNode old = table.file("SELECT 1 a");
        table.commit(LEGACY_PROTOCOL, metadata(MAPPED, mapped("old", "integer", "a", 1)), add(old))
                .commit(metadata(MAPPED, mapped("id", "integer", "b", 2)), remove(old))
                .commit(add(table.file("SELECT 2 b")));
        assertRefused(table, ", 0", "column old was dropped");
        assertThat(changes(table, ", 1")).containsExactly("[2, insert, 2]");
    }

    @Test
    void refusesAColumnThatTheFeedWouldHide()
    {
        assertRefused(create("(id integer, _commit_version bigint)"), "", "its column _commit_version");
    }

    private void assertSchemaChangeRefused(String before, String after, String reason)
    {
        Table table = new Table().commit(LEGACY_PROTOCOL, before, add(entry("a.parquet"))).commit(after);
        assertRefused(table, "", "version 0 cannot be read with the schema of version 1, since " + reason);
    }

    private void assertRefused(Object table, String range, String message)
    {
        assertFails("SELECT * FROM %s", feed(table, range)).hasMessageContainingAll(table.toString(), message);
    }

    private List<String> changes(Object table, String range)
    {
        return rows("SELECT _commit_version, _change_type, id FROM %s ORDER BY 1, 2, 3", feed(table, range));
    }

    private static String feed(Object table, String range)
    {
        return "TABLE(system.table_changes('test', '%s'%s))".formatted(table, range);
    }
}
