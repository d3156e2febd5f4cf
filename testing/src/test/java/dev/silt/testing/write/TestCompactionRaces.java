package dev.silt.testing.write;

import dev.silt.testing.ObservedFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Optimize against statements on its inputs, in both orders. The statement that commits second has written all its files by the time the first runs.
 */
final class TestCompactionRaces
        extends WriteTest
{
    private static final String OPTIMIZE = "ALTER TABLE %s EXECUTE optimize";
    private static final String CLUSTER = "ALTER TABLE %s EXECUTE optimize(zorder_by => ARRAY['n', 'id'])";
    private static final List<String> CHANGES = List.of("DELETE FROM %s WHERE id = 2", UPSERT.formatted("4, 20"), "DELETE FROM %s WHERE id > 6 AND id < 10");
    private static final String CHANGED_ROWS = "(1, 9), (3, 7), (4, 7), (5, 5), (6, 4), (20, 0)";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void optimizeFollowsTheDeletionsOfWinners(boolean vectors)
    {
        for (String optimize : List.of(OPTIMIZE, CLUSTER)) {
            String table = threeFiles(vectors);
            List<String> rowIds = rowIds(table);
            execute("INSERT INTO %s VALUES (99, 0)", table);
            race(table, optimize, CHANGES.toArray(String[]::new));
            assertRows(table, CHANGED_ROWS + ", (99, 0)");
            assertThat(commitInfo(table).get("operation").asText()).isEqualTo("OPTIMIZE");
            assertThat(committed(table, "add")).noneMatch(add -> add.get("dataChange").asBoolean());
            assertThat(rowIds).containsAll(rowIds(table));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deletionsFollowTheirRowsThroughOptimize(boolean vectors)
    {
        for (String optimize : List.of(OPTIMIZE, CLUSTER)) {
            String table = threeFiles(vectors);
            List<String> rowIds = rowIds(table);
            for (String change : CHANGES.subList(0, 2)) {
                execute("INSERT INTO %s VALUES (99, 0)", table);
                beforeCommit(table, change, optimize);
            }
            execute("DELETE FROM %s WHERE id = 99 OR id BETWEEN 7 AND 9", table);
            assertRows(table, CHANGED_ROWS);
            assertThat(rowIds).containsAll(rowIds(table));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStatementFollowsAnOptimizeThatWasRebasedItself(boolean vectors)
    {
        String table = threeFiles(vectors);
        onFirst(table, TestCompactionRaces::isFileWrite, () -> race(table, CLUSTER, "DELETE FROM %s WHERE id = 2"), "UPDATE %s SET n = 0 WHERE id = 8");
        assertRows(table, "(1, 9), (3, 7), (4, 6), (5, 5), (6, 4), (7, 3), (8, 0), (9, 1)");
    }

    @Test
    void theRowsOfAFileThatIsDeletedWholeAreFollowed()
    {
        String table = threeFiles(true);
        beforeCommit(table, "DELETE FROM %s WHERE id + 0 BETWEEN 4 AND 7", CLUSTER);
        assertRows(table, "(1, 9), (2, 8), (3, 7), (8, 2), (9, 1)");
    }

    @Test
    void aLargeClusteringKeepsItsMovesInStorage()
    {
        String table = create("(id, n) AS SELECT id, CAST(id * 7919 % 9973 AS integer) FROM UNNEST(sequence(1, 9000)) t(id)");
        execute("INSERT INTO %s VALUES (0, 0)", table);
        onFirst(table, TestCompactionRaces::isFileWrite, () -> race(table, CLUSTER, "DELETE FROM %s WHERE id %% 3 = 1"), "DELETE FROM %s WHERE id %% 3 = 2");
        assertThat(folder(table).toFile().list()).anyMatch(name -> name.startsWith("row_moves"));
        assertThat(rows("SELECT id %% 3, count(*) FROM %s GROUP BY 1", table)).containsExactly("[0, 3001]");
    }

    @Test
    void deletionsThatEndWithABlockOfTheBitmapTakeNoOtherRows()
    {
        String table = create("AS SELECT 1000 * a + b id FROM UNNEST(sequence(0, 99)) t(a), UNNEST(sequence(0, 999)) u(b)");
        execute("INSERT INTO %s VALUES -1", table);
        // The rows at the first 65,536 positions of the large file
        beforeCommit(table, "DELETE FROM %s WHERE id BETWEEN 0 AND 65535", OPTIMIZE);
        assertThat(scalar("SELECT count(DISTINCT id) FROM " + table)).isEqualTo(34_465L);
    }

    @Test
    void theRulesStillHoldForRowsThatHaveMoved()
    {
        String table = threeFiles(true);
        assertTrinoExceptionThrownBy(() -> beforeCommit(table, "UPDATE %s SET n = 0 WHERE id = 5", OPTIMIZE, "DELETE FROM %s WHERE id = 5")).hasErrorCode(TRANSACTION_CONFLICT);
        execute("INSERT INTO %s VALUES (99, 0)", table);
        assertTrinoExceptionThrownBy(() -> beforeCommit(table, "INSERT INTO %1$s SELECT 50, n FROM %1$s WHERE id = 6", OPTIMIZE, "DELETE FROM %s WHERE id = 6"))
                .hasMessageContaining("rows that this statement read");
    }

    @Test
    void anotherServersCompactionStopsOnlyAStatementThatDeletesFromIt()
    {
        String table = threeFiles(true);
        race(table, "INSERT INTO %1$s SELECT 50, n FROM %1$s WHERE id = 6", OPTIMIZE);
        assertLoses(table, "DELETE FROM %s WHERE id = 2", "moved rows that this statement changes", OPTIMIZE);
    }

    @Test
    void theSecondOfTwoOptimizesLeavesNothingBehind()
    {
        String table = threeFiles(true);
        assertLoses(table, OPTIMIZE, "left none of the files", OPTIMIZE);
        assertThat(folder(table).toFile().list()).filteredOn(name -> name.endsWith(".parquet")).hasSize(4);
    }

    /**
     * Runs statements on the same server while ours writes its first file.
     */
    private void beforeCommit(String table, String ours, String... theirs)
    {
        onFirst(table, TestCompactionRaces::isFileWrite, () -> Arrays.stream(theirs).forEach(statement -> execute(statement, table)), ours);
    }

    private static boolean isFileWrite(ObservedFileSystem.Request request)
    {
        return request.kind() == ObservedFileSystem.Kind.WRITE && !request.path().contains("_delta_log");
    }

    private List<String> rowIds(String table)
    {
        return rows("SELECT id, \"$row_id\" FROM %s WHERE id < 10", table);
    }

    private String threeFiles(boolean vectors)
    {
        String table = create("(id integer, n integer) WITH (deletion_vectors_enabled = %s, %s)", vectors, properties("delta.enableRowTracking=true"));
        IntStream.of(1, 4, 7).forEach(first -> execute("INSERT INTO %s SELECT id, 10 - id FROM UNNEST(sequence(%s, %s)) t(id)", table, first, first + 2));
        return table;
    }
}
