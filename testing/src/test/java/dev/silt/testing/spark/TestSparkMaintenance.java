package dev.silt.testing.spark;

import dev.silt.testing.TestingSilt;
import io.trino.Session;
import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Each engine reads the same rows after the other's maintenance.
 */
final class TestSparkMaintenance
{
    private static final String ROWS = "SELECT id, part FROM $table ORDER BY id";

    private final TestingSilt silt = TestingSilt.shared();
    private final Spark spark = Spark.shared();
    private final Engines table = new Engines(silt, spark);
    private final Engines other = new Engines(silt, spark);

    @Test
    void testSparkAfterSilt()
    {
        table.silt("""
                CREATE TABLE $table WITH (partitioned_by = ARRAY['part'], change_data_feed_enabled = true,
                    extra_properties_list = ARRAY['delta.enableRowTracking=true', 'delta.enableInCommitTimestamps=true', 'delta.checkpointPolicy=v2'])
                AS SELECT id, IF(id < 5, 'a b%/é+', 'x') part FROM UNNEST(sequence(1, 6)) t(id)""");
        table.silt("DELETE FROM $table WHERE id IN (1, 5)");
        List<String> expected = table.silt(ROWS);
        table.silt("ALTER TABLE $table ADD COLUMN later varchar");
        table.silt("UPDATE $table SET id = 7, later = 'x' WHERE id = 2");

        // First, since Spark has not opened the table yet and so takes the compaction file
        table.silt("ALTER TABLE $table EXECUTE compact_log");
        assertThat(table.spark(ROWS)).isEqualTo(table.silt(ROWS));
        table.silt("ALTER TABLE $table EXECUTE restore(version => 1)");
        assertThat(table.spark("SELECT *, _metadata.row_id FROM $table ORDER BY id")).isEqualTo(table.silt("SELECT *, \"$row_id\" FROM $table ORDER BY id"));
        assertThat(vacuum(table)).doesNotContain("[deleted_files, 0]");
        table.silt("ALTER TABLE $table EXECUTE verify");
        assertThat(table.spark(ROWS)).isEqualTo(expected);
        table.silt("ALTER TABLE $table EXECUTE checkpoint");
        assertThat(table.copyFromCheckpoint().spark(ROWS)).isEqualTo(expected);
        assertThat(table.spark("DESCRIBE HISTORY $table").reversed().toString()).containsSubsequence("COMPACT LOG", "RESTORE", "VACUUM START", "VACUUM END", "VERIFY", "CHECKPOINT");

        other.silt("CALL system.clone_table('test', '$table', 'test', '%s')".formatted(table.name()));
        assertThat(other.spark(ROWS)).isEqualTo(expected);
        other.spark("DELETE FROM $table WHERE id = 3");
        assertThat(other.silt(ROWS)).isEqualTo(other.spark(ROWS)).hasSize(3);
        assertThat(table.silt(ROWS)).isEqualTo(expected);
    }

    @Test
    void testSiltAfterSpark()
    {
        table.spark("""
                CREATE TABLE $table USING delta PARTITIONED BY (part) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')
                AS SELECT id, IF(id < 5, 'a b%/é+', 'x') part FROM range(1, 7)""");
        table.silt("DELETE FROM $table WHERE id IN (1, 5)");
        List<String> expected = table.silt(ROWS);
        table.silt("UPDATE $table SET id = 7 WHERE id = 2");
        table.spark("RESTORE TABLE $table TO VERSION AS OF 1");
        assertThat(table.silt(ROWS)).isEqualTo(expected);
        table.silt("ALTER TABLE $table SET PROPERTIES extra_properties_list = ARRAY['delta.deletedFileRetentionDuration=interval 0 hours']");
        table.spark("VACUUM $table");
        assertThat(table.silt(ROWS)).isEqualTo(expected);
        assertThatThrownBy(() -> table.silt("ALTER TABLE $table EXECUTE restore(version => 2)")).hasMessageContaining("is missing");
        assertThat(vacuum(table)).contains("[deleted_files, 0]");

        other.spark("CREATE TABLE $table SHALLOW CLONE delta.`%s`".formatted(table.folder()));
        assertThat(other.silt(ROWS)).isEqualTo(expected);
        Engines ours = new Engines(silt, spark);
        ours.silt("CALL system.clone_table('test', '$table', 'test', '%s')".formatted(table.name()));
        assertThat(clonedPaths(ours)).isEqualTo(clonedPaths(other));
        other.silt("DELETE FROM $table WHERE id IN (3, 6)");
        vacuum(other);
        assertThat(other.spark(ROWS)).isEqualTo(other.silt(ROWS)).hasSize(2);
        other.silt("DROP TABLE $table");
        assertThat(table.silt("ALTER TABLE $table EXECUTE verify")).contains("[verified_files, 2]", "[verified_deletion_vectors, 2]");
    }

    @Test
    void testConversions()
    {
        for (Engines each : List.of(table, other)) {
            spark.sql("""
                    CREATE TABLE %s USING parquet PARTITIONED BY (part, day) LOCATION '%s'
                    AS SELECT id, CAST(id / -4 AS DECIMAL(30, 2)) amount, timestamp_micros(id) at, IF(id = 1, double('NaN'), id) x, named_struct('a', array(id), 's', repeat('é', 40)) r,
                        map('k', id) m, CASE id %% 3 WHEN 0 THEN 'a b/c=%%é+:' WHEN 1 THEN '007' END part, DATE '2020-02-29' day FROM range(6)""".formatted(each.name(), each.folder()));
        }
        List<String> expected = spark.sql("SELECT * FROM %s ORDER BY id".formatted(table.name()));
        table.silt("CALL system.convert_table('test', '$table', 'file://%s')".formatted(table.folder()));
        spark.sql("CONVERT TO DELTA parquet.`%s` PARTITIONED BY (part STRING, day DATE)".formatted(other.folder()));

        String all = "SELECT * FROM $table ORDER BY id";
        assertThat(table.spark(all)).isEqualTo(expected).isEqualTo(table.silt(all)).isEqualTo(other.silt(all));
        String filtered = "SELECT id FROM $table WHERE (x > 4 AND id = 1) OR (amount <= -1.25 AND r.s > 'é') ORDER BY id";
        assertThat(table.spark(filtered)).containsExactly("[1]", "[5]");
    }

    private static List<String> clonedPaths(Engines clone)
    {
        return clone.log().actions(0, "add").stream().map(add -> add.get("path") + " " + add.at("/deletionVector/pathOrInlineDv")).sorted().toList();
    }

    private List<String> vacuum(Engines target)
    {
        Session session = Session.builder(silt.runner().getDefaultSession()).setCatalogSessionProperty("delta", "vacuum_min_retention", "0s").build();
        return silt.runner().execute(session, "ALTER TABLE %s EXECUTE vacuum(retention => '0s')".formatted(target.name())).getMaterializedRows().stream().map(Object::toString).toList();
    }
}
