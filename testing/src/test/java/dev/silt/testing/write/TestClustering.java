package dev.silt.testing.write;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.testing.LogFixture;
import io.trino.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Z-order, and the Hilbert clustering of clustered tables.
 */
final class TestClustering
        extends OptimizeTest
{
    // x is even and y is skewed; they are independent of each other and of the order of the rows
    private static final String POINTS = """
            SELECT id, mod(abs(from_big_endian_64(xxhash64(to_big_endian_64(id)))), 1000000) x,
                format('https://example.com/%%09d', CAST(pow(mod(abs(from_big_endian_64(xxhash64(to_big_endian_64(-id)))), 100000), 2) / 10 AS bigint)) y
            FROM (SELECT high * 1000 + low id FROM UNNEST(sequence(%s, %s)) a(high), UNNEST(sequence(1, 1000)) b(low))""";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void testPointFilterReadsAtMostTwentyOfHundredFiles(boolean liquid)
    {
        String table = create((liquid ? "WITH (clustered_by = ARRAY['x', 'y']) AS " : "AS ") + POINTS, 0, 29);
        execute("INSERT INTO %s " + POINTS, table, 30, 59);
        String form = liquid ? "" : "(zorder_by => ARRAY['x', 'y'])";
        Object checksum = scalar("SELECT to_hex(checksum((id, x, y))) FROM " + table);
        Session session = Session.builder(inFiles(table, 100)).setCatalogSessionProperty("delta", "max_split_size", "100kB").build();

        assertThat(optimize(session, table, form)).containsEntry(ADDED, 100L);

        assertThat(scalar("SELECT to_hex(checksum((id, x, y))) FROM " + table)).isEqualTo(checksum);
        for (String column : List.of("x", "y")) {
            assertThat(mostOverlappingFiles(table, column)).isBetween(8L, 20L);
            String value = column.equals("x") ? "500000" : "'https://example.com/000250000'";
            assertThat(dataFilesRead(folder(table), "SELECT sum(id) FROM %s WHERE %s = %s", table, column, value)).hasSizeBetween(1, 20);
        }
        assertThat(committed(table, "add")).allSatisfy(add -> assertThat(ActionJson.parse("stats", add.get("stats").asText()).get("numRecords").asLong()).isBetween(250L, 1000L));
        assertHealthy(session, table, form);
    }

    @Test
    void testSortsMoreThanFitsInMemory()
    {
        String table = newName();
        execute(sessionWith("parquet_writer_row_group_max_row_count", "100"), "CREATE TABLE %s AS SELECT id, x, rpad(y, 12000, ' ') y FROM (" + POINTS + ")", table, 0, 3);
        int before = storedFiles(table).size();

        List<String> requests = requests(folder(table), () -> optimize(smallMemory("1GB"), table, "(zorder_by => ARRAY['x'])"));

        // More runs than one merge takes
        assertThat(requests).filteredOn(request -> request.matches("WRITE part-.*")).hasSizeGreaterThan(35);
        assertThat(storedFiles(table)).hasSize(before + 1);
        assertThat(execute("SELECT x FROM " + table).getOnlyColumn().map(Long.class::cast).toList()).hasSize(4000).isSorted();
        assertThat(scalar("SELECT count(DISTINCT id) FROM " + table)).isEqualTo(4000L);
    }

    @Test
    void testClustersOnlyWhatIsNew()
    {
        String table = create("WITH (clustered_by = ARRAY['x', 'y']) AS " + POINTS, 0, 9);
        Session session = inFiles(table, 10);
        optimize(session, table, "");
        assertThat(committed(table, "add")).hasSize(10).allSatisfy(add -> {
            assertThat(add.get("clusteringProvider").asText()).isEqualTo("liquid");
            assertThat(add.at("/tags/ZCUBE_ZORDER_BY").asText()).isEqualTo("[\"x\",\"y\"]");
        });
        assertThat(cubes(table)).hasSize(1);
        assertThat(commitInfo(table).at("/operationParameters/clusterBy").asText()).isEqualTo("[\"x\",\"y\"]");
        Set<String> first = cubes(table);

        // A file with many deleted rows is copied, and stays in its cube
        execute("DELETE FROM %1$s WHERE id %% 2 = 0 AND \"$path\" = '%2$s'", table, scalar("SELECT min(\"$path\") FROM " + table));
        assertThat(optimize(session, table, "")).containsEntry(REWRITTEN, 1L);
        assertThat(cubes(table)).isEqualTo(first);

        execute("INSERT INTO %s " + POINTS, table, 10, 12);
        assertThat(optimize(session, table, "")).containsEntry(REWRITTEN, 1L).containsEntry(ADDED, 3L);
        assertHealthy(session, table, "");

        // The new rows outweigh the small cube, but with it not the large one
        execute("INSERT INTO %s " + POINTS, table, 13, 16);
        assertThat(optimize(session, table, "")).containsEntry(REWRITTEN, 4L);
        execute("INSERT INTO %s " + POINTS, table, 17, 21);
        long files = fileCount(table);
        assertThat(optimize(session, table, "")).containsEntry(REWRITTEN, files);
        assertKernelAgrees(table);
    }

    @Test
    void testLeavesOtherClusteringsUnlessFull()
    {
        String table = create("WITH (clustered_by = ARRAY['x']) AS SELECT 1 x, 2 y");
        optimize(table, "");
        execute("INSERT INTO %s VALUES (3, 4)", table);
        ObjectNode add = getOnlyElement(committed(table, "add"));
        log(table).commit(LogFixture.line("add", add.put("clusteringProvider", "other").put("dataChange", false)));
        execute("ALTER TABLE %s SET PROPERTIES clustered_by = ARRAY['y']", table);
        assertHealthy(table, "");
        assertThat(optimize(table, "(rewrite_all => true)")).containsEntry(REWRITTEN, 2L).containsEntry(ADDED, 1L);

        execute("ALTER TABLE %s SET PROPERTIES clustered_by = ARRAY[]", table);
        execute("INSERT INTO %s VALUES (5, 6)", table);
        assertThat(optimize(table, "")).containsEntry(REWRITTEN, 2L);
        assertThat(getOnlyElement(committed(table, "add")).has("clusteringProvider")).isFalse();
    }

    @Test
    void testEachPartitionHasItsOwnOrder()
    {
        String table = create("WITH (partitioned_by = ARRAY['p']) AS SELECT *, x / 250000 p FROM (" + POINTS + ")", 0, 15);
        Session session = inFiles(table, 15);
        String form = "(zorder_by => ARRAY['x'])";
        assertThat(optimize(session, table, form)).containsEntry(ADDED, 16L);
        assertThat(mostOverlappingFiles(table, "x")).isEqualTo(1);

        execute("INSERT INTO %s VALUES (0, 0, 'y', 0)", table);
        assertThat(optimize(session, table, form)).containsEntry(REWRITTEN, 5L);
        assertThat(scalar("SELECT count_if(p = x / 250000) FROM " + table)).isEqualTo(16_001L);
    }

    @Test
    void testOneValueFillsSeveralFiles()
    {
        String table = create("(id bigint, x double, y varchar)");
        IntStream.range(0, 4).forEach(part -> execute("INSERT INTO %s SELECT id, IF(id %% 100 = 0, nan()), rpad('', 300, 'y') || y FROM (" + POINTS + ")", table, part, part));
        assertThat(optimize(inFiles(table, 4), table, "(zorder_by => ARRAY['x', 'y'])")).containsEntry(ADDED, 4L);
        assertThat(rows("SELECT count(DISTINCT id), count(x) FROM " + table)).containsExactly("[4000, 40]");
    }

    private Session inFiles(String table, int count)
    {
        long bytes = (long) scalar("SELECT sum(size) FROM (SELECT DISTINCT \"$path\", \"$file_size\" size FROM %s)", table);
        return sessionWith("target_max_file_size", Math.ceilDiv(bytes, count) + "B");
    }

    /**
     * The most files that a filter on any one value has to read.
     */
    private long mostOverlappingFiles(String table, String column)
    {
        return (long) scalar("""
                WITH bounds AS (SELECT min(%2$s) low, max(%2$s) high FROM %1$s GROUP BY "$path")
                SELECT max(n) FROM (SELECT count(*) n FROM (SELECT DISTINCT low point FROM bounds) JOIN bounds ON point BETWEEN low AND high GROUP BY point)""", table, column);
    }

    private Set<String> cubes(String table)
    {
        return committed(table, "add").stream().map(add -> add.at("/tags/ZCUBE_ID").textValue()).collect(toImmutableSet());
    }
}
