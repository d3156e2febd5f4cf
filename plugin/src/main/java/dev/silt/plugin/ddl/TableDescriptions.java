package dev.silt.plugin.ddl;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.plugin.catalog.CatalogTable;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorTableMetadata;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static java.util.Locale.ENGLISH;

/**
 * A Delta table as Trino describes tables.
 */
public final class TableDescriptions
{
    public static final Set<ConnectorCapabilities> CAPABILITIES = ImmutableSet.of(ConnectorCapabilities.NOT_NULL_COLUMN_CONSTRAINT);

    private TableDescriptions() {}

    public static ConnectorTableMetadata describe(CatalogTable table, TableDefinition definition)
    {
        return new ConnectorTableMetadata(table.name(), describeColumns(definition), TableProperties.of(table, definition), definition.metadata().description());
    }

    public static List<ColumnMetadata> describeColumns(TableDefinition definition)
    {
        return columns(definition).values().stream().map(TableDescriptions::describe).toList();
    }

    /**
     * By name, the hidden ones last.
     */
    public static Map<String, Column> columns(TableDefinition definition)
    {
        Map<String, Column> columns = new LinkedHashMap<>();
        Iterables.concat(definition.schema().columns(), definition.hiddenColumns()).forEach(column -> columns.putIfAbsent(column.name().toLowerCase(ENGLISH), column));
        return columns;
    }

    public static ColumnMetadata describe(Column column)
    {
        return ColumnMetadata.builder()
                .setName(column.name())
                .setType(column.type())
                .setNullable(column.field().nullable())
                .setComment(column.field().comment())
                .setHidden(column.role() != Column.Role.DATA && column.role() != Column.Role.PARTITION)
                .build();
    }
}
