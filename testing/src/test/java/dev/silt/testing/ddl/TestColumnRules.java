package dev.silt.testing.ddl;

import dev.silt.testing.ObservedFileSystem;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.concurrent.atomic.AtomicBoolean;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Declaring CHECK constraints, defaults, and generated and identity columns.
 */
final class TestColumnRules
        extends DdlTest
{
    @Test
    void aNewConstraintMustHoldForTheLiveRows()
    {
        String table = create("WITH (partitioned_by = ARRAY['p']) AS SELECT * FROM (VALUES (1, 'a', 1), (-5, 'b', 1), (NULL, 'c', 2)) t(x, note, p)");
        String add = "SET PROPERTIES check_constraints = ARRAY['Positive: x * p > 0']";
        assertRefused(table, add, "CHECK constraint positive [x * p > 0] is violated by the row with x = ");
        execute("DELETE FROM %s WHERE x < 0", table);
        assertRefused(table, add, "x = NULL, p = 2");
        assertRefused(table, setExtra("delta.constraints.positive", "x > 0"), "x = NULL");
        execute("DELETE FROM %s WHERE x IS NULL", table);
        alter(table, add);
        assertFails("INSERT INTO %s VALUES (0, 'd', 1)", table).hasErrorCode(StandardErrorCode.CONSTRAINT_VIOLATION);

        alter(table, "SET PROPERTIES check_constraints = ARRAY['short: length(note) < 3']");
        execute("INSERT INTO %s VALUES (0, 'd', 1)", table);
        alter(table, "SET PROPERTIES extra_properties = MAP(ARRAY['delta.constraints.SHORT'], ARRAY[NULL])");
        assertThat(configuration(table)).containsOnlyKeys("delta.enableDeletionVectors");
    }

    @Test
    void rowsThatArriveDuringTheCheckAreNotMissed()
    {
        String table = create("AS SELECT 1 x");
        AtomicBoolean raced = new AtomicBoolean();
        silt.observing(new ObservedFileSystem.Listener()
        {
            @Override
            public void before(ObservedFileSystem.Request request)
            {
                if (request.path().matches(".*" + table + "/part-.*") && !raced.getAndSet(true)) {
                    execute("INSERT INTO rival.test.%s VALUES -1", table);
                }
            }
        }, () -> assertFails("ALTER TABLE %s SET PROPERTIES check_constraints = ARRAY['positive: x > 0']", table).hasErrorCode(TRANSACTION_CONFLICT));
    }

    @Test
    void columnsThatExpressionsUseKeepTheirNamesAndTypes()
    {
        String table = create("(a int, r ROW(x int, y int), b int, twice bigint WITH (generated_as = 'b * 2')) WITH (check_constraints = ARRAY['c: A > r.x'])");
        assertThat(fields(table).at("/3/metadata/delta.generationExpression").asText()).isEqualTo("CAST(b * 2 AS BIGINT)");
        assertRefused(table, "DROP COLUMN a", "CHECK constraint c refers to it");
        assertRefused(table, "RENAME COLUMN r TO s", "CHECK constraint c refers to it");
        assertRefused(table, "ALTER COLUMN r SET DATA TYPE ROW(x bigint, y int)", "CHECK constraint c refers to it");
        assertRefused(table, "RENAME COLUMN b TO c", "generated column twice refers to it");
        assertRefused(table, "ALTER COLUMN twice SET DATA TYPE decimal(30, 0)", "its values are generated");
        assertRefused(table, "ALTER COLUMN twice SET DEFAULT 1", "cannot have a default");
        alter(table, "DROP COLUMN r.y");
        alter(table, "RENAME COLUMN twice TO doubled");
        execute("INSERT INTO %s (a, r, b) VALUES (2, ROW(1), 3)", table);
        assertQuery("SELECT doubled FROM " + table).matches("VALUES BIGINT '6'");
    }

    @Test
    void aConstraintOutsideTheSubsetIsRefusedButCanBeDropped()
    {
        String table = create("(x int) WITH (check_constraints = ARRAY['fine: x > 0'])");
        assertRefused(table, "SET PROPERTIES check_constraints = ARRAY['odd: my_function(x)']", "[my_function(x)] is not supported");
        assertRefused(table, "SET PROPERTIES check_constraints = ARRAY['x > 0']", "name: condition");
        editMetadata(table, metadata -> metadata.withObject("configuration").put("delta.constraints.odd", "my_function(x)"));
        assertRefused(table, "RENAME COLUMN x TO y", "refers to it");
        alter(table, "SET PROPERTIES check_constraints = DEFAULT");
        execute("INSERT INTO %s VALUES -1", table);
        assertRows(table, "VALUES -1");
    }

    @Test
    void notNullGeneratedAndIdentityColumnsMayBeLeftOut()
    {
        String table = create("""
                (id bigint NOT NULL WITH (identity = 'ALWAYS', identity_start = 5), day date, year int NOT NULL WITH (generated_as = 'year(day)'))
                WITH (partitioned_by = ARRAY['year'])""");
        execute("INSERT INTO %s (day) VALUES DATE '2020-05-06'", table);
        execute("MERGE INTO %s USING (VALUES 1) s(x) ON false WHEN NOT MATCHED THEN INSERT (day) VALUES (DATE '2021-05-06')", table);
        assertThat(rows("SELECT count(DISTINCT id), min(id) >= 5, array_agg(year ORDER BY year) FROM " + table)).containsExactly("[2, true, [2020, 2021]]");
        assertFails("INSERT INTO %s (day) VALUES NULL", table).hasErrorCode(StandardErrorCode.CONSTRAINT_VIOLATION);
        alter(table, "ALTER COLUMN year DROP NOT NULL");
        execute("INSERT INTO %s (day) VALUES NULL", table);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            (x int WITH (identity = 'ALWAYS'))                                               | must be a bigint
            (x bigint WITH (identity = 'ALWAYS', identity_step = 0))                         | a step other than 0
            (x bigint WITH (identity = 'sometimes'))                                         | 'ALWAYS' or 'BY DEFAULT'
            (x bigint WITH (identity_start = 3))                                             | needs identity
            (x bigint DEFAULT 1 WITH (identity = 'ALWAYS'))                                  | only one of
            (x bigint WITH (identity = 'ALWAYS'), y int) WITH (partitioned_by = ARRAY['x'])  | cannot partition
            (x bigint WITH (identity = 'ALWAYS'), y bigint WITH (generated_as = 'x'))        | refers to the identity column x
            (x int WITH (generated_as = 'missing + 1'))                                      | missing
            (x int WITH (default_expression = 'my_function()'))                              | my_function
            """)
    void refusesContradictoryColumns(String definition, String reason)
    {
        String table = newName();
        assertFails("CREATE TABLE " + table + " " + definition).hasMessageContaining(reason);
        assertThat(folder(table)).doesNotExist();
    }

    @Test
    void defaultsApplyToNewRowsOnly()
    {
        String table = create("(id int, note varchar DEFAULT 'it''s \\n', day date NOT NULL WITH (default_expression = 'current_date()'))");
        assertThat(fields(table).at("/1/metadata/CURRENT_DEFAULT").asText()).isEqualTo("'it\\'s \\\\n'");
        execute("INSERT INTO %s (id) VALUES 1", table);
        assertRefused(table, "ADD COLUMN n int DEFAULT 7", "SET DEFAULT for new rows");
        alter(table, "ADD COLUMN n int");
        alter(table, "ALTER COLUMN n SET DEFAULT 7");
        alter(table, "ALTER COLUMN note DROP DEFAULT");
        execute("INSERT INTO %s (id) VALUES 2", table);
        assertThat(rows("SELECT id, note, n, year(day) > 2000 FROM %s ORDER BY id", table)).containsExactly("[1, it's \\n, null, true]", "[2, null, 7, true]");
        execute(((String) scalar("SHOW CREATE TABLE " + table)).replace(table, newName()));
    }

    @Test
    void sparksLimitOnALengthCanBeLifted()
    {
        String table = create("(s varchar)");
        editMetadata(table, metadata -> metadata.put("schemaString", """
                {"type":"struct","fields":[{"name":"s","type":"string","nullable":true,"metadata":{"__CHAR_VARCHAR_TYPE_STRING":"varchar(2)"}}]}"""));
        assertFails("INSERT INTO %s VALUES 'long'", table).hasMessageContaining(table);
        alter(table, "ALTER COLUMN s SET DATA TYPE varchar");
        execute("INSERT INTO %s VALUES 'long'", table);
        assertRows(table, "VALUES 'long'");
    }
}
