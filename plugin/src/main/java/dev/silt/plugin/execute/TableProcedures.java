package dev.silt.plugin.execute;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.ddl.TableDescriptions;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.ProcedureCall;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TableAccess;
import dev.silt.plugin.table.TransactionTables;
import dev.silt.split.Scan;
import dev.silt.split.SplitBatches;
import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

/**
 * Runs the commands of ALTER TABLE EXECUTE, step by step as the engine asks.
 */
public final class TableProcedures
{
    private final Map<String, TableProcedure<?>> byName;
    private final Set<TransactionTables> scheduled = Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    @Inject
    public TableProcedures(Set<TableProcedure<?>> procedures)
    {
        this.byName = Maps.uniqueIndex(procedures, procedure -> procedure.name().toUpperCase(ENGLISH));
    }

    public Set<TableProcedureMetadata> all()
    {
        return byName.entrySet().stream()
                .map(entry -> new TableProcedureMetadata(
                        entry.getKey(),
                        entry.getValue() instanceof DistributedProcedure ? TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning() : TableProcedureExecutionMode.coordinatorOnly(),
                        entry.getValue().parameters()))
                .collect(toImmutableSet());
    }

    public ProcedureHandle prepare(ConnectorSession session, ConnectorAccessControl accessControl, TransactionTables tables, SiltTableHandle handle, String name, Map<String, Object> values)
    {
        OpenTable table = tables.open(session, handle);
        ProcedureCall call = new ProcedureCall(name, encode(byName.get(name), session, new TableAccess(accessControl, handle.name()), table, values));
        if (byName.get(name) instanceof CoordinatorProcedure) {
            return new ProcedureHandle(handle.withProcedure(call), ImmutableList.of());
        }
        List<Column> wanted = bind(call).columns();
        List<Column> columns = TableDescriptions.columns(table.definition()).values().stream().filter(ImmutableSet.copyOf(wanted)::contains).toList();
        wanted.stream().filter(column -> !columns.contains(column)).findFirst().ifPresent(hidden -> {
            throw table.store().error(NOT_SUPPORTED, "%s needs the hidden column %s, but a column of the table has that name".formatted(byName.get(name).name(), hidden.name()));
        });
        return new ProcedureHandle(handle.withProcedure(call), columns);
    }

    public Map<String, Long> run(ConnectorSession session, TransactionTables tables, ProcedureHandle handle)
    {
        return bind(handle.call()).run(session, handle.table().table(), tables.open(session, handle.table()));
    }

    /**
     * The scan that does the procedure's work.
     */
    public SiltTableHandle begin(ConnectorSession session, TransactionTables tables, ProcedureHandle handle, SiltTableHandle source)
    {
        if (!source.scan().coversWholeFiles()) {
            throw tables.open(session, source).store().error(NOT_SUPPORTED,
                    "%s works on whole files, so its WHERE may use only partition columns, \"$path\", \"$file_size\" and \"$file_modified_time\""
                            .formatted(byName.get(handle.call().name()).name()));
        }
        return source.withProcedure(handle.call());
    }

    public ConnectorSplitSource splits(ConnectorSession session, TransactionTables tables, SiltTableHandle handle)
    {
        OpenTable table = tables.open(session, handle);
        Bound<?> procedure = bind(handle.procedure().orElseThrow());
        return new ProcedureSplitSource(new SplitBatches(() -> procedure.splits(session, table, handle.scan())), () -> scheduled.add(tables));
    }

    public ConnectorPageSource pageSource(ConnectorSession session, TableStore store, SiltTableHandle handle, ConnectorSplit split, List<ColumnHandle> columns, MemoryContext memory)
    {
        Bound<?> procedure = bind(handle.procedure().orElseThrow());
        return new ProcedurePageSource(procedure.work(session, store, split, memory), columns.stream().map(procedure.columns()::indexOf).toList());
    }

    public ConnectorPageSink sink(ConnectorSession session, TableStore store, ProcedureHandle handle)
    {
        Bound<?> procedure = bind(handle.call());
        return new ReportSink(procedure.columns().stream().mapToInt(handle.columns()::indexOf).toArray(), procedure.sink(session, store));
    }

    public Map<String, Long> finish(ConnectorSession session, TransactionTables tables, ProcedureHandle handle, Collection<Slice> reports)
    {
        return bind(handle.call()).finish(session, tables.open(session, handle.table()), reports);
    }

    private static <A> String encode(TableProcedure<A> procedure, ConnectorSession session, TableAccess access, OpenTable table, Map<String, Object> values)
    {
        return JsonCodec.jsonCodec(procedure.argumentType()).toJson(procedure.prepare(session, access, table, values));
    }

    private Bound<?> bind(ProcedureCall call)
    {
        return Bound.of(byName.get(call.name()), call.arguments());
    }

    private record Bound<A>(TableProcedure<A> procedure, A arguments)
    {
        static <A> Bound<A> of(TableProcedure<A> procedure, String json)
        {
            return new Bound<>(procedure, JsonCodec.jsonCodec(procedure.argumentType()).fromJson(json));
        }

        Map<String, Long> run(ConnectorSession session, CatalogTable entry, OpenTable table)
        {
            return ((CoordinatorProcedure<A>) procedure).run(session, entry, table, arguments);
        }

        List<Column> columns()
        {
            return ImmutableList.copyOf(Iterables.concat(distributed().shuffledColumns(arguments), Reports.COLUMNS));
        }

        CloseableIterator<? extends ConnectorSplit> splits(ConnectorSession session, OpenTable table, Scan scan)
        {
            return distributed().splits(session, table, scan, arguments);
        }

        ConnectorPageSource work(ConnectorSession session, TableStore store, ConnectorSplit split, MemoryContext memory)
        {
            return distributed().work(session, store, split, arguments, memory);
        }

        Optional<ConnectorPageSink> sink(ConnectorSession session, TableStore store)
        {
            return distributed().sink(session, store, arguments);
        }

        Map<String, Long> finish(ConnectorSession session, OpenTable table, Collection<Slice> reports)
        {
            return distributed().finish(session, table, arguments, reports);
        }

        private DistributedProcedure<A> distributed()
        {
            return (DistributedProcedure<A>) procedure;
        }
    }
}
