package dev.silt.plugin.optimize;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.silt.merge.cluster.Curve;
import dev.silt.merge.file.WriteContext;
import dev.silt.merge.optimize.ClusterSink;
import dev.silt.merge.optimize.Clustering;
import dev.silt.merge.optimize.Goal;
import dev.silt.merge.optimize.Rewrite;
import dev.silt.merge.optimize.RewriteMetrics;
import dev.silt.merge.optimize.RewriteSource;
import dev.silt.merge.optimize.RewriteTask;
import dev.silt.merge.optimize.RewriteTasks;
import dev.silt.merge.optimize.WriterSlots;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.execute.DistributedProcedure;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.Operations;
import dev.silt.plugin.table.TableAccess;
import dev.silt.plugin.write.Resolutions;
import dev.silt.split.Scan;
import io.airlift.slice.Slice;
import io.airlift.units.DataSize;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.plugin.base.session.PropertyMetadataUtil.dataSizeProperty;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Compacts, purges and clusters.
 */
public final class OptimizeProcedure
        implements DistributedProcedure<OptimizeProcedure.Arguments>
{
    private static final String FILE_SIZE_THRESHOLD = "file_size_threshold";
    private static final String DELETED_FRACTION = "deleted_fraction";
    private static final String Z_ORDER_BY = "zorder_by";
    private static final String REWRITE_ALL = "rewrite_all";

    private final SessionProperties properties;
    private final Transactions transactions;
    private final Resolutions resolutions;
    private final WriterSlots slots = new WriterSlots(Runtime.getRuntime().availableProcessors());

    /**
     * What the workers need.
     *
     * @param domains those that affect how files are written
     */
    public record Arguments(Protocol protocol, Metadata metadata, List<DomainMetadata> domains, Goal goal, List<Column> shuffledColumns) {}

    @Inject
    public OptimizeProcedure(SessionProperties properties, Transactions transactions, Resolutions resolutions)
    {
        this.resolutions = resolutions;
        this.properties = properties;
        this.transactions = transactions;
    }

    @Override
    public String name()
    {
        return "optimize";
    }

    @Override
    public List<PropertyMetadata<?>> parameters()
    {
        return ImmutableList.of(
                dataSizeProperty(FILE_SIZE_THRESHOLD, "Files below this size are merged", DataSize.of(100, MEGABYTE), false),
                PropertyMetadata.doubleProperty(DELETED_FRACTION, "Files with a larger share of deleted rows are rewritten", 0.05, false),
                new PropertyMetadata<>(Z_ORDER_BY, "Columns to order the rows of each partition by", new ArrayType(VARCHAR), List.class, ImmutableList.of(), false, List.class::cast, value -> value),
                booleanProperty(REWRITE_ALL, "Whether to rewrite all files", false, false));
    }

    @Override
    public Class<Arguments> argumentType()
    {
        return Arguments.class;
    }

    @Override
    public Arguments prepare(ConnectorSession session, TableAccess access, OpenTable table, Map<String, Object> values)
    {
        TableStore store = table.store();
        TableDefinition definition = table.definition();
        // File-based access control lets anybody run any table procedure
        access.checkCanInsert();
        access.checkCanDelete();
        store.checkMaintenanceAllowed("OPTIMIZE");
        definition.checkWritable(store);
        double deletedFraction = (double) values.get(DELETED_FRACTION);
        if (!(deletedFraction >= 0 && deletedFraction <= 1)) {
            throw store.error(INVALID_PROCEDURE_ARGUMENT, "%s must be from 0 to 1, not %s".formatted(DELETED_FRACTION, deletedFraction));
        }
        return store.checked(() -> {
            List<DomainMetadata> domains = table.layoutDomains();
            var _ = IndexedColumns.of(definition, domains);
            Goal goal = new Goal(
                    ((DataSize) values.get(FILE_SIZE_THRESHOLD)).toBytes(),
                    Math.max(1, properties.writeOptions(session, definition).targetFileSize().toBytes()),
                    deletedFraction,
                    (boolean) values.get(REWRITE_ALL),
                    ClusteringChoice.of(table, (List<?>) values.get(Z_ORDER_BY)));
            return new Arguments(definition.protocol(), definition.metadata(), domains, goal, RewriteSource.shuffledColumns(definition, goal));
        });
    }

    @Override
    public List<Column> shuffledColumns(Arguments arguments)
    {
        return arguments.shuffledColumns();
    }

    @Override
    public CloseableIterator<RewriteTask> splits(ConnectorSession session, OpenTable table, Scan scan, Arguments arguments)
    {
        return new RewriteTasks(table.store(), table.snapshot(), arguments.goal(), properties.readerOptions(session), properties.maxSplitSize(session)).open(scan.predicate());
    }

    @Override
    public ConnectorPageSource work(ConnectorSession session, TableStore store, ConnectorSplit split, Arguments arguments, MemoryContext memory)
    {
        return new RewriteSource(context(session, store, arguments), arguments.goal(), (RewriteTask) split, slots, memory);
    }

    @Override
    public Optional<ConnectorPageSink> sink(ConnectorSession session, TableStore store, Arguments arguments)
    {
        return arguments.goal().clustering().map(_ -> new ClusterSink(context(session, store, arguments)));
    }

    @Override
    public Map<String, Long> finish(ConnectorSession session, OpenTable table, Arguments arguments, Collection<Slice> reports)
    {
        Operation operation = Operations.of(session, "OPTIMIZE")
                .withParameter("zOrderBy", names(arguments.goal(), Curve.Z_ORDER))
                .withParameter("clusterBy", names(arguments.goal(), Curve.HILBERT))
                .withParameter("isFull", Boolean.toString(arguments.goal().full()))
                .withParameter("auto", "false");
        return RewriteMetrics.forResult(new Rewrite(table.store(), reports).commit(transactions, table.snapshot(), operation, moves -> resolutions.compaction(session, table, moves)));
    }

    private static String names(Goal goal, Curve curve)
    {
        return goal.clustering().filter(clustering -> clustering.curve() == curve).map(Clustering::names).orElse("[]");
    }

    private WriteContext context(ConnectorSession session, TableStore store, Arguments arguments)
    {
        TableDefinition definition = TableDefinition.of(store, arguments.protocol(), arguments.metadata());
        return new WriteContext(store, definition, arguments.domains(), properties.writeOptions(session, definition));
    }
}
