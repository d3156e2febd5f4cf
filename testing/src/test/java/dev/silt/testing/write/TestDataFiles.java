package dev.silt.testing.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.DeltaTable;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.testing.KernelReader;
import io.trino.Session;
import io.trino.spi.QueryId;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static java.lang.Math.toIntExact;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestDataFiles
        extends WriteTest
{
    @Test
    void statisticsFollowTheProperties()
    {
        String row = "SELECT 1 a, CAST(ROW(2, 3) AS row(b integer, \"c.d\" integer)) r, 4 e";
        assertThat(statistics(create("WITH (%s) AS %s", properties("delta.dataSkippingNumIndexedCols=2"), row)).get("maxValues")).hasToString("{\"a\":1,\"r\":{\"b\":2}}");
        assertThat(statistics(create("WITH (%s) AS %s", properties("delta.dataSkippingNumIndexedCols=0"), row)).get("maxValues")).isEmpty();
        assertThat(statistics(create("WITH (%s) AS %s", properties("delta.dataSkippingNumIndexedCols=1", "delta.dataSkippingStatsColumns=E, r.`c.d`"), row)).get("maxValues"))
                .hasToString("{\"r\":{\"c.d\":3},\"e\":4}");
        String wide = IntStream.range(0, 40).mapToObj(column -> column + " c" + column).collect(joining(", "));
        assertThat(statistics(create("AS SELECT " + wide)).get("maxValues")).hasSize(32);
        assertThat(statistics(create("WITH (%s) AS SELECT %s", properties("delta.dataSkippingNumIndexedCols=-1"), wide)).get("maxValues")).hasSize(40);
    }

    @Test
    void aRowGroupIsSkippedOnlyIfAllItsRowsAreDeleted()
    {
        String table = create("AS SELECT 1000 * a + b id FROM UNNEST(sequence(0, 99)) t(a), UNNEST(sequence(0, 999)) u(b)");
        execute("DELETE FROM %s WHERE id < 65536", table);
        DeletionVectorDescriptor vector = DeletionVectorDescriptor.fromJson(getOnlyElement(committed(table, "add")).get("deletionVector"));
        try (DeltaTable delta = DeltaTable.open(folder(table).toString())) {
            assertThat(DeletionVectors.read(delta.store(), vector, table).last()).as("one full block of the bitmap").isEqualTo(65_535);
        }
        assertThat(scalar("SELECT count(DISTINCT id) FROM " + table)).isEqualTo(34_464L);
    }

    @Test
    void boundsHoldForEveryReader()
    {
        String table = create("""
                (t, s, f, d) AS VALUES
                    (TIMESTAMP '1900-01-01 00:00:00.000001 Europe/Amsterdam' AT TIME ZONE 'UTC', 'a', 1e0, DECIMAL '-12345678901234567890123456.000000001'),
                    (TIMESTAMP '2020-01-01 01:00:00.000001 +01:00', lpad('', 33, 'é'), nan(), DECIMAL '12345678901234567890123456.000000001')""");
        JsonNode statistics = statistics(table);
        assertThat(statistics.at("/maxValues/t").textValue()).as("rounded up, in UTC").isEqualTo("2020-01-01T00:00:00.001Z");
        assertThat(Instant.parse(statistics.at("/minValues/t").textValue())).isEqualTo(((ZonedDateTime) scalar("SELECT min(t) FROM " + table)).toInstant().minusNanos(1000));
        assertThat(statistics.at("/maxValues/s").textValue()).as("a cut maximum sorts above the value").isEqualTo("é".repeat(32) + Character.toString(Character.MAX_CODE_POINT));
        assertThat(statistics.findValues("f")).as("only a null count beside NaN").hasSize(1);
        assertThat(statistics.at("/maxValues/d").decimalValue()).isEqualTo(new BigDecimal("12345678901234567890123456.000000001"));
    }

    @Test
    void timestampsAreMicrosecondsAndPartitionValuesKeepTheirForm()
    {
        String table = create("""
                (t, n, pt, pn, pd, ps) WITH (partitioned_by = ARRAY['pt', 'pn', 'pd', 'ps']) AS VALUES (TIMESTAMP '2020-01-01 00:00:00 UTC', TIMESTAMP '2020-01-01 00:00:00',
                    TIMESTAMP '2020-01-01 01:00:00.000001 +01:00', TIMESTAMP '2020-01-01 00:00:00.000001', DECIMAL '10.00', '')""");
        ObjectNode add = committed(table, "add").getFirst();
        assertThat(add.get("partitionValues")).hasToString("{\"pt\":\"2020-01-01T00:00:00.000001Z\",\"pn\":\"2020-01-01 00:00:00.000001\",\"pd\":\"10.00\",\"ps\":null}");
        assertThat(footer(file(table, add)).getSchema().stream().skip(1).map(element -> element.getLogicalType().getTIMESTAMP()))
                .allMatch(type -> type.getUnit().isSetMICROS())
                .map(type -> type.isIsAdjustedToUTC()).containsExactly(true, false);
    }

    @Test
    void removesNameTheVectorOfTheirFile()
    {
        for (String statement : List.of("DELETE FROM %s WHERE p = 'a b'", "DELETE FROM %s WHERE mod(x, 2) = 0", "TRUNCATE TABLE %s", "CREATE OR REPLACE TABLE %s (y integer)")) {
            String table = create("(x, p) WITH (partitioned_by = ARRAY['p']) AS VALUES (1, 'a b'), (2, 'a b')");
            execute("DELETE FROM %s WHERE x = 1", table);
            JsonNode vector = committed(table, "add").getFirst().get("deletionVector");
            execute(statement, table);
            assertThat(getOnlyElement(committed(table, "remove")).get("deletionVector")).isEqualTo(vector);
            assertThat(KernelReader.rows(folder(table))).isEmpty();
        }
    }

    @Test
    void aFileWithAVectorKeepsItsPhysicalCountAndTheVectorItsExactSize()
    {
        String table = create("AS SELECT * FROM UNNEST(sequence(1, 5000)) t(x)");
        execute("DELETE FROM %s WHERE x <= 4000", table);
        assertThat(statistics(table).get("numRecords").intValue()).isEqualTo(5000);
        assertThat(statistics(table).get("tightBounds")).hasToString("false");
        // Magic number, count and key, then a bitmap of one run
        int size = 4 + 8 + 4 + 15;
        assertThat(committed(table, "add").getFirst().at("/deletionVector/sizeInBytes").intValue()).isEqualTo(size);
        assertThat(folder(table).toFile().listFiles((_, name) -> name.endsWith(".bin"))).singleElement().matches(file -> file.length() == 1 + 4 + size + 4);
    }

    @Test
    void turningVectorsOffKeepsTheirRowsDeleted()
    {
        String table = create("(x) WITH (checkpoint_interval = 2) AS VALUES 1, 2, 3");
        execute("DELETE FROM %s WHERE x = 1", table);
        execute("ALTER TABLE %s SET PROPERTIES deletion_vectors_enabled = false", table);
        log(table).deleteBefore(2);
        execute("DELETE FROM rival.test.%s WHERE x = 2", table);
        assertThat(getOnlyElement(committed(table, "add")).has("deletionVector")).isFalse();
        assertThat(KernelReader.rows(folder(table))).containsExactly("[3]");
    }

    @Test
    void deletingWholeFilesReadsNoData()
    {
        String table = create("WITH (partitioned_by = ARRAY['regionkey'], change_data_feed_enabled = true) AS TABLE tpch.tiny.nation");
        execute("DELETE FROM %s WHERE nationkey = 0", table);
        assertThat(requests(folder(table), () -> assertThat(scalar("DELETE FROM %s WHERE regionkey < 2", table)).isEqualTo(9L))).allMatch(request -> request.contains("_delta_log"));
        assertThat(scalar("DELETE FROM %s WHERE regionkey = 0", table)).isEqualTo(0L);
        assertThat(log(table).latestVersion()).isEqualTo(2);
        assertThat(KernelReader.rows(folder(table))).hasSize(15);

        String unpartitioned = create("(x) AS VALUES 1, 2");
        execute("INSERT INTO %s VALUES 3, 4", unpartitioned);
        assertThat(dataFilesRead(folder(unpartitioned), "DELETE FROM %s WHERE x > 2", unpartitioned)).as("the statistics cover the filter").isEmpty();
        assertQuery("TABLE " + unpartitioned).matches("VALUES 1, 2");
        assertThatThrownBy(() -> race(table, "DELETE FROM %s WHERE regionkey = 2", "UPDATE %s SET regionkey = 2 WHERE regionkey = 3")).hasMessageContaining("added the file");
    }

    @Test
    void theSessionComesBeforeTheTableForSizeAndCodec()
    {
        String table = create("WITH (%s) AS TABLE tpch.tiny.orders", properties("delta.targetFileSize=100kb", "delta.parquet.compression.codec=SNAPPY"));
        assertThat(committed(table, "add")).hasSizeGreaterThan(1);
        assertThat(columns(table)).allMatch(column -> column.getCodec() == CompressionCodec.SNAPPY);

        Session session = Session.builder(sessionWith("compression_codec", "NONE")).setCatalogSessionProperty("delta", "target_max_file_size", "1GB").build();
        execute(session, "INSERT INTO %s TABLE tpch.tiny.orders", table);
        assertThat(committed(table, "add")).hasSize(1);
        assertThat(columns(table)).allMatch(column -> column.getCodec() == CompressionCodec.UNCOMPRESSED);
        assertThat(columns(create("WITH (%s) AS SELECT 1 x", properties("delta.parquet.compression.codec=lz4_raw")))).allMatch(column -> column.getCodec() == CompressionCodec.ZSTD);

        setProperties(table, Map.of("delta.targetFileSize", "large"));
        assertRefusedWithoutWriting(table, "INSERT INTO %s TABLE tpch.tiny.orders", "delta.targetFileSize has the invalid value 'large'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "'regionkey'"})
    void anUpdateReportsWrittenBytes(String partitioning)
    {
        String table = create("WITH (partitioned_by = ARRAY[%s]) AS TABLE tpch.tiny.nation", partitioning);
        QueryId query = silt.runner().executeWithPlan(silt.runner().getDefaultSession(), "UPDATE %s SET name = 'x'".formatted(table)).queryId();
        assertThat(silt.runner().getCoordinator().getQueryManager().getFullQueryInfo(query).getQueryStats().getPhysicalWrittenDataSize().toBytes()).isPositive();
    }

    @Test
    void bloomFiltersAreWrittenForTheNamedColumns()
    {
        String table = create("WITH (column_mapping_mode = 'NAME', parquet_bloom_filter_columns = ARRAY['OrderKey']) AS SELECT orderkey, comment FROM tpch.tiny.orders");
        assertThat(columns(table)).map(ColumnMetaData::isSetBloom_filter_offset).containsExactly(true, false);
    }

    @Test
    void thousandsOfPartitionsInOneInsert()
    {
        String table = create("WITH (partitioned_by = ARRAY['p']) AS SELECT orderkey, custkey + 1500 * (orderkey % 2) p FROM tpch.tiny.orders");
        assertThat(committed(table, "add")).hasSizeGreaterThan(1900).hasSize(toIntExact((long) scalar("SELECT count(DISTINCT p) FROM " + table)));
        assertQuery("SELECT count(*), sum(orderkey) FROM " + table).matches("SELECT count(*), sum(orderkey) FROM tpch.tiny.orders");
    }

    private List<ColumnMetaData> columns(String table)
    {
        return footer(file(table, committed(table, "add").getFirst())).getRow_groups().getFirst().getColumns().stream().map(column -> column.getMeta_data()).toList();
    }
}
