package dev.silt.plugin.ddl;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import dev.silt.merge.file.RandomFolders;
import dev.silt.metadata.evolution.ClusteringColumns;
import dev.silt.metadata.evolution.ColumnList;
import dev.silt.metadata.evolution.PropertyChanges;
import dev.silt.metadata.evolution.StoredExpressions;
import dev.silt.metadata.evolution.TableDraft;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.config.SiltConfig;
import dev.silt.plugin.table.TableStores;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.enumProperty;
import static io.trino.spi.session.PropertyMetadata.longProperty;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * The properties of CREATE TABLE and SET PROPERTIES, and the changes to a Delta table that they stand for.
 */
public final class TableProperties
{
    public static final String LOCATION = "location";

    static final String PARTITIONED_BY = "partitioned_by";
    static final String CLUSTERED_BY = "clustered_by";
    static final String CHECKPOINT_INTERVAL = "checkpoint_interval";
    static final String CHANGE_DATA_FEED = "change_data_feed_enabled";
    static final String COLUMN_MAPPING = "column_mapping_mode";
    static final String DELETION_VECTORS = "deletion_vectors_enabled";
    static final String OBJECT_STORE_LAYOUT = "object_store_layout_enabled";
    static final String BLOOM_FILTER_COLUMNS = "parquet_bloom_filter_columns";
    static final String CHECK_CONSTRAINTS = "check_constraints";
    static final String EXTRA_PROPERTIES = "extra_properties";
    // Trino cannot print a map in SHOW CREATE TABLE
    static final String EXTRA_PROPERTIES_LIST = "extra_properties_list";

    /**
     * The properties that are another name for one Delta property.
     */
    static final Map<String, String> DELTA_KEYS = ImmutableMap.of(
            CHECKPOINT_INTERVAL, TableConfiguration.CHECKPOINT_INTERVAL,
            CHANGE_DATA_FEED, TableConfiguration.CHANGE_DATA_FEED,
            COLUMN_MAPPING, TableConfiguration.COLUMN_MAPPING_MODE,
            DELETION_VECTORS, TableConfiguration.DELETION_VECTORS,
            OBJECT_STORE_LAYOUT, RandomFolders.PROPERTY);

    // Whether the catalog turns a property on for new tables
    private final Map<String, Boolean> defaults;

    @Inject
    public TableProperties(SiltConfig config)
    {
        defaults = ImmutableMap.of(DELETION_VECTORS, config.isDeletionVectorsEnabled(), OBJECT_STORE_LAYOUT, config.isObjectStoreLayoutEnabled());
    }

    public List<PropertyMetadata<?>> all()
    {
        return ImmutableList.of(
                stringProperty(LOCATION, "URL of the table's folder; dropping the table then keeps its files", null, false),
                listProperty(PARTITIONED_BY, "Partition columns"),
                listProperty(CLUSTERED_BY, "Clustering columns"),
                longProperty(CHECKPOINT_INTERVAL, "Commits between checkpoints", null, false),
                booleanProperty(CHANGE_DATA_FEED, "Record the rows that each commit changes", null, false),
                enumProperty(COLUMN_MAPPING, "Give columns physical names, so that they can be renamed and dropped", ColumnMapping.class, null, false),
                booleanProperty(DELETION_VECTORS, "Mark deleted rows in place of rewriting their files; %s unless given".formatted(defaults.get(DELETION_VECTORS)), null, false),
                booleanProperty(OBJECT_STORE_LAYOUT, "Put new files in random folders in place of their partitions'; %s unless given".formatted(defaults.get(OBJECT_STORE_LAYOUT)), null, false),
                listProperty(BLOOM_FILTER_COLUMNS, "Columns that get a Bloom filter in each new file"),
                listProperty(CHECK_CONSTRAINTS, "All CHECK constraints, each as 'name: condition' in Spark SQL"),
                new PropertyMetadata<>(EXTRA_PROPERTIES, "Delta and user properties; a null value removes one", DeltaTypes.mapType(VARCHAR, VARCHAR), Map.class, null, false,
                        Map.class::cast, value -> value),
                listProperty(EXTRA_PROPERTIES_LIST, "Delta and user properties, each as 'key=value'"));
    }

    public static List<PropertyMetadata<?>> columnProperties()
    {
        return ColumnProperties.ALL;
    }

    public static List<PropertyMetadata<?>> schemaProperties()
    {
        return ImmutableList.of(stringProperty(LOCATION, "URL of the folder for the schema's new tables", null, false));
    }

    public static Optional<TableRoot> location(Map<String, Object> properties, ErrorCodeSupplier code)
    {
        return Optional.ofNullable((String) properties.get(LOCATION)).map(text -> TableStores.parseLocation(text, code));
    }

    static List<String> list(@Nullable Object value)
    {
        return value == null ? ImmutableList.of() : ((List<?>) value).stream().map(String.class::cast).toList();
    }

    /**
     * Returns the Delta properties that were set.
     *
     * @param properties an absent value stands for DEFAULT
     */
    Map<String, String> apply(TableDraft draft, Map<String, Optional<Object>> properties)
    {
        PropertyChanges changes = new PropertyChanges(draft);
        properties.forEach((name, value) -> {
            switch (name) {
                case LOCATION, PARTITIONED_BY -> {
                    if (draft.kept().isPresent()) {
                        throw draft.store().error(NOT_SUPPORTED, "%s cannot be changed; copy the table with CREATE TABLE AS".formatted(name));
                    }
                }
                case CLUSTERED_BY, BLOOM_FILTER_COLUMNS -> {
                    // Below, once the columns have their physical names
                }
                case CHECK_CONSTRAINTS -> setConstraints(draft, changes, list(value.orElse(null)));
                case EXTRA_PROPERTIES -> ((Map<?, ?>) required(draft, name, value)).forEach((key, text) -> changes.set((String) key, Optional.ofNullable((String) text)));
                case EXTRA_PROPERTIES_LIST -> list(required(draft, name, value)).stream()
                        .map(text -> NamedText.parse(draft.store(), text, '=', "key=value"))
                        .forEach(entry -> changes.set(entry.name(), Optional.of(entry.text())));
                default -> value.ifPresentOrElse(
                        given -> changes.set(DELTA_KEYS.get(name), Optional.of(given.toString())),
                        () -> changes.set(DELTA_KEYS.get(name), defaultValue(name)));
            }
        });
        if (draft.kept().isEmpty()) {
            defaults.keySet().forEach(name -> changes.setUnlessGiven(DELTA_KEYS.get(name), defaultValue(name)));
        }
        Map<String, String> given = changes.apply();
        if (properties.containsKey(BLOOM_FILTER_COLUMNS)) {
            ColumnList.BLOOM_FILTER.set(draft, list(properties.get(BLOOM_FILTER_COLUMNS).orElse(null)).stream().map(FieldPath::of).toList());
        }
        if (properties.containsKey(CLUSTERED_BY) || draft.kept().isEmpty()) {
            ClusteringColumns.set(draft, list(properties.getOrDefault(CLUSTERED_BY, Optional.empty()).orElse(null)).stream().map(draft::path).toList());
        }
        return given;
    }

    private Optional<String> defaultValue(String name)
    {
        return Optional.of("true").filter(_ -> defaults.getOrDefault(name, false));
    }

    private static void setConstraints(TableDraft draft, PropertyChanges changes, List<String> constraints)
    {
        for (String text : constraints) {
            NamedText constraint = NamedText.parse(draft.store(), text, ':', "name: condition");
            changes.set(TableConfiguration.CONSTRAINT_PREFIX + constraint.name(), Optional.of(constraint.text().strip()));
        }
        draft.kept().stream()
                .flatMap(snapshot -> StoredExpressions.constraints(snapshot.definition().configuration()).keySet().stream())
                .forEach(name -> changes.setUnlessGiven(TableConfiguration.CONSTRAINT_PREFIX + name.toLowerCase(ENGLISH), Optional.empty()));
    }

    private static Object required(TableDraft draft, String name, Optional<Object> value)
    {
        return value.orElseThrow(() -> draft.store().error(INVALID_TABLE_PROPERTY,
                "%s has no default; to remove a property, set %s = MAP(ARRAY['key'], ARRAY[NULL])".formatted(name, EXTRA_PROPERTIES)));
    }

    private static PropertyMetadata<?> listProperty(String name, String description)
    {
        return new PropertyMetadata<>(name, description, new ArrayType(VARCHAR), List.class, null, false, value -> {
            checkArgument(((List<?>) value).stream().allMatch(Objects::nonNull), "an element is null");
            return (List<?>) value;
        }, value -> value);
    }
}
