package dev.silt.plugin.table;

import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.ReadLog;

/**
 * A table as one transaction sees it.
 */
public record OpenTable(TableStore store, Snapshot snapshot, ReadLog readLog)
{
    public TableDefinition definition()
    {
        return snapshot.definition();
    }
}
