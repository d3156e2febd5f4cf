package dev.silt.plugin.config;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.airlift.configuration.ConfigPropertyMetadata;
import io.airlift.log.Logger;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.plugin.hive.parquet.ParquetWriterConfig;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.inject.Scopes.SINGLETON;
import static io.airlift.configuration.ConfigBinder.configBinder;

/**
 * Binds the properties that Silt shares with Trino's own Delta Lake connector, so that a catalog file of that one starts Silt.
 */
public final class ConfigModule
        extends AbstractConfigurationAwareModule
{
    private static final Logger log = Logger.get(ConfigModule.class);

    // These tune parts that Silt does not have
    private static final Set<String> WITHOUT_EFFECT = ImmutableSet.of(
            "delta.checkpoint-filtering.enabled",
            "delta.checkpoint-processing.parallelism",
            "delta.checkpoint-row-statistics-writing.enabled",
            "delta.domain-compaction-threshold",
            "delta.fs.cache.disable-transaction-log-caching",
            "delta.load-metadata-from-checksum-file",
            "delta.max-outstanding-splits",
            "delta.metadata.cache-ttl",
            "delta.metadata.live-files.cache-size",
            "delta.metadata.live-files.cache-ttl",
            "delta.metadata.parallelism",
            "delta.metadata.virtual-threads-enabled",
            "delta.metastore.store-table-metadata",
            "delta.metastore.store-table-metadata-interval",
            "delta.metastore.store-table-metadata-threads",
            "delta.minimum-assigned-split-weight",
            "delta.parquet.time-zone",
            "delta.per-transaction-metastore-cache-maximum-size",
            "delta.transaction-log.max-cached-file-size",
            "hive.parquet.time-zone",
            "hive.per-transaction-metastore-cache-maximum-size",
            "parquet.writer.validation-percentage");

    /**
     * Gives a property its current name. Trino's S3 client refuses the old one, so it cannot be an alias.
     */
    public static Map<String, String> withCurrentNames(Map<String, String> properties)
    {
        Map<String, String> renamed = new HashMap<>(properties);
        Optional.ofNullable(renamed.remove("s3.exclusive-create")).ifPresent(value -> renamed.putIfAbsent(MetastoreConfig.CONDITIONAL_WRITES, value));
        return renamed;
    }

    @Override
    protected void setup(Binder binder)
    {
        binder.bind(ParquetProperties.class).in(SINGLETON);
        configBinder(binder).bindConfig(MetastoreConfig.class);
        configBinder(binder).bindConfig(ScanConfig.class);
        configBinder(binder).bindConfig(ParquetReaderConfig.class);
        configBinder(binder).bindConfig(ParquetWriterConfig.class);
        // Not every reader of Delta tables knows this encoding
        configBinder(binder).bindConfigDefaults(ParquetWriterConfig.class, config -> config.setDeltaLengthByteArrayEncodingEnabled(false));

        for (String name : Sets.intersection(WITHOUT_EFFECT, getProperties().keySet())) {
            log.info("Property %s has no effect in Silt", name);
            consumeProperty(new ConfigPropertyMetadata(name, false));
        }
    }
}
