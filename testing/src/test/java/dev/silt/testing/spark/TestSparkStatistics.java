package dev.silt.testing.spark;

import dev.silt.testing.TestingSilt;
import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

final class TestSparkStatistics
{
    private final Engines table = new Engines(TestingSilt.shared(), Spark.shared());

    @Test
    void sparkSkipsByTheStatisticsThatAnalyzeFilledIn()
    {
        table.spark("""
                CREATE TABLE $table USING delta PARTITIONED BY (part) TBLPROPERTIES ('delta.dataSkippingNumIndexedCols' = '0',
                'delta.enableDeletionVectors' = 'true', 'delta.enableRowTracking' = 'true', 'delta.columnMapping.mode' = 'name')
                AS SELECT id, id DIV 10 part, named_struct('text', concat(repeat('x', 40), id)) r FROM range(0, 30, 1, 1)""");
        table.silt("DELETE FROM $table WHERE id IN (0, 19)");
        table.silt("ALTER TABLE $table SET PROPERTIES extra_properties = MAP(ARRAY['delta.dataSkippingNumIndexedCols'], ARRAY['32'])");
        String rows = "SELECT id, r.text, _metadata.row_id, _metadata.row_commit_version FROM $table ORDER BY id";
        List<String> before = table.spark(rows);

        table.silt("ANALYZE $table");
        assertThat(table.silt("SELECT data.id.min, data.id.max, deleted_count FROM \"$table$files\" ORDER BY 1")).containsExactly("[0, 9, 1]", "[10, 19, 1]", "[20, 29, 0]");
        assertThat(table.spark(rows)).hasSize(28).isEqualTo(before);
        assertThat(table.spark("SELECT id FROM $table WHERE id IN (0, 9, 19) OR r.text = concat(repeat('x', 40), 25) ORDER BY id")).containsExactly("[9]", "[25]");
        assertThat(table.spark("SELECT count(*), min(id) FROM $table")).containsExactly("[28, 1]");
    }
}
