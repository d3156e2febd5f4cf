package dev.silt.plugin.table;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.ReadLog;

import java.util.List;
import java.util.stream.Stream;

/**
 * A table as one transaction sees it.
 */
public record OpenTable(TableStore store, Snapshot snapshot, ReadLog readLog)
{
    public TableDefinition definition()
    {
        return snapshot.definition();
    }

    /**
     * The metadata domains that affect how files are written, which is that of clustering.
     */
    public List<DomainMetadata> layoutDomains()
    {
        return TableFeature.CLUSTERING.isSupportedBy(definition().protocol())
                ? Stream.ofNullable(snapshot.state(store).domains().get(IndexedColumns.CLUSTERING_DOMAIN)).toList()
                : ImmutableList.of();
    }
}
