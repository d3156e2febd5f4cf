package dev.silt.plugin.ddl;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.silt.metadata.expression.ColumnDefaults;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.table.OpenTable;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableSchema;

import java.time.Instant;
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

    /**
     * What the engine plans writes by, and what SHOW CREATE TABLE prints.
     */
    public static ConnectorTableMetadata describe(CatalogTable entry, OpenTable table)
    {
        List<ColumnMetadata> columns = columns(table.definition()).values().stream()
                .map(column -> builder(column)
                        .setNullable(column.field().nullable() || ColumnProperties.isFilledInBySink(column.field()))
                        .setDefaultValue(ColumnProperties.defaultLiteral(column.field()))
                        .setProperties(ColumnProperties.of(column.field()))
                        .build())
                .toList();
        return new ConnectorTableMetadata(entry.name(), columns, ShownProperties.of(entry, table), table.definition().metadata().description());
    }

    /**
     * All that a query needs, which unlike the properties never takes the file list.
     */
    public static ConnectorTableSchema schema(CatalogTable entry, TableDefinition definition)
    {
        return new ConnectorTableSchema(entry.name(), columns(definition).values().stream().map(column -> builder(column).build().getColumnSchema()).toList());
    }

    /**
     * For listings.
     */
    public static List<ColumnMetadata> describeColumns(TableDefinition definition)
    {
        return columns(definition).values().stream().map(column -> builder(column).setDefaultValue(ColumnDefaults.describe(column.field())).build()).toList();
    }

    /**
     * The engine takes the value of a default from here, so that of {@code current_timestamp()} is the statement's time.
     */
    public static ColumnMetadata describe(Column column, Instant start)
    {
        return builder(column).setDefaultValue(ColumnDefaults.forInsert(column.field(), start)).build();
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

    /**
     * The partition columns whose values the engine knows.
     */
    public static List<String> partitionColumnsOfInserts(TableDefinition definition)
    {
        return definition.schema().partitionColumns().stream().filter(column -> !ColumnProperties.isFilledInBySink(column.field())).map(Column::name).toList();
    }

    private static ColumnMetadata.Builder builder(Column column)
    {
        return ColumnMetadata.builder()
                .setName(column.name())
                .setType(column.type())
                .setNullable(column.field().nullable())
                .setComment(column.field().comment())
                .setHidden(column.role() != Column.Role.DATA && column.role() != Column.Role.PARTITION);
    }
}
