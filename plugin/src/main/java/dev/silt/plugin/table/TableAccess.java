package dev.silt.plugin.table;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnSchema;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

/**
 * The engine checks a caller's rights on a metadata table or a function by its own name. This checks those on the table behind it.
 */
public record TableAccess(ConnectorAccessControl accessControl, SchemaTableName table)
{
    /**
     * The right that counting the table's rows takes.
     */
    public void checkCanSelect()
    {
        accessControl.checkCanSelectFromColumns(null, table, Optional.empty(), ImmutableSet.of());
    }

    /**
     * For what adds rows, or changes what is known of them.
     */
    public void checkCanInsert()
    {
        accessControl.checkCanInsertIntoTable(null, table, Optional.empty());
    }

    public void checkCanDelete()
    {
        accessControl.checkCanDeleteFromTable(null, table, Optional.empty());
    }

    /**
     * For what shows values of any row and column, where the engine cannot apply row filters and column masks.
     */
    public void checkCanSelectEverything(TableSchema schema)
    {
        checkCanSelectUnfiltered(schema.columns());
    }

    /**
     * For what shows, besides, the files that hold the rows.
     */
    public void checkCanSelectEverythingAndFiles(TableSchema schema)
    {
        checkCanSelectUnfiltered(ImmutableList.<Column>builder().addAll(schema.columns()).add(Column.PATH, Column.FILE_SIZE, Column.FILE_MODIFIED_TIME).build());
    }

    public static ColumnSchema describe(Column column)
    {
        return ColumnSchema.builder().setName(column.name().toLowerCase(ENGLISH)).setType(column.type()).build();
    }

    private void checkCanSelectUnfiltered(List<Column> shown)
    {
        List<ColumnSchema> columns = shown.stream().map(TableAccess::describe).distinct().toList();
        accessControl.checkCanSelectFromColumns(null, table, Optional.empty(), columns.stream().map(ColumnSchema::getName).collect(toImmutableSet()));
        if (isFilteredOrMasked(columns)) {
            throw new AccessDeniedException("Cannot show the log, the changes or the files of table %s, since a row filter or a column mask applies to it".formatted(table));
        }
    }

    private boolean isFilteredOrMasked(List<ColumnSchema> columns)
    {
        try {
            return !accessControl.getRowFilters(null, table).isEmpty() || !accessControl.getColumnMasks(null, table, columns).isEmpty();
        }
        catch (TrinoException e) {
            // This is how the engine tells a connector that there is one
            if (e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                return true;
            }
            throw e;
        }
    }
}
