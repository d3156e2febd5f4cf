package dev.silt.testing.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.testing.TestingSilt;
import org.junit.jupiter.api.Test;

import java.util.List;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Real Spark and Silt optimize one table in turn, and each reads the same rows and row ids after the other.
 */
final class TestSparkOptimize
{
    private static final String PROPERTIES = "column_mapping_mode = 'NAME', change_data_feed_enabled = true, extra_properties_list = ARRAY['delta.enableRowTracking=true']";
    private static final String ROWS = "SELECT id, id * 37 %% 101 x, IF(id %% 2 = 0, 'a b') p, CAST(ROW(-id) AS row(\"the y\" bigint)) r FROM UNNEST(sequence(%s, %s)) t(id)";

    private final Engines table = new Engines(TestingSilt.shared(), Spark.shared());
    private List<String> expected;

    @Test
    void testCompactionPurgingAndZOrder()
    {
        table.silt("CREATE TABLE $table WITH (partitioned_by = ARRAY['p'], %s) AS %s".formatted(PROPERTIES, ROWS.formatted(1, 100)));
        change("INSERT INTO $table " + ROWS.formatted(101, 200));
        change("DELETE FROM $table WHERE id % 7 = 0");
        bySilt("");
        change("DELETE FROM $table WHERE id = 1");
        bySilt("(deleted_fraction => 0)");
        bySilt("(zorder_by => ARRAY['x', 'r.the y'])");
        assertThat(table.spark("SELECT count(*) FROM table_changes('$table', %s)".formatted(table.log().latestVersion() - 1))).containsExactly("[0]");

        change("UPDATE $table SET x = -1 WHERE id < 10");
        bySpark("REORG TABLE $table APPLY (PURGE)");
        bySpark("OPTIMIZE $table");
        bySpark("OPTIMIZE $table ZORDER BY (x, id)");
    }

    @Test
    void testLiquidClustering()
    {
        table.silt("CREATE TABLE $table WITH (clustered_by = ARRAY['x', 'r.`the y`'], %s) AS %s".formatted(PROPERTIES, ROWS.formatted(1, 100)));
        remember();
        bySilt("");
        JsonNode ours = getOnlyElement(added()).get("tags");

        // Spark takes the files for clustered, and goes on when there are new ones
        long version = table.log().latestVersion();
        table.spark("OPTIMIZE $table");
        assertThat(table.log().latestVersion()).isEqualTo(version);
        change("INSERT INTO $table " + ROWS.formatted(101, 200));
        bySpark("OPTIMIZE $table");
        assertThat(table.log().actions(version + 2, "remove")).hasSize(2);
        assertThat(getOnlyElement(added()).at("/tags/ZCUBE_ZORDER_BY")).isEqualTo(ours.get("ZCUBE_ZORDER_BY"));

        // And so does Silt
        assertThat(table.silt("ALTER TABLE $table EXECUTE optimize")).contains("[rewritten_data_files_count, 0]");
        change("INSERT INTO $table " + ROWS.formatted(201, 300));
        assertThat(bySilt("")).contains("[rewritten_data_files_count, 2]");
    }

    private void change(String sql)
    {
        table.silt(sql);
        remember();
    }

    private void remember()
    {
        expected = inSilt();
    }

    private List<String> bySilt(String form)
    {
        List<String> result = table.silt("ALTER TABLE $table EXECUTE optimize" + form);
        assertThat(result).doesNotContain("[added_data_files_count, 0]");
        assertThat(table.spark("SELECT id, x, p, r, _metadata.row_id, _metadata.row_commit_version FROM $table")).containsExactlyInAnyOrderElementsOf(expected);
        return result;
    }

    private void bySpark(String sql)
    {
        long before = table.log().latestVersion();
        table.spark(sql);
        assertThat(table.log().latestVersion()).isEqualTo(before + 1);
        assertThat(inSilt()).containsExactlyInAnyOrderElementsOf(expected);
    }

    private List<String> inSilt()
    {
        return table.silt("SELECT id, x, p, r, \"$row_id\", \"$row_commit_version\" FROM $table");
    }

    private List<ObjectNode> added()
    {
        return table.log().actions(table.log().latestVersion(), "add");
    }
}
