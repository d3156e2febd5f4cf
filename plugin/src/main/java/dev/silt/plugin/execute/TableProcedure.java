package dev.silt.plugin.execute;

import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.TableAccess;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;
import java.util.Map;

/**
 * A command of ALTER TABLE EXECUTE. Bind one with {@link ExecuteModule#bindProcedure}.
 *
 * @param <A> a record of the checked arguments, which travels in the plan as JSON
 */
public sealed interface TableProcedure<A>
        permits CoordinatorProcedure, DistributedProcedure
{
    /**
     * In lower case.
     */
    String name();

    List<PropertyMetadata<?>> parameters();

    Class<A> argumentType();

    /**
     * Checks the arguments, and any right beyond that to run this procedure, which the engine has checked. EXPLAIN calls it too, so it changes nothing.
     *
     * @param values by parameter name, without those that are null
     */
    A prepare(ConnectorSession session, TableAccess access, OpenTable table, Map<String, Object> values);
}
