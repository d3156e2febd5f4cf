package dev.silt.plugin.table;

import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.evolution.ClusteringColumns;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.ReadLog;

import java.util.List;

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
        return ClusteringColumns.domain(store, snapshot).stream().toList();
    }
}
