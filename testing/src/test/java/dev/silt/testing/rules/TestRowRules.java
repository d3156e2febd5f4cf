package dev.silt.testing.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.expression.ColumnDefaults;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.Test;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

final class TestRowRules
        extends SqlTest
{
    @Test
    void testCheckConstraint()
    {
        String table = create("(id bigint, r row(name varchar)) WITH (check_constraints = ARRAY['named: id < 10 OR length(r.name) > 0'])");
        execute("INSERT INTO %s VALUES (1, NULL), (10, ROW('a'))", table);
        assertFails("INSERT INTO %s VALUES (2, NULL), (11, ROW(''))", table)
                .hasErrorCode(CONSTRAINT_VIOLATION)
                .hasMessage("Delta table test.%s: CHECK constraint named [id < 10 OR length(r.name) > 0] is violated by the row with id = 11, r.name = ''", table);
        assertFails("UPDATE %s SET id = id + 20", table).hasMessageEndingWith("is violated by an updated row");
        assertFails("UPDATE %s SET id = 21, r = NULL", table).hasMessageEndingWith("is violated by the row with id = 21, r.name = NULL");
        assertThat(rows("SELECT id FROM %s ORDER BY id", table)).containsExactly("[1]", "[10]");
    }

    @Test
    void testGeneratedColumn()
    {
        String table = create("(n integer, twice integer WITH (generated_as = 'n * 2'))");
        execute("INSERT INTO %s VALUES (1, NULL), (2, 4), (NULL, NULL)", table);
        assertFails("INSERT INTO %s VALUES (3, 7)", table).hasMessageEndingWith("generated column twice [n * 2] is 6 for the row with n = 3, but 7 was given");
        assertFails("INSERT INTO %s (n) VALUES 2000000000", table).hasMessageEndingWith("generated column twice [n * 2] fails for the row with n = 2000000000: INT overflow");
        assertFails("UPDATE %s SET twice = 5 WHERE n = 1", table).hasMessageEndingWith("but 5 was given");
        execute("UPDATE %s SET n = 5 WHERE n = 1", table);
        execute("MERGE INTO %s t USING (VALUES 2, 8) s(n) ON t.n = s.n WHEN MATCHED THEN UPDATE SET n = 3 WHEN NOT MATCHED THEN INSERT (n) VALUES (s.n)", table);
        assertThat(rows("SELECT * FROM %s ORDER BY n", table)).containsExactly("[3, 6]", "[5, 10]", "[8, 16]", "[null, null]");
    }

    @Test
    void testEmptyPartitionValueIsNull()
    {
        String table = create("(id bigint, part varchar) WITH (partitioned_by = ARRAY['part'], check_constraints = ARRAY['known: part IS NOT NULL'])");
        assertFails("INSERT INTO %s VALUES (1, 'a'), (2, '')", table).hasMessageEndingWith("is violated by the row with part = NULL");
    }

    @Test
    void testDeclaredLengths()
    {
        String table = createWithMetadata("row(n decimal(5, 2), m map(varchar, array(varchar)))", "__CHAR_VARCHAR_TYPE_STRING", "struct<n:decimal(5,2),m:map<char(1),array<varchar(2)>>>");
        execute("INSERT INTO %s VALUES (1, ROW(1, MAP(ARRAY['é'], ARRAY[ARRAY['😀😀', NULL]]))), (2, NULL)", table);
        assertFails("INSERT INTO %s VALUES (3, ROW(1, MAP(ARRAY['ab'], ARRAY[ARRAY['a']])))", table).hasMessageEndingWith("value 'ab' is too long for column c.m.key of type char(1)");
        assertFails("INSERT INTO %s VALUES (3, ROW(1, MAP(ARRAY['a'], ARRAY[ARRAY['abc']])))", table).hasMessageEndingWith("value 'abc' is too long for column c.m.value.element of type varchar(2)");
    }

    @Test
    void testExpressionOutsideTheSubset()
    {
        String invariant = createWithMetadata("varchar", FieldKeys.INVARIANT, "{\"expression\":{\"expression\":\"soundex(c) = 'S000'\"}}");
        assertFails("INSERT INTO %s VALUES (1, 's')", invariant)
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageEndingWith("invariant of column c: expression [soundex(c) = 'S000'] is not supported: function soundex is not supported");
        assertThat(folder(invariant).toFile().list()).containsExactly("_delta_log");

        String withDefault = createWithMetadata("varchar", ColumnDefaults.KEY, "uuid()");
        assertFails("INSERT INTO %s (id) VALUES 1", withDefault).hasMessageContaining("uuid()");
        assertThat(scalar("SELECT count(*) FROM " + withDefault)).isEqualTo(0L);
    }

    /**
     * A table whose second column has metadata that only another engine writes.
     */
    private String createWithMetadata(String type, String key, String value)
    {
        String table = create("(id bigint, c %s)", type);
        silt.awaitCheckpoints();
        LogFixture log = new LogFixture(folder(table));
        ObjectNode metadata = getOnlyElement(log.actions(0, "metaData"));
        JsonNode schema = ActionJson.parse("schema", metadata.get("schemaString").asText());
        ((ObjectNode) schema.at("/fields/1/metadata")).put(key, value);
        log.commit(LogFixture.line("metaData", metadata.put("schemaString", schema.toString())));
        return table;
    }
}
