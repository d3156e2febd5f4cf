package dev.silt.plugin.ddl;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.table.OpenTable;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableSchema;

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
    public static final Set<ConnectorCapabilities> CAPABILITIES = ImmutableSet.of(ConnectorCapabilities.NOT_NULL_COLUMN_CONSTRAINT, ConnectorCapabilities.DEFAULT_COLUMN_VALUE);

    private TableDescriptions() {}

    public static ConnectorTableMetadata describe(CatalogTable entry, OpenTable table)
    {
        return new ConnectorTableMetadata(entry.name(), describeColumns(table.definition(), false), ShownProperties.of(entry, table), table.definition().metadata().description());
    }

    /**
     * All that a query needs, which unlike the properties never takes the file list.
     */
    public static ConnectorTableSchema schema(CatalogTable entry, TableDefinition definition)
    {
        return new ConnectorTableSchema(entry.name(), describeColumns(definition).stream().map(ColumnMetadata::getColumnSchema).toList());
    }

    public static List<ColumnMetadata> describeColumns(TableDefinition definition)
    {
        return describeColumns(definition, true);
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
        return describe(column, true);
    }

    private static List<ColumnMetadata> describeColumns(TableDefinition definition, boolean asDeclared)
    {
        return columns(definition).values().stream().map(column -> describe(column, asDeclared)).toList();
    }

    /**
     * @param asDeclared false where the engine takes the description to check the rows of a write
     */
    private static ColumnMetadata describe(Column column, boolean asDeclared)
    {
        Field field = column.field();
        return ColumnMetadata.builder()
                .setName(column.name())
                .setType(column.type())
                .setNullable(field.nullable() || (!asDeclared && ColumnProperties.isFilledInBySink(field)))
                .setDefaultValue(ColumnProperties.defaultLiteral(field))
                .setProperties(ColumnProperties.of(field))
                .setComment(field.comment())
                .setHidden(column.role() != Column.Role.DATA && column.role() != Column.Role.PARTITION)
                .build();
    }
}
