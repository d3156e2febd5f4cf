package dev.silt.plugin.table;

import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorTableHandle;

import java.util.Optional;

/**
 * What a sink needs to know of the table that it writes.
 *
 * @param source the version that is changed; absent for a new table
 */
public record WriteHandle(CatalogTable table, Protocol protocol, Metadata metadata, Optional<SiltTableHandle> source)
{
    public static WriteHandle of(CatalogTable table, TableDefinition definition, Optional<SiltTableHandle> source)
    {
        return new WriteHandle(table, definition.protocol(), definition.metadata(), source);
    }

    public TableDefinition definition(TableStore store)
    {
        return TableDefinition.of(store, protocol, metadata);
    }

    // The engine tells the kinds of handle apart by their interface, so each has a class of its own

    public record Create(WriteHandle write)
            implements ConnectorOutputTableHandle {}

    public record Insert(WriteHandle write)
            implements ConnectorInsertTableHandle {}

    public record Merge(WriteHandle write)
            implements ConnectorMergeTableHandle
    {
        @Override
        public ConnectorTableHandle getTableHandle()
        {
            return write.source().orElseThrow();
        }
    }

    @Override
    public String toString()
    {
        return table.name().toString();
    }
}
