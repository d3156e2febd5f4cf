package dev.silt.plugin.table;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorTableHandle;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a sink needs to know of the table that it writes.
 *
 * @param metadataVersion the version that the metadata is from; later than the source's if only identity marks have moved since
 * @param source the version that is changed; absent for a new table
 * @param domains those that affect how files are written, which is that of clustering
 * @param updateCases the columns that each UPDATE clause sets, by the clause's number
 * @param nodes the servers that share out the values of identity columns
 * @param repeat whether the table already holds this statement's batch
 */
public record WriteHandle(
        CatalogTable table,
        Protocol protocol,
        Metadata metadata,
        long metadataVersion,
        Optional<SiltTableHandle> source,
        List<DomainMetadata> domains,
        Map<Integer, Set<String>> updateCases,
        List<String> nodes,
        boolean repeat)
{
    public static WriteHandle of(CatalogTable table, TableDefinition definition, Optional<SiltTableHandle> source)
    {
        long version = source.map(SiltTableHandle::version).orElse(0L);
        return new WriteHandle(table, definition.protocol(), definition.metadata(), version, source, ImmutableList.of(), ImmutableMap.of(), ImmutableList.of(), false);
    }

    public WriteHandle withDomains(List<DomainMetadata> newDomains)
    {
        return new WriteHandle(table, protocol, metadata, metadataVersion, source, newDomains, updateCases, nodes, repeat);
    }

    public Set<String> updatedColumns()
    {
        return ImmutableSet.copyOf(Iterables.concat(updateCases.values()));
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
