package dev.silt.plugin.procedure;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.maintenance.LogUpkeep;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.execute.CoordinatorProcedure;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.TableAccess;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * {@code ALTER TABLE EXECUTE checkpoint} and {@code compact_log}.
 */
record LogProcedure(String name, MaintainedTables maintained, Function<LogUpkeep, LogUpkeep.Result> work)
        implements CoordinatorProcedure<NoArguments>
{
    @Override
    public List<PropertyMetadata<?>> parameters()
    {
        return ImmutableList.of();
    }

    @Override
    public Class<NoArguments> argumentType()
    {
        return NoArguments.class;
    }

    @Override
    public NoArguments prepare(ConnectorSession session, TableAccess access, OpenTable table, Map<String, Object> values)
    {
        access.checkCanInsert();
        table.definition().checkWritable(table.store());
        return new NoArguments();
    }

    @Override
    public Map<String, Long> run(ConnectorSession session, CatalogTable entry, OpenTable table, NoArguments arguments)
    {
        LogUpkeep.Result result = work.apply(new LogUpkeep(maintained.of(session, table.store())));
        return ImmutableMap.of("version", result.version(), "covered_commits", result.commits());
    }
}
