package dev.silt.plugin.table;

import dev.silt.plugin.catalog.CatalogTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorTableHandle;

/**
 * A table whose log cannot be read. It can still be dropped.
 */
public record BrokenTableHandle(CatalogTable table, TrinoException failure)
        implements ConnectorTableHandle
{
    public static CatalogTable entryOf(ConnectorTableHandle handle)
    {
        return handle instanceof BrokenTableHandle broken ? broken.table : ((SiltTableHandle) handle).table();
    }
}
