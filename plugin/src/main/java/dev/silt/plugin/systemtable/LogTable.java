package dev.silt.plugin.systemtable;

import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.plugin.table.TableAccess;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.RecordCursor;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * The columns of a metadata table, and the stream of objects that they are taken from.
 *
 * @param rowsAreFiles whether just counting its rows tells of the table's files or partitions
 */
record LogTable<T>(List<LogColumn<T>> columns, Function<Request, CloseableIterator<T>> rows, boolean rowsAreFiles)
{
    LogTable(List<LogColumn<T>> columns, Function<Request, CloseableIterator<T>> rows)
    {
        this(columns, rows, false);
    }

    /**
     * What a query wants. The engine applies the filter again.
     */
    record Request(Set<String> columns, TupleDomain<String> filter) {}

    /**
     * @param access for a caller's access control
     * @param schema of the table whose log this shows
     */
    SystemTable adapt(SchemaTableName name, TableSchema schema, Function<ConnectorAccessControl, TableAccess> access)
    {
        return new SystemTable()
        {
            @Override
            public Distribution getDistribution()
            {
                return Distribution.SINGLE_COORDINATOR;
            }

            @Override
            public ConnectorTableMetadata getTableMetadata()
            {
                return new ConnectorTableMetadata(name, columns.stream().map(column -> new ColumnMetadata(column.name(), column.type())).toList());
            }

            @Override
            public RecordCursor cursor(
                    ConnectorTransactionHandle transaction,
                    ConnectorSession session,
                    TupleDomain<Integer> constraint,
                    Set<Integer> requiredColumns,
                    ConnectorSplit split,
                    ConnectorAccessControl accessControl)
            {
                List<LogColumn<T>> required = requiredColumns.stream().map(columns::get).toList();
                if (rowsAreFiles || required.stream().anyMatch(LogColumn::showsRows)) {
                    access.apply(accessControl).checkCanSelectEverythingAndFiles(schema);
                }
                else {
                    access.apply(accessControl).checkCanSelect();
                }
                Request request = new Request(required.stream().map(LogColumn::name).collect(toImmutableSet()), constraint.transformKeys(index -> columns.get(index).name()));
                return new LogCursor<>(columns, rows.apply(request));
            }
        };
    }
}
