package dev.silt.testing.write;

import com.fasterxml.jackson.databind.node.IntNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.SchemaJson;
import io.trino.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * The features that follow single rows: change data feed, row tracking and identity columns.
 */
final class TestRowFeatures
        extends WriteTest
{
    private static final String TRACKED = properties("delta.enableRowTracking=true");

    @ParameterizedTest
    @CsvSource({"true, NONE", "false, NAME", "true, ID"})
    void changeFeedHasBothImages(boolean vectors, String mapping)
    {
        String table = create("(id, part, n) WITH (change_data_feed_enabled = true, deletion_vectors_enabled = %s, column_mapping_mode = '%s', partitioned_by = ARRAY['part'])"
                + " AS VALUES (1, 'a b', 0), (2, 'a b', 0), (3, 'a b', 0), (4, 'a b', 0), (5, 'c', 0)", vectors, mapping);
        execute("INSERT INTO %s VALUES (6, 'c', 0)", table);
        assertThat(committed(table, "cdc")).isEmpty();

        execute("UPDATE %s SET n = 1, part = 'c' WHERE id = 1", table);
        assertThat(changes(table)).containsExactlyInAnyOrder("a b [1, 0, update_preimage]", "c [1, 1, update_postimage]");
        execute("DELETE FROM %s WHERE id = 2", table);
        assertThat(changes(table)).containsExactly("a b [2, 0, delete]");
        execute("""
                MERGE INTO %s t USING (VALUES 2, 3, 4) s(id) ON t.id = s.id
                WHEN MATCHED AND s.id = 3 THEN DELETE WHEN MATCHED THEN UPDATE SET n = 9 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'd', 7)""", table);
        assertThat(changes(table)).containsExactlyInAnyOrder("a b [3, 0, delete]", "a b [4, 0, update_preimage]", "a b [4, 9, update_postimage]", "d [2, 7, insert]");
        assertThat(committed(table, "cdc")).allMatch(change -> change.get("path").textValue().startsWith("_change_data/") && !change.get("dataChange").booleanValue());
        assertKernelAgrees(table);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rowIdsOutliveUpdatesAndRewrites(boolean vectors)
    {
        String table = create("(x, n) WITH (deletion_vectors_enabled = %s, column_mapping_mode = 'ID', %s) AS VALUES (0, 0), (1, 0), (2, 0), (3, 0)", vectors, TRACKED);
        String query = "SELECT x, \"$row_id\", \"$row_commit_version\" FROM %s ORDER BY x";
        execute("UPDATE %s SET n = 1 WHERE x = 1", table);
        execute("DELETE FROM %s WHERE x = 0", table);
        assertThat(rows(query, table)).containsExactly("[1, 1, 1]", "[2, 2, 0]", "[3, 3, 0]");

        execute("MERGE INTO %s t USING (VALUES 1, 3, 4) s(x) ON t.x = s.x WHEN MATCHED THEN UPDATE SET n = 2 WHEN NOT MATCHED THEN INSERT VALUES (s.x, 0)", table);
        assertThat(rows(query, table)).hasSize(4).startsWith("[1, 1, 3]", "[2, 2, 0]", "[3, 3, 3]");
        assertThat((long) scalar("SELECT \"$row_id\" FROM %s WHERE x = 4", table)).isBetween(5L, highWaterMark(table));
        assertThat(commitInfo(table).at("/tags/delta.rowTracking.preserved").textValue()).isEqualTo("true");
        assertKernelAgrees(table);
    }

    @Test
    void rowIdsAreAssignedAgainAfterALostRace()
    {
        String table = create("(x) WITH (%s) AS VALUES 0, 1", TRACKED);
        race(table, "INSERT INTO %s VALUES 5, 6", "INSERT INTO %s VALUES 2, 3, 4");
        assertThat(rows("SELECT \"$row_id\" - x, \"$row_commit_version\" FROM %s ORDER BY x", table))
                .containsExactly("[0, 0]", "[0, 0]", "[0, 1]", "[0, 1]", "[0, 1]", "[0, 2]", "[0, 2]");
        assertThat(highWaterMark(table)).isEqualTo(6);

        execute("CREATE OR REPLACE TABLE %s WITH (%s) AS SELECT 7 x", table, TRACKED);
        assertThat(scalar("SELECT \"$row_id\" FROM " + table)).isEqualTo(7L);
    }

    @Test
    void rowIdsAreAssignedWhileSupportedAndNotSuspended()
    {
        String table = foreign(List.of(Field.of("x", "integer")), List.of(), Map.of(), new Protocol(1, 7, Set.of(), Set.of("rowTracking", "domainMetadata")));
        execute("INSERT INTO %s VALUES 1", table);
        assertThat(committed(table, "add").getFirst().has("baseRowId")).isTrue();
        setProperties(table, Map.of(RowTracking.SUSPENDED, "true"));
        execute("INSERT INTO %s VALUES 2", table);
        assertThat(committed(table, "add").getFirst().has("baseRowId")).isFalse();
        assertThat(committed(table, "domainMetadata")).isEmpty();
    }

    @Test
    void backfillDoesNotBringBackARemovedFile()
    {
        String table = create("AS SELECT 1 x");
        assertThatThrownBy(() -> race(table, "ALTER TABLE %s SET PROPERTIES " + TRACKED, "DELETE FROM %s")).hasMessageContaining("changed the file");
        assertThat(rows("TABLE " + table)).isEmpty();
    }

    @Test
    void identityValuesFollowTheMark()
    {
        String table = create("(id bigint NOT NULL WITH (identity = 'ALWAYS', identity_start = -10, identity_step = -5), x integer)");
        execute("INSERT INTO %s (x) VALUES 1, 2", table);
        execute("MERGE INTO %s t USING (VALUES 2, 3) s(x) ON t.x = s.x WHEN MATCHED THEN UPDATE SET x = 20 WHEN NOT MATCHED THEN INSERT (x) VALUES (s.x)", table);
        assertThat(rows("SELECT * FROM %s ORDER BY id DESC", table)).containsExactly("[-10, 1]", "[-15, 20]", "[-20, 3]");
        assertThat(committed(table, "metaData").getFirst().get("schemaString").textValue()).contains("\"delta.identity.highWaterMark\":-20");

        assertRefusedWithoutWriting(table, "INSERT INTO %s VALUES (NULL, 4), (1, 5)", "id is GENERATED ALWAYS");
        assertRefusedWithoutWriting(table, "UPDATE %s SET id = 1", "cannot be updated");
    }

    @Test
    void identityByDefaultTakesExplicitValuesAndDetectsOverflow()
    {
        String table = create("(id bigint WITH (identity = 'BY DEFAULT', identity_start = 9223372036854775806), x integer)");
        execute("INSERT INTO %s VALUES (7, 0)", table);
        assertThat(committed(table, "metaData")).isEmpty();
        execute("INSERT INTO %s VALUES (NULL, 1), (8, 2), (NULL, 3)", table);
        assertThat(rows("SELECT id FROM %s ORDER BY x", table)).containsExactly("[7]", "[9223372036854775806]", "[8]", "[9223372036854775807]");
        assertRefusedWithoutWriting(table, "INSERT INTO %s (x) VALUES 4", "has run out of values");
    }

    @Test
    void aNewMarkKeepsLetterCaseAndUnknownProperties()
    {
        Field id = Field.of("Id", "long").withComment(Optional.of("kept"));
        for (String key : List.of("delta.identity.start", "delta.identity.step")) {
            id = id.withMetadata(key, Optional.of(IntNode.valueOf(1)));
        }
        String table = foreign(List.of(id, Field.of("Part", "string")), List.of("Part"), Map.of("Other.Key", "v"), new Protocol(1, 6));
        execute("INSERT INTO %s (part) VALUES 'a'", table);
        assertThat(committed(table, "metaData").getFirst().toString().replace(",\\\"delta.identity.highWaterMark\\\":1", "")).isEqualTo(log(table).actions(0, "metaData").getFirst().toString());
        assertThat(committed(table, "add").getFirst().get("partitionValues")).hasToString("{\"Part\":\"a\"}");
        assertThat(statistics(table).get("minValues")).hasToString("{\"Id\":1}");
        assertRefusedWithoutWriting(table, "UPDATE %s SET id = 5", "column Id");
    }

    @Test
    void identityValuesAreUniqueAcrossSinks()
    {
        String table = create("(id bigint WITH (identity = 'ALWAYS'), x bigint)");
        Session parallel = Session.builder(silt.runner().getDefaultSession())
                .setSystemProperty("task_scale_writers_enabled", "false")
                .setSystemProperty("task_min_writer_count", "4")
                .build();
        execute(parallel, "INSERT INTO %s (x) SELECT orderkey FROM tpch.tiny.lineitem UNION ALL SELECT orderkey FROM tpch.tiny.orders", table);
        assertThat(committed(table, "add")).hasSizeGreaterThan(1);
        execute("INSERT INTO %s (x) VALUES 0", table);
        assertThat(rows("SELECT count(*), count(DISTINCT id), max_by(x, id) FROM " + table)).containsExactly("[75176, 75176, 0]");
    }

    @Test
    void onlyWritersThatGenerateIdentitiesConflictOverTheMark()
    {
        String table = create("(id bigint WITH (identity = 'ALWAYS'), x integer)");
        execute("INSERT INTO %s (x) VALUES 1, 2", table);
        assertThatThrownBy(() -> race(table, "INSERT INTO %s (x) VALUES 9", "INSERT INTO %s (x) VALUES 3")).hasMessageContaining("generated values for an identity column");
        race(table, "DELETE FROM %s WHERE x = 1", "INSERT INTO %s (x) VALUES 4");
        assertThat(rows("SELECT * FROM %s ORDER BY id", table)).containsExactly("[2, 2]", "[3, 3]", "[4, 4]");
    }

    @Test
    void generatedValuesAreCheckedAndFollowUpdates()
    {
        String table = create("(id integer, n integer WITH (generated_as = 'id * 2'), part integer WITH (generated_as = 'id + 1'), note varchar DEFAULT 'none')"
                + " WITH (partitioned_by = ARRAY['part'], change_data_feed_enabled = true, check_constraints = ARRAY['small: n < 10'])");
        execute("INSERT INTO %s (id) VALUES 1, 2", table);
        execute("UPDATE %s SET id = 3 WHERE id = 2", table);
        assertThat(committed(table, "cdc")).map(change -> change.at("/partitionValues/part").textValue()).containsExactlyInAnyOrder("3", "4");
        assertThat(rows("SELECT * FROM %s ORDER BY id", table)).containsExactly("[1, 2, 2, none]", "[3, 6, 4, none]");
        assertRefusedWithoutWriting(table, "INSERT INTO %s (id) VALUES 5", "CHECK constraint small");
        assertRefusedWithoutWriting(table, "UPDATE %s SET n = 0", "generated column n");
    }

    @Test
    void anExpressionOutsideTheSubsetStopsOnlyNewRows()
    {
        String table = create("(x) WITH (%s) AS VALUES 1, 2", properties("delta.minWriterVersion=3"));
        setProperties(table, Map.of("delta.constraints.odd", "my_function(x)"));
        assertRefusedWithoutWriting(table, "INSERT INTO %s VALUES 3", "my_function");
        assertRefusedWithoutWriting(table, "UPDATE %s SET x = 3", "my_function");
        assertRefusedWithoutWriting(table, "MERGE INTO %s t USING (VALUES 3) s(x) ON t.x = s.x WHEN NOT MATCHED THEN INSERT VALUES (s.x)", "my_function");
        assertThat(scalar("DELETE FROM %s WHERE x = 1", table)).isEqualTo(1L);
    }

    private long highWaterMark(String table)
    {
        return ActionJson.parse("domain", getOnlyElement(committed(table, "domainMetadata")).get("configuration").textValue()).get("rowIdHighWaterMark").longValue();
    }

    private List<String> changes(String table)
    {
        String schema = log(table).actions(0, "metaData").getFirst().get("schemaString").textValue();
        List<Field> fields = SchemaJson.parse(schema, schema.contains("physicalName") ? ColumnMapping.NAME : ColumnMapping.NONE);
        Field[] stored = {Field.of(fields.getFirst().physicalName(), "integer"), Field.of(fields.getLast().physicalName(), "integer"), Field.of("_change_type", "string")};
        return committed(table, "cdc").stream()
                .flatMap(change -> rows("TABLE " + tableOver(file(table, change), stored)).stream().map(row -> getOnlyElement(change.get("partitionValues")).textValue() + " " + row))
                .toList();
    }
}
