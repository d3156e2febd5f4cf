package dev.silt.plugin.execute;

import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.table.OpenTable;
import io.trino.spi.connector.ConnectorSession;

import java.util.Map;

/**
 * A table procedure that needs no workers.
 */
public non-sealed interface CoordinatorProcedure<A>
        extends TableProcedure<A>
{
    /**
     * Returns the statement's result rows, in their order.
     */
    Map<String, Long> run(ConnectorSession session, CatalogTable entry, OpenTable table, A arguments);
}
