package dev.silt.testing.spark;

import dev.silt.testing.TestingSilt;
import org.junit.jupiter.api.Test;

import java.util.Arrays;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Real Spark commits to a file while Silt is about to.
 */
final class TestSparkRaces
{
    private final TestingSilt silt = TestingSilt.shared();
    private final Engines table = new Engines(silt, Spark.shared());

    @Test
    void changesToOtherRowsAreFollowedAndChangesToTheSameConflict()
    {
        table.silt("""
                CREATE TABLE $table (id, n) WITH (change_data_feed_enabled = true, extra_properties_list = ARRAY['delta.enableRowTracking=true'])
                AS SELECT id, 0 FROM UNNEST(sequence(1, 6)) t(id)""");
        String upsert = "MERGE INTO $table t USING (SELECT * FROM (VALUES %s) AS v(id)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 0)";
        race(upsert.formatted("(1), (8), (10)"), "UPDATE $table SET n = 2 WHERE id = 2", "DELETE FROM $table WHERE id = 3", upsert.formatted("(4), (7), (9)"));
        assertTrinoExceptionThrownBy(() -> race("UPDATE $table SET n = 9 WHERE id = 5", "DELETE FROM $table WHERE id = 5"))
                .hasErrorCode(TRANSACTION_CONFLICT)
                .hasMessageContaining("version 5");
        assertTrinoExceptionThrownBy(() -> race(upsert.formatted("(11)"), upsert.formatted("(11)"))).hasErrorCode(TRANSACTION_CONFLICT).hasMessageContaining("version 6");

        assertThat(table.spark("SELECT id, n FROM $table ORDER BY id")).containsExactly("[1, 1]", "[2, 2]", "[4, 1]", "[6, 0]", "[7, 0]", "[8, 0]", "[9, 0]", "[10, 0]", "[11, 0]");
        assertThat(table.spark("SELECT id, _metadata.row_id FROM $table ORDER BY id")).isEqualTo(table.silt("SELECT id, \"$row_id\" FROM $table ORDER BY id"));
        assertThat(table.spark("SELECT id, _change_type FROM table_changes('$table', 4, 4)"))
                .containsExactlyInAnyOrder("[1, update_preimage]", "[1, update_postimage]", "[8, insert]", "[10, insert]");
    }

    private void race(String ours, String... theirs)
    {
        silt.interrupting(table.name(), TestingSilt::isCommit, () -> Arrays.stream(theirs).forEach(table::spark), () -> table.silt(ours));
    }
}
