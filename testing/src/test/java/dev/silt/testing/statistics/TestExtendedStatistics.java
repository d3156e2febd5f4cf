package dev.silt.testing.statistics;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.action.ActionJson;
import io.airlift.slice.Slices;
import io.airlift.stats.cardinality.HyperLogLog;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

final class TestExtendedStatistics
        extends StatisticsTest
{
    private static final String TEN_ROWS = "SELECT n id, 'k' || CAST(mod(n, 3) AS varchar) kind FROM UNNEST(sequence(%s, %<s + 9)) t(n)";

    @Test
    void writesAreCounted()
    {
        String table = create("WITH (partitioned_by = ARRAY['kind']) AS " + TEN_ROWS, 1);
        assertThat(distinctValues(table)).containsExactly("id=10", "kind=3");
        assertThat(analyze(table, "")).isZero();
        execute("INSERT INTO " + table + " " + TEN_ROWS, 6);
        assertThat(distinctValues(table)).containsExactly("id=15", "kind=3");
        assertThat(storedDistinctValues(table)).containsExactly("id=15", "kind=3");
        assertThat(distinctValues("(SELECT kind FROM %s WHERE kind = 'k1')".formatted(table))).containsExactly("kind=1");
        assertThat(sizes(table)).containsExactly("id=?", "kind=40");

        // Counting rows again does not make them larger
        analyze(table, "");
        assertThat(sizes(table)).containsExactly("id=?", "kind=40");
    }

    @Test
    void everyTypeCanBeWrittenAndAnalyzed()
    {
        String table = create("""
                AS SELECT true a, TINYINT '1' b, REAL '1' c, nan() d, 1.5 e, CAST(1 AS decimal(30, 2)) f, CAST('x' AS char(3)) g, X'01' h, current_date i,
                localtimestamp(3) j, current_timestamp k, CAST(NULL AS bigint) l, ARRAY[1] m, MAP(ARRAY[1], ARRAY[2]) n, CAST(ROW(1) AS row(x integer)) o, CAST(1 AS variant) p""");
        List<String> expected = ImmutableList.of("a=1", "b=1", "c=1", "d=1", "e=1", "f=1", "g=1", "h=1", "i=1", "j=1", "k=1", "l=0", "m=?", "n=?", "o=?", "p=?");
        assertThat(distinctValues(table)).isEqualTo(expected);
        execute("INSERT INTO %1$s TABLE %1$s", table);
        assertThat(analyze(table, "mode = 'full_refresh'")).isEqualTo(2);
        assertThat(storedDistinctValues(table)).isEqualTo(expected);
        assertThat(analyze(create("AS SELECT ARRAY[1] a"), "")).isOne();
        assertThat(analyze(create("(id bigint)"), "")).isZero();
    }

    @Test
    void analyzeReadsOnlyNewFiles()
    {
        String table = create("(id bigint, kind varchar)");
        execute(uncounted, "INSERT INTO " + table + " " + TEN_ROWS, 1);
        assertThat(distinctValues(table)).containsExactly("id=?", "kind=?");
        assertThat(analyze(table, "")).isEqualTo(10);
        execute("MERGE INTO %s t USING (VALUES 11, 12) s(id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'new')", table);
        assertThat(analyze(table, "")).isEqualTo(2);
        assertThat(analyze(table, "")).isZero();
        assertThat(storedDistinctValues(table)).containsExactly("id=12", "kind=4");

        execute("DELETE FROM %s WHERE kind = 'k0'", table);
        assertThat(analyze(table, "mode = 'FULL_REFRESH'")).isEqualTo(9);
        assertThat(distinctValues(table)).containsExactly("id=9", "kind=3");
    }

    @Test
    void aSmallWriteDoesNotSpeakForALargeTable()
    {
        String table = create("(id bigint, kind varchar)");
        execute(uncounted, "INSERT INTO " + table + " " + TEN_ROWS, 1);
        execute("INSERT INTO %s VALUES (11, 'k0')", table);
        assertThat(distinctValues(table)).containsExactly("id=?", "kind=?");
        assertThat(analyze(table, "")).isEqualTo(11);
        assertThat(distinctValues(table)).containsExactly("id=11", "kind=3");
    }

    @Test
    void optionsChooseColumnsAndFiles()
    {
        String table = create("AS " + TEN_ROWS, 1);
        analyze(table, "columns = ARRAY['KIND']");
        execute("INSERT INTO " + table + " " + TEN_ROWS, 11);
        assertThat(storedDistinctValues(table)).containsExactly("id=?", "kind=3");
        assertThat(analyze(table, "")).isEqualTo(20);
        assertThat(distinctValues(table)).containsExactly("id=20", "kind=3");

        Object first = scalar("SELECT CAST(min(\"$file_modified_time\") AS varchar) FROM " + table);
        assertThat(analyze(table, "mode = 'full_refresh', files_modified_after = TIMESTAMP '%s'".formatted(first))).isEqualTo(10);
        assertThat(distinctValues(table)).containsExactly("id=10", "kind=3");
        assertThat(analyze(table, "mode = 'full_refresh', files_modified_after = TIMESTAMP '2999-01-01 00:00:00 UTC'")).isZero();
        assertThat(distinctValues(table)).containsExactly("id=?", "kind=?");

        for (String options : ImmutableList.of("columns = ARRAY[]", "columns = ARRAY['nope']", "columns = ARRAY[NULL]", "mode = 'nope'")) {
            assertFails("ANALYZE %s WITH (%s)", table, options).hasErrorCode(StandardErrorCode.INVALID_ANALYZE_PROPERTY);
        }
    }

    @Test
    void rowsThatAreGoneAreForgotten()
    {
        String table = create("WITH (column_mapping_mode = 'NAME') AS " + TEN_ROWS, 1);
        execute("ALTER TABLE %s RENAME COLUMN id TO key", table);
        execute("ALTER TABLE %s DROP COLUMN kind", table);
        execute("ALTER TABLE %s ADD COLUMN kind varchar", table);
        assertThat(distinctValues(table)).containsExactly("key=10", "kind=?");

        execute("TRUNCATE TABLE " + table);
        execute("INSERT INTO %s VALUES (1, 'a'), (1, 'a'), (9, 'a')", table);
        assertThat(storedDistinctValues(table)).containsExactly("key=2", "kind=1");
    }

    @Test
    void aReplacedTablesStatisticsAreNotUsed()
            throws IOException
    {
        String table = create("AS " + TEN_ROWS, 1);
        assertThat(storedDistinctValues(table)).containsExactly("id=10", "kind=3");
        byte[] old = Files.readAllBytes(folder(table).resolve(FILE));

        execute("CREATE OR REPLACE TABLE %s AS SELECT * FROM (VALUES (BIGINT '1', 'a'), (1, 'a'), (9, 'a')) t(id, kind)", table);
        assertThat(distinctValues(table)).containsExactly("id=2", "kind=1");
        assertThat(distinctValues("rival.test." + table)).isIn(ImmutableList.of("id=?", "kind=?"), ImmutableList.of("id=2", "kind=1"));
        execute("CREATE OR REPLACE TABLE %s (id bigint, kind varchar)", table);
        silt.awaitCheckpoints();
        assertThat(folder(table).resolve(FILE)).doesNotExist();

        // As when an engine that knows nothing of the file has replaced the table
        execute(uncounted, "INSERT INTO %s VALUES (1, 'a'), (9, 'a')", table);
        Files.write(folder(table).resolve(FILE), old);
        assertThat(storedDistinctValues(table)).containsExactly("id=?", "kind=?");
    }

    @Test
    void aRestoreAcrossAReplacementUsesNoneOfItsStatistics()
    {
        String table = create("AS " + TEN_ROWS, 1);
        execute("CREATE OR REPLACE TABLE %s AS SELECT BIGINT '1' id, 'a' kind FROM UNNEST(sequence(1, 10))", table);
        execute("ALTER TABLE %s EXECUTE restore(version => 0)", table);
        assertThat(storedDistinctValues(table)).containsExactly("id=?", "kind=?");
        assertThat(analyze(table, "")).isEqualTo(10);
    }

    @Test
    void theBuiltInConnectorsFilesAreReadAndAddedTo()
            throws IOException
    {
        HyperLogLog seven = HyperLogLog.newInstance(4096);
        LongStream.range(0, 7).forEach(seven::add);
        String json = """
                {"modelVersion": 4, "alreadyAnalyzedModifiedTimeMax": "2020-01-01T00:00:00.123Z", "analyzedColumns": ["kind"],
                 "columnStatistics": {"kind": {"totalSizeInBytes": 500, "ndvSummary": "%s"}}}""".formatted(Base64.getEncoder().encodeToString(seven.serialize().getBytes()));
        String table = create("(id bigint, kind varchar)");
        execute(uncounted, "INSERT INTO " + table + " " + TEN_ROWS, 1);
        Path oldName = Files.createDirectory(folder(table).resolve("_delta_log/_starburst_meta")).resolve("extendeded_stats.json");
        Files.writeString(oldName, json);
        assertThat(storedDistinctValues(table)).containsExactly("id=?", "kind=7");
        assertThat(sizes("rival.test." + table)).containsExactly("id=?", "kind=500");

        execute("INSERT INTO rival.test.%s VALUES (11, 'new')", table);
        assertThat(storedDistinctValues(table)).containsExactly("id=?", "kind=8");
        JsonNode stored = ActionJson.MAPPER.readTree(folder(table).resolve(FILE).toFile());
        assertThat(stored.path("modelVersion").asInt()).isEqualTo(4);
        assertThat(stored.path("alreadyAnalyzedModifiedTimeMax").asText()).isEqualTo("2020-01-01T00:00:00.123Z");
        assertThat(stored.path("analyzedColumns")).hasToString("[\"kind\"]");
        assertThat(stored.at("/columnStatistics/kind/totalSizeInBytes").asLong()).isEqualTo(503);
        assertThat(HyperLogLog.newInstance(Slices.wrappedBuffer(Base64.getDecoder().decode(stored.at("/columnStatistics/kind/ndvSummary").asText()))).cardinality()).isEqualTo(8);

        execute("CALL system.drop_extended_stats('TEST', '%s')", table.toUpperCase(ENGLISH));
        assertThat(distinctValues(table)).containsExactly("id=?", "kind=?");
        assertThat(oldName).doesNotExist();

        // Older than the table
        Files.setLastModifiedTime(Files.writeString(folder(table).resolve(FILE), json), FileTime.from(Instant.parse("2020-01-02T00:00:00Z")));
        assertThat(storedDistinctValues(table)).containsExactly("id=?", "kind=?");
    }

    @Test
    void aDamagedFileCostsOnlyTheEstimates()
            throws IOException
    {
        String table = create("AS " + TEN_ROWS, 1);
        silt.awaitCheckpoints();
        String good = Files.readString(folder(table).resolve(FILE));
        for (String damaged : ImmutableList.of("", "{}", "null", good.substring(0, 50), good.replaceFirst("\"ndvSummary\" ?: ?\"", "$0AAAA"), good.replaceFirst("4", "5"))) {
            Files.writeString(folder(table).resolve(FILE), damaged);
            assertThat(storedDistinctValues(table)).containsExactly("id=?", "kind=?");
        }
        assertThat(analyze(table, "")).isEqualTo(10);
        assertThat(storedDistinctValues(table)).containsExactly("id=10", "kind=3");
    }

    @Test
    void aWriteNeitherWaitsForItsStatisticsNorFailsWithThem()
    {
        String table = create("(id bigint, kind varchar)");
        CompletableFuture<Void> acknowledged = new CompletableFuture<>();
        silt.observing(request -> {
            if (request.path().contains(table) && request.path().contains("_meta")) {
                acknowledged.orTimeout(1, TimeUnit.MINUTES).join();
                throw new IOException("no statistics today");
            }
        }, () -> {
            execute("INSERT INTO " + table + " " + TEN_ROWS, 1);
            assertThat(acknowledged.complete(null)).isTrue();
            silt.awaitCheckpoints();
            assertThat(distinctValues(table)).containsExactly("id=10", "kind=3");
            assertFails("ANALYZE " + table).hasMessageContaining(table).hasMessageContaining("no statistics today");
        });
        execute("INSERT INTO " + table + " " + TEN_ROWS, 11);
        assertThat(storedDistinctValues(table)).containsExactly("id=20", "kind=3");
    }

    @Test
    void smallWritesAndWarmQueriesMakeNoRequestForStatistics()
    {
        String table = create("AS SELECT n id FROM UNNEST(sequence(1, 100)) t(n)");
        assertThat(requests(folder(table), () -> {
            execute("INSERT INTO %s VALUES 101", table);
            silt.awaitCheckpoints();
        })).noneMatch(request -> request.endsWith("extended_stats.json"));
        execute("TABLE " + table);
        assertThat(requests(folder(table), () -> distinctValues(table))).hasSizeBetween(1, 2).allMatch(request -> request.startsWith("LIST"));

        execute("CALL system.flush_metadata_cache()");
        assertThat(requests(folder(table), () -> distinctValues(table))).contains("READ " + FILE, "READ _delta_log/%020d.json".formatted(0));
    }

    @Test
    void generatedValuesAreLeftToAnalyze()
    {
        String table = create("(id bigint, twice bigint WITH (generated_as = 'id * 2'))");
        execute("INSERT INTO %s (id) VALUES 1, 2", table);
        assertThat(distinctValues(table)).containsExactly("id=2", "twice=?");
        analyze(table, "");
        assertThat(distinctValues(table)).containsExactly("id=2", "twice=2");
    }

    @Test
    void propertiesTurnStatisticsOff()
    {
        String table = create("AS " + TEN_ROWS, 1);
        silt.awaitCheckpoints();
        silt.createCatalog("plain_statistics", ImmutableMap.of("delta.extended-statistics.enabled", "false", "delta.table-statistics-enabled", "true"));
        assertThat(distinctValues("plain_statistics.test." + table)).containsExactly("id=?", "kind=?");
        assertFails("ANALYZE plain_statistics.test." + table).hasErrorCode(StandardErrorCode.NOT_SUPPORTED).hasMessageContaining("extended_statistics_enabled");
        assertThat(execute(sessionWith("statistics_enabled", "false"), "SHOW STATS FOR " + table).getMaterializedRows().getLast().getField(4)).isNull();

        assertFails("CALL system.flush_metadata_cache(schema_name => 'test')").hasErrorCode(StandardErrorCode.INVALID_PROCEDURE_ARGUMENT);
        assertFails("CALL system.drop_extended_stats('test', NULL)").hasErrorCode(StandardErrorCode.INVALID_PROCEDURE_ARGUMENT);
        assertFails("CALL system.drop_extended_stats('test', 'nope')").hasMessage("Table 'test.nope' not found");
    }
}
