package dev.silt.plugin.ddl;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.silt.merge.file.RandomFolders;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.evolution.ClusteringColumns;
import dev.silt.metadata.evolution.ColumnList;
import dev.silt.metadata.evolution.PropertyRules;
import dev.silt.metadata.evolution.StoredExpressions;
import dev.silt.metadata.feature.Protocols;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.table.OpenTable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;

/**
 * The properties with which CREATE TABLE would make a table like a given one.
 */
final class ShownProperties
{
    private ShownProperties() {}

    static Map<String, Object> of(CatalogTable entry, OpenTable table)
    {
        TableDefinition definition = table.definition();
        TableConfiguration configuration = definition.configuration();
        Map<String, Object> properties = new HashMap<>();
        if (entry.ownership() == CatalogTable.Ownership.EXTERNAL) {
            properties.put(TableProperties.LOCATION, entry.root().url());
        }
        configuration.get(TableConfiguration.CHECKPOINT_INTERVAL).map(Longs::tryParse).ifPresent(interval -> properties.put(TableProperties.CHECKPOINT_INTERVAL, interval));
        configuration.get(TableConfiguration.CHANGE_DATA_FEED).ifPresent(_ -> properties.put(TableProperties.CHANGE_DATA_FEED, definition.isActive(TableFeature.CHANGE_DATA_FEED)));
        configuration.get(TableConfiguration.COLUMN_MAPPING_MODE).ifPresent(_ -> properties.put(TableProperties.COLUMN_MAPPING, definition.schema().mapping()));
        configuration.get(RandomFolders.PROPERTY).ifPresent(value -> properties.put(TableProperties.OBJECT_STORE_LAYOUT, Boolean.parseBoolean(value)));
        properties.put(TableProperties.DELETION_VECTORS, definition.isActive(TableFeature.DELETION_VECTORS));

        List<FieldPath> clustering = ClusteringColumns.of(table.store(), table.snapshot());
        properties.put(TableProperties.PARTITIONED_BY, lowerCase(definition.schema().partitionNames().stream()));
        properties.put(TableProperties.CLUSTERED_BY, lowerCase(clustering.stream().map(path -> path.names().size() == 1 ? path.last() : path.toString())));
        properties.put(TableProperties.BLOOM_FILTER_COLUMNS, lowerCase(ColumnList.BLOOM_FILTER.in(configuration).stream().map(FieldPath::last)));

        Map<String, String> extras = protocolProperties(definition, !clustering.isEmpty());
        new TreeMap<>(Maps.filterValues(configuration.entries(), Objects::nonNull)).forEach((key, value) -> {
            if (!PropertyRules.isMaintained(key) && !hasOwnProperty(key)) {
                extras.putIfAbsent(key, value);
            }
        });
        properties.put(TableProperties.CHECK_CONSTRAINTS, format(StoredExpressions.constraints(configuration), ": "));
        properties.put(TableProperties.EXTRA_PROPERTIES_LIST, format(extras, "="));
        return ImmutableMap.copyOf(Maps.filterValues(properties, value -> !value.equals(ImmutableList.of())));
    }

    /**
     * What the protocol supports beyond the needs of the columns and the other properties.
     */
    private static Map<String, String> protocolProperties(TableDefinition definition, boolean clustered)
    {
        Protocol protocol = definition.protocol();
        Set<TableFeature> supported = Protocols.supported(protocol);
        Protocol implied = Protocols.supporting(Protocols.DEFAULT, Sets.filter(supported, feature -> definition.isActive(feature) || (clustered && feature == TableFeature.CLUSTERING)));
        Map<String, String> properties = new TreeMap<>();
        if (protocol.minWriterVersion() < Protocol.WRITER_FEATURES_VERSION) {
            if (protocol.minReaderVersion() > implied.minReaderVersion()) {
                properties.put(PropertyRules.READER_VERSION, Integer.toString(protocol.minReaderVersion()));
            }
            if (protocol.minWriterVersion() > implied.minWriterVersion()) {
                properties.put(PropertyRules.WRITER_VERSION, Integer.toString(protocol.minWriterVersion()));
            }
            return properties;
        }
        Sets.difference(supported, Protocols.supported(implied)).forEach(feature -> properties.put(PropertyRules.FEATURE_PREFIX + feature.featureName(), "supported"));
        return properties;
    }

    private static boolean hasOwnProperty(String key)
    {
        return PropertyRules.hasPrefix(key, TableConfiguration.CONSTRAINT_PREFIX)
                || key.equals(ColumnList.BLOOM_FILTER.key())
                || TableProperties.DELTA_KEYS.values().stream().anyMatch(key::equalsIgnoreCase);
    }

    private static List<String> format(Map<String, String> entries, String separator)
    {
        return entries.entrySet().stream().map(entry -> new NamedText(entry.getKey(), entry.getValue()).format(separator)).toList();
    }

    private static List<String> lowerCase(Stream<String> names)
    {
        return names.map(name -> name.toLowerCase(ENGLISH)).toList();
    }
}
