package dev.silt.plugin.ddl;

import dev.silt.merge.sink.WriteResult;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.table.Operations;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.WriteHandle;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;

import java.util.Collection;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The coordinator's part of CREATE TABLE and CREATE TABLE AS.
 */
public record TableCreation(TableStores stores, TableLifecycle lifecycle)
{
    public WriteHandle begin(ConnectorSession session, ConnectorTableMetadata metadata, boolean replace)
    {
        if (replace) {
            throw new TrinoException(NOT_SUPPORTED, "This connector does not support replacing tables");
        }
        CatalogTable table = lifecycle.plan(session, metadata);
        return WriteHandle.of(table, NewTables.define(stores.open(session, table), metadata), Optional.empty());
    }

    public void finish(ConnectorSession session, WriteHandle handle, String operation, Collection<Slice> fragments)
    {
        lifecycle.create(session, handle.table(), handle.definition(stores.open(session, handle.table())), Operations.of(session, operation), new WriteResult(fragments));
    }
}
