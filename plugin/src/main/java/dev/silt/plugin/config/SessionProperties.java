package dev.silt.plugin.config;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.silt.merge.file.WriteOptions;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.evolution.ColumnList;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import org.apache.parquet.format.CompressionCodec;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.plugin.base.session.PropertyMetadataUtil.dataSizeProperty;
import static io.trino.plugin.base.session.PropertyMetadataUtil.durationProperty;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.enumProperty;
import static io.trino.spi.session.PropertyMetadata.longProperty;
import static io.trino.spi.session.PropertyMetadata.stringProperty;

public final class SessionProperties
{
    private static final String DYNAMIC_FILTER_WAIT = "dynamic_filtering_wait_timeout";
    private static final String MAX_SPLIT_SIZE = "max_split_size";
    private static final String COMPRESSION = "compression_codec";
    private static final String TARGET_FILE_SIZE = "target_max_file_size";
    private static final String MIN_IDLE_FILE_SIZE = "idle_writer_min_file_size";
    private static final String HIVE_CATALOG = "hive_catalog_name";
    private static final String PARTITION_FILTER_REQUIRED = "query_partition_filter_required";
    private static final String PROJECTION_PUSHDOWN = "projection_pushdown_enabled";
    private static final String APPLICATION_ID = "transaction_app_id";
    private static final String BATCH_VERSION = "transaction_version";
    private static final String USER_METADATA = "commit_user_metadata";
    private static final String VACUUM_MIN_RETENTION = "vacuum_min_retention";

    private final SiltConfig config;
    private final VacuumConfig vacuum;
    private final ScanConfig scans;
    private final MetastoreConfig metastore;
    private final ParquetProperties parquet;
    private final PageIndexerFactory pageIndexers;

    @Inject
    SessionProperties(SiltConfig config, VacuumConfig vacuum, ScanConfig scans, MetastoreConfig metastore, ParquetProperties parquet, PageIndexerFactory pageIndexers)
    {
        this.config = config;
        this.vacuum = vacuum;
        this.scans = scans;
        this.metastore = metastore;
        this.parquet = parquet;
        this.pageIndexers = pageIndexers;
    }

    public List<PropertyMetadata<?>> all()
    {
        return ImmutableList.<PropertyMetadata<?>>builder().addAll(parquet.all()).add(
                durationProperty(DYNAMIC_FILTER_WAIT, "How long a scan waits for the keys of a join", config.getDynamicFilterWait(), false),
                ParquetProperties.sizeProperty(MAX_SPLIT_SIZE, "Largest part of a file that one split reads", config.getMaxSplitSize(), "1kB", "1TB"),
                enumProperty(COMPRESSION, "Compression of new files, in place of the table's or the catalog's", SiltConfig.Compression.class, null, false),
                dataSizeProperty(TARGET_FILE_SIZE, "Size at which a writer starts a new file, in place of the table's or the catalog's", null, false),
                dataSizeProperty(MIN_IDLE_FILE_SIZE, "Size from which a file is closed when its writer no longer gets rows for it", config.getMinIdleFileSize(), false),
                stringProperty(APPLICATION_ID, "The pipeline whose statements must each take effect once", null, false),
                longProperty(BATCH_VERSION, "The pipeline's number for this statement, which is skipped unless it is the highest yet", null, false),
                durationProperty(VACUUM_MIN_RETENTION, "Shortest retention that vacuum accepts", vacuum.getMinRetention(), false),
                stringProperty(USER_METADATA, "A note for the table's history", null, false),
                booleanProperty(PARTITION_FILTER_REQUIRED, "Reject a scan of a partitioned table with no filter on a partition column", scans.isPartitionFilterRequired(), false),
                booleanProperty(PROJECTION_PUSHDOWN, "Read only the fields of a row that a query uses", scans.isProjectionPushdownEnabled(), false),
                stringProperty(HIVE_CATALOG, "Catalog that serves the tables that are not Delta tables", metastore.getHiveCatalog().orElse(null), true),
                withoutEffect("checkpoint_filtering_enabled"),
                withoutEffect("load_metadata_from_checksum_file"),
                withoutEffect("store_table_metadata")).build();
    }

    public static Optional<SetTransaction> batch(ConnectorSession session)
    {
        String application = emptyToNull(session.getProperty(APPLICATION_ID, String.class));
        Long version = session.getProperty(BATCH_VERSION, Long.class);
        if ((application == null) != (version == null)) {
            throw new TrinoException(StandardErrorCode.INVALID_SESSION_PROPERTY, "Set both of %s and %s, or neither".formatted(APPLICATION_ID, BATCH_VERSION));
        }
        return Optional.ofNullable(application).map(id -> new SetTransaction(id, version, OptionalLong.of(System.currentTimeMillis())));
    }

    public static Optional<String> commitUserMetadata(ConnectorSession session)
    {
        return Optional.ofNullable(session.getProperty(USER_METADATA, String.class));
    }

    public static Duration vacuumMinRetention(ConnectorSession session)
    {
        return session.getProperty(VACUUM_MIN_RETENTION, Duration.class);
    }

    public static Optional<String> hiveCatalog(ConnectorSession session)
    {
        return Optional.ofNullable(emptyToNull(session.getProperty(HIVE_CATALOG, String.class)));
    }

    public static boolean isPartitionFilterRequired(ConnectorSession session)
    {
        return session.getProperty(PARTITION_FILTER_REQUIRED, Boolean.class);
    }

    public static boolean isProjectionPushdownEnabled(ConnectorSession session)
    {
        return session.getProperty(PROJECTION_PUSHDOWN, Boolean.class);
    }

    public Duration dynamicFilterWait(ConnectorSession session)
    {
        return session.getProperty(DYNAMIC_FILTER_WAIT, Duration.class);
    }

    public DataSize maxSplitSize(ConnectorSession session)
    {
        return session.getProperty(MAX_SPLIT_SIZE, DataSize.class);
    }

    public ParquetReaderOptions readerOptions(ConnectorSession session)
    {
        return parquet.readerOptions(session);
    }

    /**
     * The session's choice comes before the table's, and that before the catalog's.
     */
    public WriteOptions writeOptions(ConnectorSession session, TableDefinition definition)
    {
        TableConfiguration table = definition.configuration();
        Set<String> bloomFilterColumns = ColumnList.BLOOM_FILTER.in(table).stream()
                .flatMap(path -> definition.schema().column(path.last()).stream())
                .map(column -> column.root().physicalName())
                .collect(toImmutableSet());
        return new WriteOptions(
                parquet.writerOptions(session, bloomFilterColumns),
                readerOptions(session),
                Optional.ofNullable(session.getProperty(COMPRESSION, SiltConfig.Compression.class)).map(SessionProperties::codec).or(table::compressionCodec).orElse(codec(config.getCompression())),
                Optional.ofNullable(session.getProperty(TARGET_FILE_SIZE, DataSize.class)).or(table::targetFileSize).orElse(config.getTargetFileSize()),
                session.getProperty(MIN_IDLE_FILE_SIZE, DataSize.class),
                config.getMaxOpenFilesPerWriter(),
                config.getMaxWriterMemory(),
                pageIndexers);
    }

    private static CompressionCodec codec(SiltConfig.Compression compression)
    {
        return compression == SiltConfig.Compression.NONE ? CompressionCodec.UNCOMPRESSED : CompressionCodec.valueOf(compression.name());
    }

    private static PropertyMetadata<Boolean> withoutEffect(String name)
    {
        return booleanProperty(name, "Has no effect, and is accepted for scripts of Trino's own Delta Lake connector", false, true);
    }
}
