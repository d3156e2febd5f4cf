package dev.silt.testing.catalog;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.error.DeltaErrorCode;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.scan.PacedSplitSource;
import dev.silt.testing.S3Server;
import dev.silt.testing.server.PropertiesFile;
import io.airlift.units.DataSize;
import io.trino.Session;
import io.trino.filesystem.Location;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.testing.TestingConnectorSession;
import io.trino.testing.TestingSplit;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * The names that catalog files, scripts and clients of Trino's own Delta Lake connector hold.
 */
final class TestBuiltInNames
        extends CatalogTest
{
    private static final String EVERY_PROPERTY =
            """
            delta.security=ALLOW_ALL
            delta.hive-catalog-name=hive
            delta.hide-non-delta-lake-tables=false
            delta.register-table-procedure.enabled=true
            delta.unique-table-location=true
            delta.delete-schema-locations-fallback=false
            delta.enable-non-concurrent-writes=true
            delta.s3.transaction-log-conditional-writes.enabled=true
            delta.deletion-vectors-enabled=true
            delta.object-store-layout.enabled=false
            delta.vacuum.min-retention=7d
            delta.compression-codec=SNAPPY
            delta.target-max-file-size=1GB
            delta.idle-writer-min-file-size=16MB
            delta.max-partitions-per-writer=100
            delta.default-checkpoint-writing-interval=10
            delta.checkpoint-row-statistics-writing.enabled=true
            delta.checkpoint-processing.parallelism=4
            delta.checkpoint-filtering.enabled=true
            delta.load-metadata-from-checksum-file=true
            delta.metadata.cache-ttl=30m
            delta.metadata.cache-max-retained-size=64MB
            delta.metadata.live-files.cache-size=1GB
            delta.metadata.live-files.cache-ttl=30m
            delta.metadata.parallelism=8
            delta.metadata.virtual-threads-enabled=true
            delta.transaction-log.max-cached-file-size=16MB
            delta.fs.cache.disable-transaction-log-caching=false
            delta.per-transaction-metastore-cache-maximum-size=1000
            hive.per-transaction-metastore-cache-maximum-size=1000
            delta.metastore.store-table-metadata=true
            delta.metastore.store-table-metadata-threads=5
            delta.metastore.store-table-metadata-interval=1s
            delta.table-statistics-enabled=true
            delta.extended-statistics.enabled=true
            delta.extended-statistics.collect-on-write=true
            delta.dynamic-filtering.wait-timeout=0s
            delta.domain-compaction-threshold=1000
            delta.projection-pushdown-enabled=true
            delta.query-partition-filter-required=false
            delta.max-split-size=128MB
            delta.max-outstanding-splits=1000
            delta.max-splits-per-second=10000
            delta.minimum-assigned-split-weight=0.05
            delta.parquet.time-zone=UTC
            hive.parquet.time-zone=UTC
            parquet.ignore-statistics=false
            parquet.max-read-block-size=16MB
            parquet.max-read-block-row-count=8192
            parquet.max-merge-distance=1MB
            parquet.max-buffer-size=8MB
            parquet.use-column-index=true
            parquet.use-bloom-filter=true
            parquet.small-file-threshold=3MB
            parquet.experimental.vectorized-decoding.enabled=true
            parquet.max-footer-read-size=15MB
            parquet.footer-read-size=48kB
            parquet.max-page-read-size=500MB
            parquet.writer.block-size=128MB
            parquet.writer.row-group-max-row-count=1000
            parquet.writer.page-size=1MB
            parquet.writer.page-value-count=60000
            parquet.writer.batch-size=1000
            parquet.writer.validation-percentage=5
            parquet.writer.delta-length-byte-array-encoding-enabled=true
            fs.native-s3.enabled=false
            fs.native-azure.enabled=false
            fs.native-gcs.enabled=false
            fs.hadoop.enabled=false
            fs.cache.enabled=false
            fs.tracking.enabled=false
            hive.metastore-cache-ttl=0s
            """;
    private static final String EVERY_SESSION_PROPERTY =
            """
            checkpoint_filtering_enabled=false
            compression_codec=gzip
            dynamic_filtering_wait_timeout=2s
            extended_statistics_collect_on_write=false
            extended_statistics_enabled=false
            hive_catalog_name=hive
            idle_writer_min_file_size=1MB
            load_metadata_from_checksum_file=false
            max_split_size=1MB
            parquet_ignore_statistics=true
            parquet_max_read_block_row_count=128
            parquet_max_read_block_size=1MB
            parquet_small_file_threshold=1MB
            parquet_use_column_index=false
            parquet_vectorized_decoding_enabled=false
            parquet_writer_block_size=1MB
            parquet_writer_page_size=8kB
            parquet_writer_page_value_count=1000
            parquet_writer_row_group_max_row_count=1000
            parquet_writer_row_group_size=2GB
            projection_pushdown_enabled=false
            query_partition_filter_required=true
            statistics_enabled=false
            store_table_metadata=true
            target_max_file_size=10MB
            vacuum_min_retention=0s
            """;
    private static final String NUMBERS = "SELECT x, 'text ' || CAST(x AS varchar) s FROM UNNEST(sequence(1, 3000)) t(x)";

    @Override
    protected Map<String, String> catalogProperties()
    {
        return ImmutableMap.of("hive.metastore", "file", "hive.metastore.catalog.dir", "local://" + newFolder());
    }

    @Test
    void everyCatalogPropertyStartsACatalog()
            throws IOException
    {
        String table = newName();
        execute("CREATE TABLE %s.%s.%s AS %s", createCatalog(newName(), parse(EVERY_PROPERTY)), schema, table, NUMBERS);
        assertQuery("SELECT count(*) FROM " + table).matches("VALUES BIGINT '3000'");
        assertThat(footer(table)).hasSizeGreaterThan(1).contains("SNAPPY [DELTA_LENGTH_BYTE_ARRAY]");
        assertThat(footer(create("AS " + NUMBERS))).containsExactly("ZSTD [PLAIN]");
    }

    @Test
    void everySessionPropertyCanBeSet()
            throws IOException
    {
        Session.SessionBuilder builder = Session.builder(session());
        parse(EVERY_SESSION_PROPERTY).forEach((name, value) -> builder.setCatalogSessionProperty(catalog, name, value));
        Session session = builder.build();
        String table = newName();
        execute(session, "CREATE TABLE %s AS %s", table, NUMBERS);
        assertThat(execute(session, "SELECT sum(x) FROM " + table).getOnlyValue()).isEqualTo(4_501_500L);
        assertThat(footer(table)).contains("GZIP [PLAIN]");

        SessionProperties properties = silt.instance(catalog, SessionProperties.class);
        ParquetReaderOptions reader = properties.readerOptions(TestingConnectorSession.builder()
                .setPropertyMetadata(properties.all())
                .setPropertyValues(ImmutableMap.of("parquet_max_read_block_row_count", 128, "parquet_max_read_block_size", "1MB"))
                .build());
        assertThat(reader.getMaxReadBlockRowCount()).isEqualTo(128);
        assertThat(reader.getMaxReadBlockSize()).isEqualTo(DataSize.of(1, MEGABYTE));
        assertFails("SET SESSION %s.parquet_max_read_block_row_count = 127", catalog).hasMessageContaining("between 128 and 65536");
        assertFails("SET SESSION %s.compression_codec = 'LZ4'", catalog).hasMessageContaining("LZ4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"delta.no-such-thing", "delta.max-initial-splits", "delta.legacy-create-table-with-existing-location.enabled", "hive.metastore.glue.region"})
    void anUnknownPropertyStopsTheCatalogByName(String name)
    {
        assertThatThrownBy(() -> createCatalog(newName(), ImmutableMap.of(name, "1"))).hasMessageContaining("'" + name + "' was not used");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hive-metastore", "glue", "file-metastore"})
    void anExampleFileStartsACatalog(String example)
            throws IOException, InterruptedException
    {
        Map<String, String> properties = new HashMap<>(PropertiesFile.read(Path.of("../etc/examples", example + ".properties")));
        properties.putAll(S3Server.shared().catalogProperties());
        properties.putAll(switch (example) {
            case "glue" -> GlueServer.shared().catalogProperties();
            case "hive-metastore" -> ImmutableMap.of("hive.metastore.uri", HiveServer.shared().uri());
            default -> ImmutableMap.of("hive.metastore.catalog.dir", S3Server.newLocation());
        });
        String name = newName();
        silt.runner().createCatalog(name, properties.remove("connector.name"), properties);
        assertThat(rows("SHOW SCHEMAS FROM " + name)).contains("[information_schema]");
    }

    @Test
    void aFileThatChoosesNoCatalogOrTwoSaysSo()
    {
        assertThatThrownBy(() -> silt.runner().createCatalog(newName(), "silt", ImmutableMap.of())).hasMessageContaining("Set hive.metastore.uri").hasMessageContaining("delta.warehouse");
        assertThatThrownBy(() -> createCatalog(newName(), ImmutableMap.of("delta.warehouse", "file:///a"))).hasMessageContaining("'hive.metastore' was not used");
        assertThatThrownBy(() -> createCatalog(newName(), ImmutableMap.of("delta.catalog.type", "folder"))).hasMessageContaining("delta.warehouse");
    }

    @Test
    void aPartitionFilterCanBeRequired()
    {
        String table = create("WITH (partitioned_by = ARRAY['Part', 'day']) AS SELECT * FROM (VALUES (1, 'a', 1), (2, 'b', 2)) t(x, part, day)");
        String plain = create("AS SELECT 'a' part");
        String strict = createCatalog(newName(), ImmutableMap.of("delta.query-partition-filter-required", "true"));
        Session session = Session.builder(session()).setCatalog(strict).build();
        for (String sql : ImmutableList.of(
                "TABLE %s",
                "SELECT count(*) FROM %s",
                "SELECT * FROM %s WHERE x = 1",
                "SELECT * FROM %s ORDER BY part LIMIT 1",
                "SELECT * FROM %1$s a JOIN %1$s b ON a.x = b.x WHERE a.part = 'a'",
                "UPDATE %s SET x = 3 WHERE x = 1",
                "DELETE FROM %s WHERE x %% 2 = 1",
                "ANALYZE %s")) {
            assertTrinoExceptionThrownBy(() -> execute(session, sql, table))
                    .as(sql)
                    .hasErrorCode(StandardErrorCode.QUERY_REJECTED)
                    .hasMessage("Filter required on %s.%s for at least one partition column: part, day", schema, table);
        }
        for (String filter : ImmutableList.of("part = 'a'", "upper(part) = 'A'", "day % 2 = 1 AND x > 0", "part LIKE '%a'", "day IS NOT NULL AND x = 1", "CAST(day AS varchar) = '1'")) {
            assertThat(execute(session, "SELECT x FROM %s WHERE %s", table, filter).getOnlyValue()).as(filter).isEqualTo(1);
        }
        assertThat(execute(session, "SELECT x FROM %s JOIN %s USING (part) WHERE part = 'a'", table, plain).getOnlyValue()).isEqualTo(1);
        assertThat(execute(session, "UPDATE %s SET x = 3 WHERE upper(part) = 'A'", table).getUpdateCount()).hasValue(1);
        execute(session, "INSERT INTO %s VALUES (4, 'c', 3)", table);
        Session lenient = Session.builder(session).setCatalogSessionProperty(strict, "query_partition_filter_required", "false").build();
        assertThat(execute(lenient, "TABLE " + table).getRowCount()).isEqualTo(3);
    }

    @Test
    void projectionPushdownCanBeTurnedOff()
    {
        String query = "SELECT r.a FROM " + create("AS SELECT CAST(ROW(1, 2) AS row(a int, b int)) r, 3 x");
        Session off = Session.builder(session()).setCatalogSessionProperty(catalog, "projection_pushdown_enabled", "false").build();
        assertThat((String) scalar("EXPLAIN " + query)).doesNotContain("row(");
        assertThat((String) execute(off, "EXPLAIN " + query).getOnlyValue()).contains("row(");
        assertThat(execute(off, query).getOnlyValue()).isEqualTo(1);
    }

    @Test
    void theObjectStoreLayoutPutsFilesInRandomFolders()
    {
        String table = newName();
        execute("CREATE TABLE %s.%s.%s WITH (partitioned_by = ARRAY['p'], change_data_feed_enabled = true) AS SELECT 1 x, 2 p",
                createCatalog(newName(), ImmutableMap.of("delta.object-store-layout.enabled", "true")), schema, table);
        execute("UPDATE %s SET x = 3", table);
        assertThat((String) scalar("SHOW CREATE TABLE " + table)).contains("object_store_layout_enabled = true");
        assertThat((String) scalar("SELECT \"$path\" FROM %s WHERE p = 2 AND x = 3", table)).matches(".*/%s-\\w+/[0-9a-z]{2}/part-[^/]*".formatted(table));
        assertQuery("SELECT count(*) FROM TABLE(system.table_changes('%s', '%s', 0))", schema, table).matches("VALUES BIGINT '2'");

        execute("ALTER TABLE %s SET PROPERTIES object_store_layout_enabled = false", table);
        execute("INSERT INTO %s VALUES (4, 5)", table);
        assertThat((String) scalar("SELECT \"$path\" FROM %s WHERE p = 5", table)).contains("/p=5/");
    }

    @Test
    void aLimitOnSplitsBoundsEachBatchAndDelaysTheNext()
    {
        List<Long> waits = new ArrayList<>();
        ConnectorSplitSource source = new PacedSplitSource(new FixedSplitSource(nCopies(25, TestingSplit.createRemoteSplit())), 10, nanos -> {
            waits.add(TimeUnit.NANOSECONDS.toMillis(nanos));
            return Runnable::run;
        });
        assertThat(Stream.of(100, 4, 100, 100).map(size -> source.getNextBatch(size, DynamicFilterSnapshot.EMPTY).join().size())).containsExactly(10, 4, 10, 1);
        assertThat(waits).containsExactly(0L, 1000L, 400L, 1000L);
        assertThat(source.isFinished()).isTrue();
    }

    @Test
    void proceduresTakeTheirArgumentsByName()
    {
        Path folder = newFolder();
        String table = create("WITH (location = '%s', checkpoint_interval = 5, column_mapping_mode = 'name', deletion_vectors_enabled = true) AS SELECT 1 x", folder);
        String arguments = "schema_name => '%s', table_name => '%s'".formatted(schema, table);
        execute("CALL system.unregister_table(%s)", arguments);
        execute("CALL system.register_table(%s, table_location => 'local://%s')", arguments, folder);
        execute("ANALYZE %s WITH (columns = ARRAY['x'], mode = 'full_refresh')", table);
        execute("ANALYZE %s WITH (files_modified_after = TIMESTAMP '2020-01-01 00:00:00 UTC')", table);
        execute("CALL system.drop_extended_stats(%s)", arguments);
        execute("CALL system.flush_metadata_cache(%s)", arguments);
        execute("CALL system.flush_metadata_cache()");
        execute("ALTER TABLE %s EXECUTE optimize(file_size_threshold => '100MB')", table);
        execute("CALL system.vacuum(%s, retention => '7d')", arguments);
        assertQuery("TABLE " + table).matches("VALUES 1");
    }

    @Test
    void flushingTheCacheForgetsTheMetastoresEntriesToo()
    {
        String caching = createCatalog(newName(), ImmutableMap.of("hive.metastore-cache-ttl", "1h"));
        String table = newName();
        assertFails("TABLE %s.%s.%s", caching, schema, table).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        execute("CREATE TABLE %s AS SELECT 1 x", table);
        execute("CALL %s.system.flush_metadata_cache()", caching);
        assertQuery("TABLE %s.%s.%s", caching, schema, table).matches("VALUES 1");
    }

    @Test
    void errorCodesKeepTheirNumbers()
    {
        assertThat(Stream.of("INVALID_SCHEMA", "INVALID_TABLE", "BAD_DATA", "BAD_WRITE", "FILESYSTEM_ERROR").map(name -> DeltaErrorCode.valueOf("DELTA_LAKE_" + name).toErrorCode().getCode()))
                .containsExactly(84279296, 84279297, 84279298, 84279299, 84279300);
    }

    /**
     * The codec and the encoding of the second column, for each row group of a table's only file.
     */
    private List<String> footer(String table)
            throws IOException
    {
        Path file = Path.of("/" + Location.of((String) scalar("SELECT DISTINCT \"$path\" FROM " + table)).path());
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
            return reader.getRowGroups().stream()
                    .map(group -> group.getColumns().get(1))
                    .map(column -> column.getCodec() + " " + column.getEncodingStats().getDataEncodings())
                    .toList();
        }
    }

    private static Map<String, String> parse(String lines)
    {
        return Splitter.on('\n').omitEmptyStrings().withKeyValueSeparator('=').split(lines);
    }
}
