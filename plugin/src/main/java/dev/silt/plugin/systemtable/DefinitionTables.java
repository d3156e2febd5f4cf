package dev.silt.plugin.systemtable;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.evolution.PropertyRules;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.FileTotals;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.block.MapValueBuilder;
import io.trino.spi.block.SqlMap;
import io.trino.spi.type.MapType;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

import static dev.silt.plugin.systemtable.LogColumn.TEXT_ARRAY;
import static dev.silt.plugin.systemtable.LogColumn.TEXT_MAP;
import static dev.silt.plugin.systemtable.LogColumn.ofLog;
import static dev.silt.plugin.systemtable.LogColumn.ofRows;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * The tables that describe a table as a whole.
 */
record DefinitionTables(TableStore store, Snapshot snapshot)
{
    private static final MapType VERSION_MAP = DeltaTypes.mapType(VARCHAR, BIGINT);

    LogTable<?> properties()
    {
        Protocol protocol = snapshot.definition().protocol();
        Map<String, String> properties = new TreeMap<>(snapshot.definition().metadata().configuration());
        properties.put(PropertyRules.READER_VERSION, Integer.toString(protocol.minReaderVersion()));
        properties.put(PropertyRules.WRITER_VERSION, Integer.toString(protocol.minWriterVersion()));
        listedFeatures().forEach(feature -> properties.put(PropertyRules.FEATURE_PREFIX + feature, "supported"));
        properties.put("location", store.root().url());
        return new LogTable<Map.Entry<String, String>>(
                ImmutableList.of(ofLog("key", VARCHAR, Map.Entry::getKey), ofLog("value", VARCHAR, Map.Entry::getValue)),
                _ -> CloseableIterator.of(properties.entrySet()));
    }

    LogTable<?> detail()
    {
        Protocol protocol = snapshot.definition().protocol();
        Metadata metadata = snapshot.definition().metadata();
        List<LogColumn<Supplier<FileTotals>>> columns = ImmutableList.of(
                ofLog("location", VARCHAR, _ -> store.root().url()),
                ofLog("id", VARCHAR, _ -> metadata.id()),
                ofLog("version", BIGINT, _ -> snapshot.version()),
                ofLog("min_reader_version", INTEGER, _ -> protocol.minReaderVersion()),
                ofLog("min_writer_version", INTEGER, _ -> protocol.minWriterVersion()),
                ofLog("features", TEXT_ARRAY, _ -> LogColumn.textArray(features())),
                ofLog("partition_columns", TEXT_ARRAY, _ -> LogColumn.textArray(metadata.partitionColumns())),
                ofLog("properties", TEXT_MAP, _ -> LogColumn.textMap(metadata.configuration())),
                ofRows("file_count", BIGINT, totals -> totals.get().files()),
                ofRows("total_size", BIGINT, totals -> totals.get().bytes()),
                ofRows("row_count", BIGINT, totals -> Optional.of(totals.get()).filter(FileTotals::exact).map(FileTotals::rows)),
                ofRows("deleted_count", BIGINT, totals -> totals.get().deletedRows()),
                ofLog("transaction_versions", VERSION_MAP, _ -> transactionVersions()));
        // The file list is read only for the columns that need it
        return new LogTable<>(columns, _ -> CloseableIterator.of(ImmutableList.of(Suppliers.memoize(() -> FileTotals.of(store, snapshot.files(store, FileFilter.ALL))))));
    }

    private SqlMap transactionVersions()
    {
        Map<String, SetTransaction> batches = new TreeMap<>(snapshot.state(store).transactions());
        return MapValueBuilder.buildMapValue(VERSION_MAP, batches.size(), (keys, values) -> batches.forEach((application, batch) -> {
            VARCHAR.writeString(keys, application);
            BIGINT.writeLong(values, batch.version());
        }));
    }

    private Set<String> listedFeatures()
    {
        Protocol protocol = snapshot.definition().protocol();
        return Sets.union(protocol.readerFeatures(), protocol.writerFeatures());
    }

    /**
     * Those too that an older protocol implies.
     */
    private Set<String> features()
    {
        Protocol protocol = snapshot.definition().protocol();
        Set<String> names = new TreeSet<>(listedFeatures());
        if (protocol.minWriterVersion() < Protocol.WRITER_FEATURES_VERSION) {
            Arrays.stream(TableFeature.values()).filter(feature -> feature.isSupportedBy(protocol)).forEach(feature -> names.add(feature.featureName()));
        }
        return names;
    }
}
