package dev.silt.plugin.ddl;

import com.google.common.collect.Lists;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.feature.Protocols;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.ColumnIds;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorTableMetadata;

import java.util.Collections;
import java.util.List;
import java.util.Map;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

/**
 * Turns CREATE TABLE into a protocol and a metadata action.
 */
public final class NewTables
{
    private NewTables() {}

    public static List<String> partitionColumns(ConnectorTableMetadata table)
    {
        List<String> names = TableProperties.partitionColumns(table.getProperties());
        List<String> columns = Lists.transform(table.getColumns(), ColumnMetadata::getName);
        for (String name : names) {
            if (!columns.contains(name) || Collections.frequency(names, name) > 1) {
                throw new TrinoException(INVALID_TABLE_PROPERTY, "%s of table %s must name each column at most once, and only its columns: %s"
                        .formatted(TableProperties.PARTITIONED_BY, table.getTable(), name));
            }
        }
        if (names.size() == columns.size()) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, "Table %s cannot be partitioned by all of its columns".formatted(table.getTable()));
        }
        return names;
    }

    public static TableDefinition define(TableStore store, ConnectorTableMetadata table)
    {
        Map<String, String> configuration = TableProperties.toConfiguration(table.getProperties());
        List<Field> fields = table.getColumns().stream().map(NewTables::toField).toList();
        if (configuration.containsKey(TableConfiguration.COLUMN_MAPPING_MODE)) {
            ColumnIds ids = new ColumnIds(0);
            fields = fields.stream().map(ids::assign).toList();
            configuration.put(ColumnIds.MAX_ID_PROPERTY, Integer.toString(ids.maxId()));
        }
        Metadata metadata = Metadata.create(SchemaJson.write(fields), partitionColumns(table), configuration).withDescription(table.getComment());
        TableDefinition definition = TableDefinition.upgrading(store, Protocols.DEFAULT, metadata);
        definition.checkWritable(store);
        return definition;
    }

    private static Field toField(ColumnMetadata column)
    {
        return DeltaTypes.toField(column.getName(), column.getType()).withNullable(column.isNullable()).withComment(column.getComment());
    }
}
