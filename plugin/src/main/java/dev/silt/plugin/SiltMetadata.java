package dev.silt.plugin;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.catalog.NotDeltaTableException;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.ddl.TableAlterations;
import dev.silt.plugin.ddl.TableCreation;
import dev.silt.plugin.ddl.TableDescriptions;
import dev.silt.plugin.ddl.TableLifecycle;
import dev.silt.plugin.ddl.TableProperties;
import dev.silt.plugin.ddl.Views;
import dev.silt.plugin.execute.ProcedureHandle;
import dev.silt.plugin.execute.TableProcedures;
import dev.silt.plugin.function.ScanFunctionHandle;
import dev.silt.plugin.pushdown.ProjectionPushdown;
import dev.silt.plugin.pushdown.Pushdown;
import dev.silt.plugin.pushdown.RequiredPartitionFilter;
import dev.silt.plugin.statistics.Analysis;
import dev.silt.plugin.statistics.Estimates;
import dev.silt.plugin.statistics.WriteStatistics;
import dev.silt.plugin.systemtable.MetadataTables;
import dev.silt.plugin.table.BrokenTableHandle;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TableListings;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.TransactionTables;
import dev.silt.plugin.table.WriteHandle;
import dev.silt.plugin.write.DeleteRouting;
import dev.silt.plugin.write.TableWrites;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.BeginTableExecuteResult;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ColumnPosition;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorAnalyzeMetadata;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorOutputMetadata;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableProperties;
import io.trino.spi.connector.ConnectorTableSchema;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.RowChangeParadigm;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.connector.TableFunctionApplicationResult;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.connector.WriterScalingOptions;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.security.TrinoPrincipal;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatistics;
import io.trino.spi.statistics.TableStatisticsMetadata;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import jakarta.annotation.Nullable;

import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;

import static io.trino.spi.StandardErrorCode.INVALID_SCHEMA_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Adapts Trino's metadata SPI, for one transaction. The work is done elsewhere.
 */
final class SiltMetadata
        implements ConnectorMetadata
{
    private final TransactionTables tables;
    private final DeltaCatalog catalog;
    private final SessionProperties properties;
    private final TableLifecycle lifecycle;
    private final TableListings listings;
    private final TableCreation creation;
    private final TableWrites writes;
    private final Pushdown pushdown;
    private final Views views;
    private final Factory shared;

    /**
     * The parts that all transactions share.
     */
    record Factory(
            DeltaCatalog catalog,
            SessionProperties properties,
            TableProperties tableProperties,
            TableStores stores,
            TableLifecycle lifecycle,
            Transactions transactions,
            TableProcedures procedures,
            Estimates estimates,
            Analysis analysis,
            WriteStatistics writeStatistics,
            TypeManager types,
            TableWrites.Parts writes)
    {
        @Inject
        Factory {}

        SiltMetadata create(TransactionTables tables)
        {
            return new SiltMetadata(this, tables);
        }
    }

    private SiltMetadata(Factory shared, TransactionTables tables)
    {
        this.tables = tables;
        this.catalog = shared.catalog();
        this.properties = shared.properties();
        this.lifecycle = shared.lifecycle();
        this.listings = new TableListings(catalog, tables);
        this.writes = new TableWrites(tables, shared.writes());
        this.creation = new TableCreation(tables, shared.stores(), lifecycle, shared.tableProperties(), shared.transactions());
        this.views = new Views(catalog, tables);
        this.shared = shared;
        this.pushdown = new Pushdown(tables);
    }

    // Schemas

    @Override
    public List<String> listSchemaNames(ConnectorSession session)
    {
        return catalog.listSchemas(session);
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Map<String, Object> schemaProperties, TrinoPrincipal owner)
    {
        catalog.createSchema(session, schema, TableProperties.location(schemaProperties, INVALID_SCHEMA_PROPERTY), owner);
    }

    @Override
    public Map<String, Object> getSchemaProperties(ConnectorSession session, String schema)
    {
        return catalog.schemaLocation(session, schema).map(root -> Map.<String, Object>of(TableProperties.LOCATION, root.url())).orElse(Map.of());
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema, boolean cascade)
    {
        lifecycle.dropSchema(session, schema, cascade);
    }

    // Finding and describing tables

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema)
    {
        return ImmutableList.copyOf(listings.relations(session, schema).keySet());
    }

    @Override
    public Map<SchemaTableName, RelationType> getRelationTypes(ConnectorSession session, Optional<String> schema)
    {
        return listings.relations(session, schema);
    }

    @Override
    public Iterator<RelationColumnsMetadata> streamRelationColumns(ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter)
    {
        return listings.describe(session, schema, filter,
                (name, definition) -> RelationColumnsMetadata.forTable(name, TableDescriptions.describeColumns(definition)),
                (name, view) -> RelationColumnsMetadata.forView(name, view.getColumns()),
                RelationColumnsMetadata::forRedirectedTable);
    }

    @Override
    public Iterator<RelationCommentMetadata> streamRelationComments(ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter)
    {
        return listings.describe(session, schema, filter,
                (name, definition) -> RelationCommentMetadata.forRelation(name, definition.metadata().description()),
                (name, view) -> RelationCommentMetadata.forRelation(name, view.getComment()),
                RelationCommentMetadata::forRedirectedTable);
    }

    @Override
    @Nullable
    public ConnectorTableHandle getTableHandle(ConnectorSession session, SchemaTableName name, Optional<ConnectorTableVersion> start, Optional<ConnectorTableVersion> end)
    {
        if (start.isPresent()) {
            throw new TrinoException(NOT_SUPPORTED, "Read table with start version is not supported");
        }
        return tables.find(session, name)
                .map(latest -> end.isEmpty() ? latest : tables.asOf(session, latest, end.get()))
                .orElse(null);
    }

    @Override
    public Optional<CatalogSchemaTableName> redirectTable(ConnectorSession session, SchemaTableName name)
    {
        return catalog.redirect(session, name);
    }

    @Override
    public Optional<SystemTable> getSystemTable(ConnectorSession session, SchemaTableName name)
    {
        try {
            return new MetadataTables(tables, shared.stores(), shared.types()).find(session, name);
        }
        catch (NotDeltaTableException _) {
            // The engine asks before it redirects
            return Optional.empty();
        }
    }

    @Override
    public SchemaTableName getTableName(ConnectorSession session, ConnectorTableHandle table)
    {
        return BrokenTableHandle.entryOf(table).name();
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle table)
    {
        return TableDescriptions.describe(SiltTableHandle.from(table).table(), tables.open(session, table));
    }

    @Override
    public ConnectorTableSchema getTableSchema(ConnectorSession session, ConnectorTableHandle table)
    {
        return TableDescriptions.schema(SiltTableHandle.from(table).table(), tables.open(session, table).definition());
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table)
    {
        return ImmutableMap.copyOf(TableDescriptions.columns(tables.open(session, table).definition()));
    }

    @Override
    public ColumnMetadata getColumnMetadata(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        return TableDescriptions.describe((Column) column, session.getStart());
    }

    // Pushdown

    @Override
    public ConnectorTableProperties getTableProperties(ConnectorSession session, ConnectorTableHandle table)
    {
        return new ConnectorTableProperties(SiltTableHandle.from(table).scan().enforced().transformKeys(ColumnHandle.class::cast), Optional.empty(), Optional.empty(), ImmutableList.of());
    }

    @Override
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(ConnectorSession session, ConnectorTableHandle table, Constraint constraint)
    {
        return readsChanges(table) ? Optional.empty() : RequiredPartitionFilter.note(session, table, constraint, pushdown.filter(session, table, constraint));
    }

    @Override
    public void validateScan(ConnectorSession session, ConnectorTableHandle table)
    {
        if (!readsChanges(table)) {
            RequiredPartitionFilter.check(session, tables, SiltTableHandle.from(table));
        }
    }

    @Override
    public Optional<TableFunctionApplicationResult<ConnectorTableHandle>> applyTableFunction(ConnectorSession session, ConnectorTableFunctionHandle function)
    {
        return Optional.of(((ScanFunctionHandle) function).toScan());
    }

    @Override
    public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(ConnectorSession session, ConnectorTableHandle table, long limit)
    {
        return readsChanges(table) ? Optional.empty() : pushdown.limit(session, table, limit);
    }

    @Override
    public Optional<TopNApplicationResult<ConnectorTableHandle>> applyTopN(
            ConnectorSession session, ConnectorTableHandle table, long count, List<SortItem> order, Map<String, ColumnHandle> assignments)
    {
        return readsChanges(table) ? Optional.empty() : pushdown.topN(session, table, count, order, assignments);
    }

    @Override
    public Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
            ConnectorSession session, ConnectorTableHandle table, List<AggregateFunction> aggregates, Map<String, ColumnHandle> assignments, List<List<ColumnHandle>> groupingSets)
    {
        return readsChanges(table) ? Optional.empty() : pushdown.aggregation(session, table, aggregates, assignments, groupingSets);
    }

    @Override
    public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session, ConnectorTableHandle table, List<ConnectorExpression> projections, Map<String, ColumnHandle> assignments)
    {
        if (!SessionProperties.isProjectionPushdownEnabled(session) && !projections.stream().allMatch(Variable.class::isInstance)) {
            return Optional.empty();
        }
        return ProjectionPushdown.apply(SiltTableHandle.from(table), projections, assignments);
    }

    @Override
    public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle table)
    {
        SiltTableHandle handle = SiltTableHandle.from(table);
        // A target that looked smaller than its source would become the join's build side, and get no dynamic filter
        return readsChanges(table) || tables.isWriteTarget(handle) ? TableStatistics.empty() : shared.estimates().of(session, handle, tables.open(session, handle));
    }

    private static boolean readsChanges(ConnectorTableHandle table)
    {
        return SiltTableHandle.from(table).changes().isPresent();
    }

    // Collecting statistics

    @Override
    public TableStatisticsMetadata getStatisticsCollectionMetadataForWrite(ConnectorSession session, ConnectorTableMetadata table, boolean replace)
    {
        return WriteStatistics.request(session, table);
    }

    @Override
    public ConnectorAnalyzeMetadata getStatisticsCollectionMetadata(ConnectorSession session, ConnectorTableHandle table, Map<String, Object> options)
    {
        return shared.analysis().plan(session, SiltTableHandle.from(table), tables.open(session, table), options);
    }

    @Override
    public ConnectorTableHandle beginStatisticsCollection(ConnectorSession session, ConnectorTableHandle table)
    {
        return table;
    }

    @Override
    public void finishStatisticsCollection(ConnectorSession session, ConnectorTableHandle table, Collection<ComputedStatistics> statistics)
    {
        tables.finalStep().once(session, () -> shared.analysis().finish(session, SiltTableHandle.from(table), tables.open(session, table), statistics));
    }

    // Creating and dropping tables

    @Override
    public Optional<Type> getSupportedType(ConnectorSession session, Map<String, Object> tableProperties, Type type)
    {
        return Optional.of(DeltaTypes.toField("", type).type()).filter(stored -> !stored.equals(type));
    }

    @Override
    public void createTable(ConnectorSession session, ConnectorTableMetadata table, SaveMode saveMode)
    {
        WriteHandle write = creation.begin(session, table, saveMode == SaveMode.REPLACE);
        creation.finish(session, write, Optional.empty());
        shared.writeStatistics().afterCreate(session, write, ImmutableList.of());
    }

    @Override
    public Optional<ConnectorTableLayout> getNewTableLayout(ConnectorSession session, ConnectorTableMetadata table)
    {
        return TableWrites.layout(TableCreation.partitionColumns(table));
    }

    @Override
    public ConnectorOutputTableHandle beginCreateTable(ConnectorSession session, ConnectorTableMetadata table, Optional<ConnectorTableLayout> layout, RetryMode retryMode, boolean replace)
    {
        return new WriteHandle.Create(creation.begin(session, table, replace));
    }

    @Override
    public Optional<ConnectorOutputMetadata> finishCreateTable(ConnectorSession session, ConnectorOutputTableHandle handle, Collection<Slice> fragments, Collection<ComputedStatistics> statistics)
    {
        tables.finalStep().once(session, () -> {
            creation.finish(session, ((WriteHandle.Create) handle).write(), Optional.of(fragments));
            shared.writeStatistics().afterCreate(session, ((WriteHandle.Create) handle).write(), statistics);
        });
        return Optional.empty();
    }

    @Override
    public void dropTable(ConnectorSession session, ConnectorTableHandle table)
    {
        lifecycle.drop(session, BrokenTableHandle.entryOf(table));
        tables.forget(BrokenTableHandle.entryOf(table));
    }

    @Override
    public void renameTable(ConnectorSession session, ConnectorTableHandle table, SchemaTableName target)
    {
        catalog.renameTable(session, BrokenTableHandle.entryOf(table), target);
        tables.forget(BrokenTableHandle.entryOf(table));
    }

    // Altering tables

    @Override
    public void truncateTable(ConnectorSession session, ConnectorTableHandle table)
    {
        alter(session, table).truncate();
        shared.writeStatistics().afterTruncate(tables.open(session, table));
    }

    @Override
    public void setTableProperties(ConnectorSession session, ConnectorTableHandle table, Map<String, Optional<Object>> tableProperties)
    {
        alter(session, table).setProperties(shared.tableProperties(), tableProperties, properties.readerOptions(session));
    }

    @Override
    public void setTableComment(ConnectorSession session, ConnectorTableHandle table, Optional<String> comment)
    {
        alter(session, table).setComment(comment);
    }

    @Override
    public void setColumnComment(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, Optional<String> comment)
    {
        alter(session, table).setComment(path(column), comment);
    }

    @Override
    public void addColumn(ConnectorSession session, ConnectorTableHandle table, ColumnMetadata column, ColumnPosition position)
    {
        alter(session, table).addColumn(column, position);
    }

    @Override
    public void addField(ConnectorSession session, ConnectorTableHandle table, List<String> parent, String name, Type type, boolean ignoreExisting)
    {
        alter(session, table).addField(new FieldPath(parent), name, type);
    }

    @Override
    public void dropColumn(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        alter(session, table).drop(path(column));
    }

    @Override
    public void dropField(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, List<String> field)
    {
        alter(session, table).drop(path(column).resolve(field));
    }

    @Override
    public void renameColumn(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, String target)
    {
        alter(session, table).rename(path(column), target);
    }

    @Override
    public void renameField(ConnectorSession session, ConnectorTableHandle table, List<String> field, String target)
    {
        alter(session, table).rename(new FieldPath(field), target);
    }

    @Override
    public void setColumnType(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, Type type)
    {
        alter(session, table).setType(path(column), type);
    }

    @Override
    public void setFieldType(ConnectorSession session, ConnectorTableHandle table, List<String> field, Type type)
    {
        alter(session, table).setType(new FieldPath(field), type);
    }

    @Override
    public void dropNotNullConstraint(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        alter(session, table).dropNotNull(path(column));
    }

    @Override
    public void setDefaultValue(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, String literal)
    {
        alter(session, table).setDefault(path(column), Optional.of(literal));
    }

    @Override
    public void dropDefaultValue(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        alter(session, table).setDefault(path(column), Optional.empty());
    }

    private TableAlterations alter(ConnectorSession session, ConnectorTableHandle table)
    {
        return new TableAlterations(session, tables.open(session, table), shared.transactions());
    }

    private static FieldPath path(ColumnHandle column)
    {
        return FieldPath.of(((Column) column).name());
    }

    // Table procedures

    @Override
    public Optional<ConnectorTableExecuteHandle> getTableHandleForExecute(
            ConnectorSession session, ConnectorAccessControl accessControl, ConnectorTableHandle table, String name, Map<String, Object> arguments, RetryMode retryMode)
    {
        return Optional.of(shared.procedures().prepare(session, accessControl, tables, SiltTableHandle.from(table), name, arguments));
    }

    @Override
    public Map<String, Long> executeTableExecute(ConnectorSession session, ConnectorTableExecuteHandle handle)
    {
        return tables.finalStep().once(session, () -> shared.procedures().run(session, tables, (ProcedureHandle) handle));
    }

    @Override
    public Set<ColumnHandle> getColumnHandlesForTableExecute(ConnectorSession session, ConnectorTableHandle table, ConnectorTableExecuteHandle handle)
    {
        return ImmutableSet.copyOf(((ProcedureHandle) handle).columns());
    }

    @Override
    public Optional<ConnectorTableLayout> getLayoutForTableExecute(ConnectorSession session, ConnectorTableExecuteHandle handle)
    {
        return ((ProcedureHandle) handle).layout();
    }

    @Override
    public BeginTableExecuteResult<ConnectorTableExecuteHandle, ConnectorTableHandle> beginTableExecute(ConnectorSession session, ConnectorTableExecuteHandle handle, ConnectorTableHandle source)
    {
        return new BeginTableExecuteResult<>(handle, shared.procedures().begin(session, tables, (ProcedureHandle) handle, SiltTableHandle.from(source)));
    }

    @Override
    public Map<String, Long> finishTableExecute(ConnectorSession session, ConnectorTableExecuteHandle handle, Collection<Slice> fragments, List<Object> splitsInfo)
    {
        return tables.finalStep().once(session, () -> shared.procedures().finish(session, tables, (ProcedureHandle) handle, fragments));
    }

    // Views

    @Override
    public List<SchemaTableName> listViews(ConnectorSession session, Optional<String> schema)
    {
        return listings.viewNames(session, schema);
    }

    @Override
    public Map<SchemaTableName, ConnectorViewDefinition> getViews(ConnectorSession session, Optional<String> schema)
    {
        return listings.views(session, schema);
    }

    @Override
    public Optional<ConnectorViewDefinition> getView(ConnectorSession session, SchemaTableName name)
    {
        return views.find(session, name);
    }

    @Override
    public void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view, Map<String, Object> viewProperties, boolean replace)
    {
        catalog.createView(session, name, view, replace);
    }

    @Override
    public void refreshView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view)
    {
        catalog.createView(session, name, view, true);
    }

    @Override
    public void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName target)
    {
        catalog.renameView(session, name, target);
    }

    @Override
    public void dropView(ConnectorSession session, SchemaTableName name)
    {
        catalog.dropView(session, name);
    }

    @Override
    public void setViewComment(ConnectorSession session, SchemaTableName name, Optional<String> comment)
    {
        views.setComment(session, name, comment);
    }

    @Override
    public void setViewColumnComment(ConnectorSession session, SchemaTableName name, String column, Optional<String> comment)
    {
        views.setColumnComment(session, name, column, comment);
    }

    // Writing rows

    @Override
    public Optional<ConnectorTableLayout> getInsertLayout(ConnectorSession session, ConnectorTableHandle table)
    {
        return TableWrites.layout(TableDescriptions.partitionColumnsOfInserts(tables.open(session, table).definition()));
    }

    @Override
    public ConnectorInsertTableHandle beginInsert(ConnectorSession session, ConnectorTableHandle table, List<ColumnHandle> columns, RetryMode retryMode)
    {
        return new WriteHandle.Insert(writes.beginInsert(session, SiltTableHandle.from(table)));
    }

    @Override
    public Optional<ConnectorOutputMetadata> finishInsert(
            ConnectorSession session, ConnectorInsertTableHandle handle, List<ConnectorTableHandle> sources, Collection<Slice> fragments, Collection<ComputedStatistics> statistics)
    {
        tables.finalStep().once(session, () -> {
            writes.finishInsert(session, ((WriteHandle.Insert) handle).write(), fragments);
            shared.writeStatistics().afterInsert(session, ((WriteHandle.Insert) handle).write(), statistics);
        });
        return Optional.empty();
    }

    @Override
    public Optional<ConnectorTableHandle> applyDelete(ConnectorSession session, ConnectorTableHandle table)
    {
        return writes.applyDelete(session, SiltTableHandle.from(table));
    }

    @Override
    public OptionalLong executeDelete(ConnectorSession session, ConnectorTableHandle table)
    {
        return tables.finalStep().once(session, () -> writes.executeDelete(session, SiltTableHandle.from(table)));
    }

    @Override
    public RowChangeParadigm getRowChangeParadigm(ConnectorSession session, ConnectorTableHandle table)
    {
        return RowChangeParadigm.DELETE_ROW_AND_INSERT_ROW;
    }

    @Override
    public ColumnHandle getMergeRowIdColumnHandle(ConnectorSession session, ConnectorTableHandle table)
    {
        return writes.rowIdColumn(session, SiltTableHandle.from(table));
    }

    @Override
    public Optional<ConnectorPartitioningHandle> getUpdateLayout(ConnectorSession session, ConnectorTableHandle table)
    {
        return Optional.of(new DeleteRouting.ByFile());
    }

    @Override
    public ConnectorMergeTableHandle beginMerge(ConnectorSession session, ConnectorTableHandle table, Map<Integer, Collection<ColumnHandle>> updateCaseColumns, RetryMode retryMode)
    {
        return new WriteHandle.Merge(writes.beginMerge(session, SiltTableHandle.from(table), updateCaseColumns));
    }

    @Override
    public void finishMerge(ConnectorSession session, ConnectorMergeTableHandle handle, List<ConnectorTableHandle> sources, Collection<Slice> fragments, Collection<ComputedStatistics> statistics)
    {
        tables.finalStep().once(session, () -> writes.finishMerge(session, ((WriteHandle.Merge) handle).write(), sources, fragments));
    }

    @Override
    public WriterScalingOptions getNewTableWriterScalingOptions(ConnectorSession session, SchemaTableName name, Map<String, Object> tableProperties)
    {
        return WriterScalingOptions.ENABLED;
    }

    @Override
    public WriterScalingOptions getInsertWriterScalingOptions(ConnectorSession session, ConnectorTableHandle table)
    {
        return WriterScalingOptions.ENABLED;
    }
}
