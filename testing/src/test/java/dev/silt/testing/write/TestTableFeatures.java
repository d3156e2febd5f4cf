package dev.silt.testing.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.parquet.ParquetLayout;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.testing.LogFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static org.assertj.core.api.Assertions.assertThat;

final class TestTableFeatures
        extends WriteTest
{
    private static final Field X = Field.of("x", "integer");
    private static final Field NOTHING = Field.of("nothing", Field.VOID);

    @Test
    void appendOnlyTakesNewRowsAndNothingElse()
    {
        String table = create("(x) WITH (%s) AS VALUES 1, 2", properties("delta.appendOnly=true"));
        String merge = "MERGE INTO %s t USING (VALUES 2, 3) s(x) ON t.x = s.x ";
        for (String sql : List.of("DELETE FROM %s", "DELETE FROM %s WHERE x = 1", "UPDATE %s SET x = 0", merge + "WHEN MATCHED THEN DELETE", merge + "WHEN MATCHED THEN UPDATE SET x = 0")) {
            assertRefusedWithoutWriting(table, sql, "delta.appendOnly");
        }
        execute(merge + "WHEN NOT MATCHED THEN INSERT VALUES (s.x)", table);
        assertThat(commitInfo(table).get("isBlindAppend").booleanValue()).isFalse();
        assertQuery("TABLE " + table).matches("VALUES 1, 2, 3");
    }

    @Test
    void inCommitTimestampsRiseWhateverTheClockSays()
    {
        String table = create("WITH (%s) AS SELECT 1 x", properties("delta.enableInCommitTimestamps=true"));
        assertThat(committed(table, "metaData").getFirst().toString()).doesNotContain("Enablement");
        long future = commitInfo(table).get("inCommitTimestamp").longValue() + 1_000_000_000;
        log(table).commit("{\"commitInfo\":{\"inCommitTimestamp\":%s}}".formatted(future));
        race(table, "INSERT INTO %s VALUES 2", "INSERT INTO %s VALUES 3");
        execute("INSERT INTO %s VALUES 4", table);
        assertThat(commitInfo(table).get("inCommitTimestamp").longValue()).isEqualTo(future + 3);
        assertThat(log(table).commitFile(4)).content().startsWith("{\"commitInfo\":");
        assertThat(log(table).file("%020d.crc".formatted(4))).content().contains("\"inCommitTimestampOpt\":" + (future + 3));
        assertKernelAgrees(table);
    }

    @Test
    void enablingInCommitTimestampsRecordsWhen()
    {
        String table = create("AS SELECT 1 x");
        long modified = (System.currentTimeMillis() / 1000 + 100_000) * 1000;
        assertThat(log(table).commitFile(0).toFile().setLastModified(modified)).isTrue();
        execute("ALTER TABLE %s SET PROPERTIES %s", table, properties("delta.enableInCommitTimestamps=true"));
        assertThat(commitInfo(table).get("inCommitTimestamp").longValue()).isEqualTo(modified + 1);
        execute("COMMENT ON TABLE %s IS 'later'", table);
        JsonNode configuration = committed(table, "metaData").getFirst().get("configuration");
        assertThat(configuration.get("delta.inCommitTimestampEnablementVersion").textValue()).isEqualTo("1");
        assertThat(configuration.get("delta.inCommitTimestampEnablementTimestamp").textValue()).isEqualTo(Long.toString(modified + 1));
    }

    @Test
    void clusteringColumnsAlwaysGetStatistics()
    {
        String table = create("(a integer, b integer, c row(d integer, e integer)) WITH (clustered_by = ARRAY['c.e'])");
        setProperties(table, Map.of("delta.dataSkippingNumIndexedCols", "1"));
        execute("INSERT INTO %s SELECT 1, 2, ROW(3, 4)", table);
        assertThat(statistics(table).get("minValues")).hasToString("{\"a\":1,\"c\":{\"e\":4}}");
    }

    @Test
    void aTableWithManifestsIsNotWritten()
    {
        String table = create("(a integer)");
        setProperties(table, Map.of("delta.compatibility.symlinkFormatManifest.enabled", "true"));
        assertFails("INSERT INTO %s VALUES 1", table).hasMessageContaining("the manifests would fall behind");
    }

    @Test
    void zerosOfBothSignsGetTheirOwnPartitions()
    {
        String table = create("(id integer, d double, r real) WITH (partitioned_by = ARRAY['d', 'r'])");
        execute("INSERT INTO %s VALUES (1, 0e0, REAL '0'), (2, -0e0, REAL '0'), (3, 0e0, REAL '-0')", table);
        assertThat(rows("SELECT * FROM %s ORDER BY id", table)).containsExactly("[1, 0.0, 0.0]", "[2, -0.0, 0.0]", "[3, 0.0, -0.0]");
    }

    @Test
    void widenedColumnsAreWrittenWithTheirNewType()
    {
        String table = create("(x, y) WITH (deletion_vectors_enabled = false, %s) AS VALUES (1, 1), (2, 2)", properties("delta.enableTypeWidening=true"));
        execute("ALTER TABLE %s ALTER COLUMN x SET DATA TYPE bigint", table);
        execute("UPDATE %s SET x = 5000000000 WHERE y = 2", table);
        assertThat(rows("SELECT x FROM %s ORDER BY y", table)).containsExactly("[1]", "[5000000000]");
        assertKernelAgrees(table);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void variantsAreWrittenUnshredded(boolean vectors)
    {
        String table = create("(id integer, part integer, v variant, nested row(list array(variant))) WITH (partitioned_by = ARRAY['part'], deletion_vectors_enabled = %s, %s)",
                vectors, properties("delta.enableVariantShredding=true"));
        execute("INSERT INTO %s SELECT id, 0, CAST(j AS variant), ROW(ARRAY[CAST(j AS variant), NULL]) FROM (VALUES (1, JSON '{\"a\":[1,\"b\"]}'), (2, NULL), (3, JSON '3')) t(id, j)", table);
        assertThat(storedColumns(file(table, committed(table, "add").getFirst()))).contains("v.metadata", "v.value");
        execute("UPDATE %s SET v = CAST(true AS variant) WHERE id = 3", table);
        assertThat(rows("SELECT json_format(CAST(v AS json)), json_format(CAST(nested.list[1] AS json)), nested.list[2] IS NULL FROM %s ORDER BY id", table))
                .containsExactly("[{\"a\":[1,\"b\"]}, {\"a\":[1,\"b\"]}, true]", "[null, null, true]", "[true, 3, true]");
    }

    @Test
    void voidFieldsAreLeftOutAtAnyDepth()
    {
        String table = plain(X, NOTHING, Field.of("s", Field.STRUCT, NOTHING, Field.of("t", Field.STRUCT, X, NOTHING)));
        execute("INSERT INTO %s VALUES (1, NULL, ROW(NULL, ROW(5, NULL))), (2, NULL, NULL), (3, NULL, ROW(NULL, NULL)), (4, NULL, NULL)", table);
        assertThat(storedColumns(file(table, committed(table, "add").getFirst()))).containsExactly("x", "s.t.x");
        execute("DELETE FROM %s WHERE x = 4", table);
        assertThat(rows("SELECT * FROM %s ORDER BY x", table)).containsExactly("[1, null, [null, [5, null]]]", "[2, null, null]", "[3, null, [null, null]]");
    }

    @Test
    void voidShapesThatFilesCannotHoldAreRefused()
    {
        assertRefusedWithoutWriting(plain(X, Field.arrayOf("a", Field.of("", Field.STRUCT, X, NOTHING))), "INSERT INTO %s (x) VALUES 1", "array a holds the type void");
        assertRefusedWithoutWriting(plain(X, Field.of("s", Field.STRUCT, X, Field.of("t", Field.STRUCT, NOTHING))), "INSERT INTO %s (x) VALUES 1", "all fields of s.t");
        assertRefusedWithoutWriting(plain(NOTHING), "INSERT INTO %s VALUES NULL", "all of its data columns");
    }

    @Test
    void partitionColumnsAreMaterializedLastAndWithoutStatistics()
    {
        String table = foreign(List.of(Field.of("p", "string"), X), List.of("p"), Map.of(), new Protocol(1, 7, Set.of(), Set.of("materializePartitionColumns")));
        execute("INSERT INTO %s VALUES ('a', 1)", table);
        assertThat(storedColumns(file(table, committed(table, "add").getFirst()))).containsExactly("x", "p");
        assertThat(statistics(table).get("nullCount")).hasToString("{\"x\":0}");
        assertKernelAgrees(table);
    }

    @Test
    void icebergCompatibleFilesHaveNestedIdsAndPartitionColumns()
    {
        Field list = mapped(Field.arrayOf("list", X), 2).withMetadata(ParquetLayout.NESTED_IDS, Optional.of(ActionJson.parse("ids", "{\"col-2.element\":9}")));
        String table = iceberg("V2", Map.of(), list);
        execute("INSERT INTO %s VALUES (1, ARRAY[2])", table);
        assertThat(footer(file(table, committed(table, "add").getFirst())).getSchema().stream().filter(element -> element.isSetField_id()).map(element -> element.name + "=" + element.field_id))
                .containsExactly("col-2=2", "element=9", "col-1=1");
        assertKernelAgrees(table);

        String insert = "INSERT INTO %s (p) VALUES 1";
        assertRefusedWithoutWriting(iceberg("V1", Map.of(), list), insert, "a type other than array");
        assertRefusedWithoutWriting(iceberg("V2", Map.of(), mapped(Field.arrayOf("list", X), 2)), insert, "an id for list.element");
        assertRefusedWithoutWriting(iceberg("V2", Map.of("delta.universalFormat.enabledFormats", "iceberg"), list), insert, "UniForm");
        Field widened = mapped(Field.of("d", "double"), 2).withMetadata("delta.typeChanges", Optional.of(ActionJson.parse("changes", "[{\"fromType\":\"integer\",\"toType\":\"double\"}]")));
        assertRefusedWithoutWriting(iceberg("V2", Map.of(), widened), insert, "from integer to double");
    }

    @Test
    void aProtocolThatLostColumnMappingIsRefused()
    {
        String table = create("(a, b) WITH (column_mapping_mode = 'NAME', deletion_vectors_enabled = false) AS VALUES (1, 1), (2, 2)");
        log(table).commit(LogFixture.line("protocol", new Protocol(3, 7, Set.of("timestampNtz"), Set.of("timestampNtz")).toJson()));
        assertRefusedWithoutWriting(table, "DELETE FROM %s WHERE a = 1", "lacks the feature columnMapping");
        assertRefusedWithoutWriting(table, "TABLE %s", "lacks the feature columnMapping");

        log(table).commit(LogFixture.line("protocol", new Protocol(3, 7, Set.of("columnMapping"), Set.of("columnMapping")).toJson()));
        assertQuery("SELECT b FROM " + table).matches("VALUES 1, 2");
    }

    @Test
    void unknownWriterFeaturesAreRefusedByName()
    {
        assertRefusedWithoutWriting(foreign(List.of(X), List.of(), Map.of(), new Protocol(1, 7, Set.of(), Set.of("icebergCompatV3"))), "INSERT INTO %s VALUES 1", "icebergCompatV3");
    }

    private String plain(Field... fields)
    {
        return foreign(List.of(fields), List.of(), Map.of(), new Protocol(1, 2));
    }

    private String iceberg(String version, Map<String, String> extra, Field field)
    {
        Map<String, String> configuration = new HashMap<>(extra);
        configuration.putAll(Map.of("delta.enableIcebergCompat" + version, "true", "delta.columnMapping.mode", "name", "delta.columnMapping.maxColumnId", "9"));
        return foreign(List.of(mapped(Field.of("p", "integer"), 1), field), List.of("p"), configuration, new Protocol(2, 7, Set.of(), Set.of("columnMapping", "icebergCompat" + version)));
    }

    private static Field mapped(Field field, int id)
    {
        return field.withMetadata(ColumnMapping.ID_KEY, Optional.of(IntNode.valueOf(id))).withMetadata(ColumnMapping.PHYSICAL_NAME_KEY, Optional.of(TextNode.valueOf("col-" + id)));
    }
}
