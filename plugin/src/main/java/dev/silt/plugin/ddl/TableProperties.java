package dev.silt.plugin.ddl;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import com.google.inject.Inject;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.config.SiltConfig;
import dev.silt.plugin.table.TableStores;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.enumProperty;
import static io.trino.spi.session.PropertyMetadata.longProperty;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * The properties of CREATE TABLE, and the Delta configuration that they stand for.
 */
public final class TableProperties
{
    public static final String LOCATION = "location";
    static final String PARTITIONED_BY = "partitioned_by";
    static final String CHECKPOINT_INTERVAL = "checkpoint_interval";
    static final String CHANGE_DATA_FEED = "change_data_feed_enabled";
    static final String COLUMN_MAPPING = "column_mapping_mode";
    static final String DELETION_VECTORS = "deletion_vectors_enabled";

    private final List<PropertyMetadata<?>> properties;

    @Inject
    public TableProperties(SiltConfig config)
    {
        properties = ImmutableList.of(
                stringProperty(LOCATION, "URL of the table's folder; dropping the table then keeps its files", null, false),
                new PropertyMetadata<>(PARTITIONED_BY, "Partition columns", new ArrayType(VARCHAR), List.class, ImmutableList.of(), false, List.class::cast, value -> value),
                longProperty(CHECKPOINT_INTERVAL, "Commits between checkpoints", null, TableProperties::checkInterval, false),
                booleanProperty(CHANGE_DATA_FEED, "Record the rows that each commit changes", null, false),
                enumProperty(COLUMN_MAPPING, "Give columns physical names, so that they can be renamed and dropped", ColumnMapping.class, ColumnMapping.NONE, false),
                booleanProperty(DELETION_VECTORS, "Mark deleted rows in place of rewriting their files", config.isDeletionVectorsEnabled(), false));
    }

    public List<PropertyMetadata<?>> all()
    {
        return properties;
    }

    public static List<PropertyMetadata<?>> columnProperties()
    {
        return ImmutableList.of();
    }

    public static List<PropertyMetadata<?>> schemaProperties()
    {
        return ImmutableList.of(stringProperty(LOCATION, "URL of the folder for the schema's new tables", null, false));
    }

    public static Optional<TableRoot> location(Map<String, Object> properties, ErrorCodeSupplier code)
    {
        return Optional.ofNullable((String) properties.get(LOCATION)).map(text -> TableStores.parseLocation(text, code));
    }

    static List<String> partitionColumns(Map<String, Object> properties)
    {
        return ((List<?>) properties.getOrDefault(PARTITIONED_BY, ImmutableList.of())).stream().map(name -> String.valueOf(name).toLowerCase(ENGLISH)).toList();
    }

    static Map<String, String> toConfiguration(Map<String, Object> properties)
    {
        Map<String, String> configuration = new TreeMap<>();
        Optional.ofNullable(properties.get(CHECKPOINT_INTERVAL)).ifPresent(value -> configuration.put(TableConfiguration.CHECKPOINT_INTERVAL, value.toString()));
        Optional.ofNullable(properties.get(CHANGE_DATA_FEED)).ifPresent(value -> configuration.put(TableConfiguration.CHANGE_DATA_FEED, value.toString()));
        if (properties.get(DELETION_VECTORS) instanceof Boolean enabled && enabled) {
            configuration.put(TableConfiguration.DELETION_VECTORS, "true");
        }
        if (properties.get(COLUMN_MAPPING) instanceof ColumnMapping mapping && mapping != ColumnMapping.NONE) {
            configuration.put(TableConfiguration.COLUMN_MAPPING_MODE, mapping.name().toLowerCase(ENGLISH));
        }
        return configuration;
    }

    static Map<String, Object> of(CatalogTable table, TableDefinition definition)
    {
        TableConfiguration configuration = definition.configuration();
        ImmutableMap.Builder<String, Object> properties = ImmutableMap.builder();
        if (table.ownership() == CatalogTable.Ownership.EXTERNAL) {
            properties.put(LOCATION, table.root().url());
        }
        if (!definition.schema().partitionNames().isEmpty()) {
            properties.put(PARTITIONED_BY, definition.schema().partitionNames().stream().map(name -> name.toLowerCase(ENGLISH)).toList());
        }
        configuration.get(TableConfiguration.CHECKPOINT_INTERVAL).map(Longs::tryParse).ifPresent(interval -> properties.put(CHECKPOINT_INTERVAL, interval));
        configuration.get(TableConfiguration.CHANGE_DATA_FEED).ifPresent(value -> properties.put(CHANGE_DATA_FEED, Boolean.parseBoolean(value)));
        if (definition.schema().mapping() != ColumnMapping.NONE) {
            properties.put(COLUMN_MAPPING, definition.schema().mapping());
        }
        return properties.put(DELETION_VECTORS, definition.isActive(TableFeature.DELETION_VECTORS)).buildOrThrow();
    }

    private static void checkInterval(long interval)
    {
        if (interval < 1 || interval > Integer.MAX_VALUE) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, "%s must be from 1 to %s".formatted(CHECKPOINT_INTERVAL, Integer.MAX_VALUE));
        }
    }
}
