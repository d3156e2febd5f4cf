package dev.silt.testing.ddl;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.ActionJson;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

final class TestColumnChanges
        extends DdlTest
{
    @Test
    void addsColumnsInPlaceWithNoUpgrade()
    {
        String table = create("WITH (deletion_vectors_enabled = false) AS SELECT 1 a, CAST(ROW(2) AS ROW(x int)) r");
        alter(table, "ADD COLUMN f int FIRST");
        alter(table, "ADD COLUMN m varchar COMMENT 'middle' AFTER A");
        alter(table, "ADD COLUMN r.y date");
        assertThat(fields(table).findValuesAsText("name")).containsExactly("f", "a", "m", "r", "x", "y");
        assertThat(protocol(table)).isEqualTo("1/2");
        assertQuery("SELECT f, a, m, r.x, r.y FROM " + table).matches("VALUES (CAST(NULL AS int), 1, CAST(NULL AS varchar), 2, CAST(NULL AS date))");
    }

    @Test
    void aDroppedColumnsValuesNeverComeBack()
    {
        String table = create("WITH (deletion_vectors_enabled = false) AS SELECT 1 a, 2 b, CAST(ROW(3, 4) AS ROW(x int, y int)) r");
        alter(table, "DROP COLUMN b");
        assertThat(protocol(table)).isEqualTo("2/5");
        alter(table, "ADD COLUMN b int");
        alter(table, "DROP COLUMN r.y");
        alter(table, "ADD COLUMN r.y int");
        assertRows(table, "VALUES (1, CAST(ROW(3, NULL) AS ROW(x int, y int)), CAST(NULL AS int))");
        assertQuery("SELECT a FROM %s WHERE b IS NULL AND r.y IS NULL", table).matches("VALUES 1");
        assertThat(fields(table).findValuesAsText("delta.columnMapping.id")).containsExactlyInAnyOrder("1", "3", "4", "6", "7");
        assertQuery("SELECT b, r.y FROM %s FOR VERSION AS OF 0", table).matches("VALUES (2, 4)");
    }

    @Test
    void aRowWhoseStoredFieldsAreAllDroppedStaysNotNull()
    {
        String table = create("(id int, r ROW(x int), l ARRAY(ROW(x int)))");
        execute("INSERT INTO %s VALUES (1, ROW(1), ARRAY[ROW(1), NULL]), (2, NULL, NULL)", table);
        for (String parent : ImmutableList.of("r", "l.element")) {
            alter(table, "ADD COLUMN " + parent + ".y int");
            alter(table, "DROP COLUMN " + parent + ".x");
        }
        assertThat(rows("SELECT * FROM %s ORDER BY id", table)).containsExactly("[1, [null], [[null], null]]", "[2, null, null]");
    }

    @Test
    void swappedNamesKeepTheirValuesAndPartitions()
    {
        String table = create("WITH (partitioned_by = ARRAY['p']) AS SELECT 1 a, 2 b, 3 p");
        alter(table, "RENAME COLUMN p TO spare");
        alter(table, "RENAME COLUMN a TO p");
        alter(table, "RENAME COLUMN spare TO a");
        execute("INSERT INTO %s (p, b, a) VALUES (10, 20, 30)", table);
        assertRows(table, "VALUES (1, 2, 3), (10, 20, 30)");
        assertQuery("SELECT b FROM %s WHERE p = 1 AND a = 3", table).matches("VALUES 2");
        assertThat(current(table, "metaData").get("partitionColumns")).hasToString("[\"a\"]");
        assertRefused(table, "DROP COLUMN a", "partitioned by it");
        alter(table, "DROP COLUMN b");
        assertRefused(table, "DROP COLUMN p", "not a partition column");
    }

    @Test
    void listsOfColumnsFollowRenamesAndDrops()
    {
        String table = create("""
                (a int, b varchar, c int, r ROW(x int, y int)) WITH (clustered_by = ARRAY['R.x'], parquet_bloom_filter_columns = ARRAY['A', 'b'],
                extra_properties = MAP(ARRAY['delta.dataSkippingStatsColumns'], ARRAY['A, `r`.x, r.y,b']))""");
        alter(table, "RENAME COLUMN r TO \"the row\"");
        alter(table, "RENAME COLUMN a TO z");
        alter(table, "DROP COLUMN b");
        alter(table, "DROP COLUMN \"the row\".y");
        assertThat(configuration(table)).containsEntry("delta.dataSkippingStatsColumns", "z,`the row`.x").containsEntry("silt.parquet.bloomFilterColumns", "z");
        assertThat((String) scalar("SHOW CREATE TABLE " + table)).contains("clustered_by = ARRAY['`the row`.x']");
        assertRefused(table, "DROP COLUMN \"the row\"", "clustered by it");
        assertRefused(table, "RENAME COLUMN z TO \"a,b\"", "cannot hold a comma");
        alter(table, "ALTER COLUMN z SET DATA TYPE decimal(12, 0)");
        assertThat(configuration(table)).doesNotContainKey("silt.parquet.bloomFilterColumns");
    }

    @Test
    void featuresThatWereTurnedOffStayOffUntilTheNamedStatement()
    {
        String table = create("WITH (column_mapping_mode = 'none', extra_properties = MAP(ARRAY['delta.enableTypeWidening'], ARRAY['false'])) AS SELECT 1 a, 2 b");
        for (String change : ImmutableList.of("DROP COLUMN b", "ALTER COLUMN a SET DATA TYPE bigint")) {
            execute(Splitter.on("first run ").splitToList(assertFails("ALTER TABLE " + table + " " + change).actual().getMessage()).get(1));
            alter(table, change);
        }
        assertRows(table, "VALUES BIGINT '1'");
    }

    @Test
    void wideningIsRecordedAndOldFilesAreStillFound()
    {
        String table = create("""
                WITH (partitioned_by = ARRAY['p']) AS
                SELECT TINYINT '1' i, REAL '1.1' f, DATE '2020-02-03' d, CAST(1.5 AS decimal(3, 1)) n, MAP(ARRAY[1], ARRAY[ARRAY[2]]) m, 7 p""");
        ImmutableList.of("i int", "i decimal(12, 2)", "f double", "d timestamp", "n decimal(30, 4)", "m map(bigint, array(double))", "p bigint")
                .forEach(change -> alter(table, "ALTER COLUMN " + change.replaceFirst(" ", " SET DATA TYPE ")));
        assertThat(fields(table).at("/0/metadata/delta.typeChanges"))
                .hasToString("[{\"fromType\":\"byte\",\"toType\":\"integer\"},{\"fromType\":\"integer\",\"toType\":\"decimal(12,2)\"}]");
        assertThat(fields(table).at("/4/metadata/delta.typeChanges").findValuesAsText("fieldPath")).containsExactly("key", "value.element");
        assertThat(protocol(table)).startsWith("3/7 [deletionVectors, timestampNtz, typeWidening]");
        assertQuery("SELECT m[1][1] FROM %s WHERE i = 1.00 AND f = CAST(REAL '1.1' AS double) AND d = TIMESTAMP '2020-02-03 00:00:00' AND n = 1.5 AND p = 7", table).matches("VALUES 2e0");
        assertQuery("SELECT max(f) FROM " + table).matches("VALUES CAST(REAL '1.1' AS double)");
    }

    @Test
    void refusesTypeChangesThatWouldAlterValues()
    {
        String table = create("WITH (partitioned_by = ARRAY['p']) AS SELECT BIGINT '1' i, 'text' s, CAST(ROW(1, 2) AS ROW(x int, y int)) r, REAL '1.1' p");
        assertRefused(table, "ALTER COLUMN i SET DATA TYPE int", "from bigint to integer");
        assertRefused(table, "ALTER COLUMN i SET DATA TYPE double", "from bigint to double");
        assertRefused(table, "ALTER COLUMN s SET DATA TYPE varchar(2)", "from varchar to varchar(2)");
        assertRefused(table, "ALTER COLUMN r SET DATA TYPE ROW(x bigint)", "without its field y");
        assertRefused(table, "ALTER COLUMN r SET DATA TYPE ARRAY(int)", "not a widening");
        assertRefused(table, "ALTER COLUMN p SET DATA TYPE double", "partitioned by it");
    }

    @Test
    void namesThatSparkTakesOnlyWithMappingTurnItOn()
    {
        assertThat(configuration(create("AS SELECT 1 \"unit price\""))).containsEntry("delta.columnMapping.mode", "name");
        String table = create("AS SELECT 1 a");
        alter(table, "ADD COLUMN \"a=b\" int");
        execute("INSERT INTO %s VALUES (2, 3)", table);
        assertThat(configuration(table)).containsEntry("delta.columnMapping.mode", "name");
        assertRows(table, "VALUES (1, NULL), (2, 3)");
    }

    @Test
    void notNullNeedsAnEmptyTableAndCanBeDropped()
    {
        String table = create("(a int)");
        alter(table, "ADD COLUMN b int NOT NULL");
        assertFails("INSERT INTO %s VALUES (1, NULL)", table).hasErrorCode(StandardErrorCode.CONSTRAINT_VIOLATION);
        alter(table, "ALTER COLUMN b DROP NOT NULL");
        execute("INSERT INTO %s VALUES (1, NULL)", table);
        assertRefused(table, "ADD COLUMN c int NOT NULL", "the rows that exist would hold null");
    }

    @Test
    void carriesForwardWhatItDoesNotKnow()
    {
        String table = create("(a int, b int)");
        editMetadata(table, metadata -> {
            metadata.put("name", "theirs").put("future", 1).put("schemaString", """
                    {"type":"struct","fields":[{"name":"MixedCase","type":"integer","nullable":true,"metadata":{"owner":{"team":[1.50]}}},
                    {"name":"b","type":"integer","nullable":true,"metadata":{}}]}""");
            metadata.withObject("configuration").put("delta.ofAnotherEngine", "1").put("Team", "x");
        });
        execute("COMMENT ON TABLE %s IS 'it''s \"ours\"'", table);
        execute("COMMENT ON COLUMN %s.mixedcase IS 'c'", table);
        alter(table, "RENAME COLUMN b TO c");
        alter(table, "SET PROPERTIES checkpoint_interval = 50");
        ObjectNode metadata = current(table, "metaData");
        assertThat(ImmutableList.of("name", "future", "description")).map(key -> metadata.get(key).asText()).containsExactly("theirs", "1", "it's \"ours\"");
        assertThat(configuration(table)).containsEntry("delta.ofAnotherEngine", "1").containsEntry("Team", "x");
        assertThat(fields(table).get(0)).hasToString("""
                {"name":"MixedCase","type":"integer","nullable":true,"metadata":{"owner":{"team":[1.50]},"comment":"c",\
                "delta.columnMapping.id":1,"delta.columnMapping.physicalName":"MixedCase"}}""");
    }

    @Test
    void aUserDefinedTypeIsReadAsItsStoredFormAndKept()
    {
        String table = create("AS SELECT 1 a, CAST(ROW(2, ARRAY[0.5]) AS ROW(size int, weights array(double))) v");
        ObjectNode userType = ActionJson.MAPPER.createObjectNode().put("type", "udt").put("class", "example.VectorUDT").set("sqlType", fields(table).at("/1/type"));
        editMetadata(table, metadata -> metadata.put("schemaString", metadata.get("schemaString").asText().replace(userType.get("sqlType").toString(), userType.toString())));
        alter(table, "RENAME COLUMN v TO vector");
        execute("INSERT INTO %s VALUES (3, ROW(4, ARRAY[1e0]))", table);
        assertThat(rows("SELECT * FROM %s ORDER BY a", table)).containsExactly("[1, [2, [0.5]]]", "[3, [4, [1.0]]]");
        assertThat(fields(table).at("/1/type")).isEqualTo(userType);
        assertThat(fields(table).at("/1/metadata")).hasSize(2);
        assertRefused(table, "DROP COLUMN vector.size", "user-defined type");
    }
}
