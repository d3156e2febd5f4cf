package dev.silt.testing.manual;

import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The kinds of statement that dbt-trino's materializations send, in their order. It sends each on its own, in autocommit mode.
 */
final class TestDbtStatements
        extends SqlTest
{
    private final String model = newName();

    @Test
    void tableThatIsSwappedInByRenames()
    {
        send("CREATE TABLE $model AS (SELECT 0 AS run)");
        // The second swap finds the temporary name's folder taken by the live table
        for (int run = 1; run <= 2; run++) {
            send("CREATE TABLE $temporary COMMENT 'a model' AS (SELECT %s AS run)".formatted(run),
                    "ALTER TABLE $model RENAME TO $backup",
                    "ALTER TABLE $temporary RENAME TO $model",
                    "DROP TABLE IF EXISTS $backup");
            assertThat(rows("TABLE " + model)).containsExactly("[%s]".formatted(run));
        }
        assertThat(rows("""
                SELECT t.table_name, t.table_type, v.name FROM delta.INFORMATION_SCHEMA.tables t
                LEFT JOIN (SELECT * FROM system.metadata.materialized_views WHERE catalog_name = 'delta' AND schema_name = 'test') v ON v.name = t.table_name
                WHERE t.table_schema = 'test' AND starts_with(t.table_name, '%s')""", model))
                .containsExactly("[%s, BASE TABLE, null]".formatted(model));
    }

    @Test
    void tableThatTakesThePlaceOfAView()
    {
        send("CREATE OR REPLACE VIEW $model SECURITY DEFINER AS SELECT 0 AS run",
                "CREATE TABLE $temporary AS (SELECT 1 AS run)",
                "ALTER VIEW $model RENAME TO $backup",
                "ALTER TABLE $temporary RENAME TO $model",
                "DROP VIEW IF EXISTS $backup");
        assertThat(rows("TABLE " + model)).containsExactly("[1]");
    }

    @Test
    void tableThatIsDroppedSkippedOrReplaced()
    {
        send("CREATE TABLE IF NOT EXISTS $model AS (SELECT 0 AS run)",
                "DROP TABLE IF EXISTS $model",
                "CREATE TABLE $model AS (SELECT 1 AS run)",
                "CREATE TABLE IF NOT EXISTS $model AS (SELECT 2 AS run)");
        assertThat(rows("TABLE " + model)).containsExactly("[1]");

        send("CREATE OR REPLACE TABLE $model WITH (partitioned_by = ARRAY['part']) AS (SELECT 3 AS run, 'a' AS part)",
                "COMMENT ON TABLE $model IS 'a model'",
                "COMMENT ON COLUMN $model.run IS 'its run'",
                "COMMENT ON COLUMN $model.part IS NULL");
        assertThat(rows("TABLE " + model)).containsExactly("[3, a]");

        // With an enforced contract
        send("CREATE OR REPLACE TABLE $model (run integer NOT NULL)", "INSERT INTO $model (SELECT 4)");
        assertThat(rows("TABLE " + model)).containsExactly("[4]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void incrementalMergeWithSchemaChanges(boolean viewsEnabled)
    {
        String query = "SELECT id, CAST(amount AS decimal(5, 1)) AS amount, 'new' AS note, current_timestamp AS loaded FROM (VALUES (2, 2.5), (3, 3.5)) AS t (id, amount)";
        send("CREATE TABLE $model AS (SELECT *, current_timestamp AS loaded FROM (VALUES (1, 10, 'x'), (2, 20, 'y')) AS t (id, amount, obsolete))",
                viewsEnabled ? "CREATE OR REPLACE VIEW $temporary SECURITY DEFINER AS " + query : "CREATE TABLE $temporary AS (%s)".formatted(query));
        String noteType = viewsEnabled ? "varchar(3)" : "varchar";
        assertThat(columns(model + "__dbt_tmp")).contains("[amount, decimal(5,1)]", "[note, %s]".formatted(noteType));

        // on_schema_change = sync_all_columns, which changes a type by copying the column
        send("ALTER TABLE $model ADD COLUMN \"note\" " + noteType,
                "ALTER TABLE $model DROP COLUMN \"obsolete\"",
                "ALTER TABLE $model ADD COLUMN \"amount__dbt_alter\" decimal(5,1)",
                "UPDATE $model SET \"amount__dbt_alter\" = CAST(\"amount\" AS decimal(5,1))",
                "ALTER TABLE $model DROP COLUMN \"amount\"",
                "ALTER TABLE $model RENAME COLUMN \"amount__dbt_alter\" TO \"amount\"",
                """
                MERGE INTO $model AS d USING $temporary AS s ON (s.id = d.id)
                WHEN MATCHED THEN UPDATE SET "id" = s."id", "amount" = s."amount", "note" = s."note", "loaded" = s."loaded"
                WHEN NOT MATCHED THEN INSERT ("id", "amount", "note", "loaded") VALUES (s."id", s."amount", s."note", s."loaded")""",
                "DROP %s IF EXISTS $temporary".formatted(viewsEnabled ? "VIEW" : "TABLE"));

        assertThat(rows("SELECT id, amount, note FROM %s ORDER BY id", model)).containsExactly("[1, 10.0, null]", "[2, 2.5, new]", "[3, 3.5, new]");
        assertThat(columns(model)).containsExactly("[id, integer]", "[loaded, timestamp(6) with time zone]", "[note, varchar]", "[amount, decimal(5,1)]");
        assertThat(columns(model + "__dbt_tmp")).isEmpty();
    }

    @Test
    void snapshot()
    {
        String version = "lower(to_hex(md5(to_utf8(concat(CAST(id AS varchar), '|', status))))) AS dbt_scd_id, "
                + "current_timestamp AS dbt_valid_from, nullif(current_timestamp, current_timestamp) AS dbt_valid_to";
        send("CREATE TABLE $model AS (SELECT *, %s FROM (VALUES (1, 'kept'), (2, 'old'), (3, 'gone')) AS t (id, status))".formatted(version),
                """
                CREATE TABLE $temporary AS (
                WITH source (id, status) AS (VALUES (1, 'kept'), (2, 'new'), (4, 'added')), live AS (SELECT * FROM $model WHERE dbt_valid_to IS NULL)
                SELECT 'insert' AS dbt_change_type, *, %s FROM (SELECT s.* FROM source s LEFT JOIN live l ON l.id = s.id WHERE l.status IS DISTINCT FROM s.status)
                UNION ALL
                SELECT IF(s.id IS NULL, 'delete', 'update'), s.id, s.status, l.dbt_scd_id, current_timestamp, current_timestamp
                FROM live l LEFT JOIN source s ON l.id = s.id WHERE l.status IS DISTINCT FROM s.status)""".formatted(version),
                """
                MERGE INTO $model AS d USING $temporary AS s ON s.dbt_scd_id = d.dbt_scd_id
                WHEN MATCHED AND d.dbt_valid_to IS NULL AND s.dbt_change_type IN ('update', 'delete') THEN UPDATE SET dbt_valid_to = s.dbt_valid_to
                WHEN NOT MATCHED AND s.dbt_change_type = 'insert' THEN INSERT (id, status, dbt_scd_id, dbt_valid_from, dbt_valid_to)
                VALUES (s.id, s.status, s.dbt_scd_id, s.dbt_valid_from, s.dbt_valid_to)""",
                "DROP TABLE IF EXISTS $temporary");

        assertThat(rows("SELECT id, status, dbt_valid_to IS NULL FROM %s ORDER BY id, dbt_valid_from", model))
                .containsExactly("[1, kept, true]", "[2, old, false]", "[2, new, true]", "[3, gone, false]", "[4, added, true]");
    }

    private void send(String... statements)
    {
        for (String sql : statements) {
            execute(sql.replace("$model", relation("")).replace("$temporary", relation("__dbt_tmp")).replace("$backup", relation("__dbt_backup")));
        }
    }

    private String relation(String suffix)
    {
        return "\"delta\".\"test\".\"%s%s\"".formatted(model, suffix);
    }

    private List<String> columns(String table)
    {
        return rows("SELECT column_name, data_type FROM delta.INFORMATION_SCHEMA.columns WHERE table_schema = 'test' AND table_name = '%s' ORDER BY ordinal_position", table);
    }
}
