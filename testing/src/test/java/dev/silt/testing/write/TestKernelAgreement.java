package dev.silt.testing.write;

import dev.silt.testing.KernelReader;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Delta Kernel must read what Silt reads, after each kind of write.
 */
final class TestKernelAgreement
        extends SqlTest
{
    private static final String ALL_TYPES = """
            SELECT n id, n % 3 part, n % 2 = 0 bool, CAST(n % 100 AS tinyint) tiny, CAST(-n AS smallint) small, CAST(n AS int) regular,
                CAST(n / 3.0 AS real) single, IF(n = 5, nan(), n / 7e0) twice, CAST(n / 8.0 AS decimal(9, 3)) d9, CAST(-n / 8.0 AS decimal(18, 4)) d18,
                CAST(n * DECIMAL '1234567890123456789012.5' AS decimal(38, 10)) d38, NULLIF('é😀' || CAST(n AS varchar), 'é😀4') string, to_big_endian_64(n) bytes,
                date_add('day', n, DATE '1969-12-01') day, date_add('hour', n, TIMESTAMP '1969-12-31 20:00:00.123456 Asia/Kathmandu') instant,
                date_add('hour', n, TIMESTAMP '2018-04-01 00:30:00.999999') wall, IF(n % 5 > 0, ARRAY[n, NULL]) list, MAP(ARRAY['a', 'b'], ARRAY[ARRAY[n], NULL]) dictionary,
                IF(n % 4 > 0, CAST(ROW(n, IF(n % 8 > 1, ROW('x', ARRAY[ROW(n)]))) AS row(a bigint, b row(c varchar, d array(row(e bigint)))))) nested
            FROM UNNEST(sequence(FIRST, LAST)) t(n)""";

    @ParameterizedTest
    @CsvSource({"true, false, NONE", "true, true, ID", "false, false, NAME", "false, true, NONE"})
    void afterEachKindOfWrite(boolean vectors, boolean partitioned, String mapping)
    {
        String table = create("WITH (deletion_vectors_enabled = %s, partitioned_by = ARRAY[%s], column_mapping_mode = '%s', checkpoint_interval = 3) AS %s",
                vectors, partitioned ? "'part'" : "", mapping, range(1, 100));
        assertThat(KernelReader.rows(execute("TABLE " + table))).isEqualTo(KernelReader.rows(execute(range(1, 100))));
        assertKernelAgrees(table, 100);

        execute("INSERT INTO %s %s", table, range(101, 150));
        assertKernelAgrees(table, 150);
        execute("DELETE FROM %s WHERE id %% 10 = 0", table);
        assertKernelAgrees(table, 135);
        execute("UPDATE %s SET string = 'updated', part = part + 1 WHERE id %% 10 = 1", table);
        assertKernelAgrees(table, 135);
        execute("""
                MERGE INTO %s t USING UNNEST(sequence(141, 160)) s(id) ON t.id = s.id
                WHEN MATCHED AND s.id < 145 THEN DELETE
                WHEN MATCHED THEN UPDATE SET regular = -regular
                WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)""", table);
        assertKernelAgrees(table, 142);
        execute("DELETE FROM %s WHERE id BETWEEN 2 AND 100", table);
        assertKernelAgrees(table, 53);
        execute("DELETE FROM %s WHERE part = 1", table);
        assertQuery("SELECT id, regular, string FROM %s WHERE id IN (1, 101, 147, 150)", table)
                .matches("VALUES (BIGINT '1', 1, 'updated'), (101, 101, 'updated'), (147, -147, 'é😀147'), (150, NULL, NULL)");

        LogFixture log = new LogFixture(folder(table));
        assertThat(log.actions(2, "add").stream().anyMatch(add -> add.has("deletionVector"))).isEqualTo(vectors);
        for (long version = 0; version <= 6; version++) {
            assertThat(KernelReader.rows(folder(table), version)).isEqualTo(KernelReader.rows(execute("SELECT * FROM rival.test.%s FOR VERSION AS OF %s", table, version)));
        }

        List<String> expected = KernelReader.rows(execute("TABLE " + table));
        silt.awaitCheckpoints();
        assertThat(log.fileNames()).contains("00000000000000000003.checkpoint.parquet", "00000000000000000006.checkpoint.parquet");
        log.deleteBefore(6);
        assertThat(KernelReader.rows(folder(table))).isEqualTo(expected);
        assertThat(KernelReader.rows(execute("TABLE " + register(folder(table))))).isEqualTo(expected);
    }

    @Test
    void partitionValuesOfEveryType()
    {
        String rows = """
                VALUES (1, true, TINYINT '-1', 2, REAL '0.1', 1e-9, DECIMAL '1.50', DECIMAL '-12345678901234567890.10', 'a b/c=d%20:é', DATE '0001-01-01', TIMESTAMP '2024-06-30 23:59:59.999999'),
                    (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
                    (3, false, TINYINT '0', 0, REAL '0', 1e300, DECIMAL '0.00', DECIMAL '0', lpad('', 400, '..'), DATE '9999-12-31', TIMESTAMP '1969-12-31 00:00:00.000000')""";
        String table = create("(id, a, b, c, d, e, f, g, h, i, j) WITH (partitioned_by = ARRAY['j', 'i', 'h', 'g', 'f', 'e', 'd', 'c', 'b', 'a']) AS " + rows);
        assertQuery("TABLE " + table).matches(rows);
        assertKernelAgrees(table, 3);
    }

    @Test
    void kernelSkipsFilesByOurStatistics()
    {
        String table = create("AS SELECT 1 id, lpad('', 40, 'a') || '😀' text");
        execute("INSERT INTO %s VALUES (2, 'b')", table);
        assertThat(KernelReader.rowsOfFilesMatching(folder(table), new Predicate("=", new Column("id"), Literal.ofInt(2)))).containsExactly("[2, 'b']");
        assertThat(KernelReader.rowsOfFilesMatching(folder(table), new Predicate("=", new Column("text"), Literal.ofString("a".repeat(40) + "😀"))))
                .containsExactly("[1, '" + "a".repeat(40) + "😀']");
    }

    private static String range(int first, int last)
    {
        return ALL_TYPES.replace("FIRST", Integer.toString(first)).replace("LAST", Integer.toString(last));
    }

    private void assertKernelAgrees(String table, int rowCount)
    {
        assertThat(KernelReader.rows(folder(table))).hasSize(rowCount).isEqualTo(KernelReader.rows(execute("TABLE " + table)));
    }
}
