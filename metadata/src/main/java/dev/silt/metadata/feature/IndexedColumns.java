package dev.silt.metadata.feature;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldPath;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Chooses the leaf columns that files get statistics for.
 */
public final class IndexedColumns
{
    public static final String CLUSTERING_DOMAIN = "delta.clustering";
    public static final String NAMES = "delta.dataSkippingStatsColumns";
    private static final long DEFAULT_COUNT = 32;

    private IndexedColumns() {}

    /**
     * Those that the properties ask for, and the clustering columns, each as its {@link Column#physicalPath}.
     */
    public static Set<List<String>> of(TableDefinition definition, Collection<DomainMetadata> domains)
    {
        TableConfiguration configuration = definition.configuration();
        Stream<Column> chosen = configuration.get(NAMES)
                .map(FieldPath::parseList)
                .map(paths -> leaves(definition.schema().columns()).filter(leaf -> paths.stream().anyMatch(new FieldPath(Lists.transform(leaf.fields(), Field::name))::startsWith)))
                .orElseGet(() -> {
                    long count = configuration.number(TableConfiguration.STATISTICS_COLUMN_COUNT).orElse(DEFAULT_COUNT);
                    return leaves(definition.schema().columns()).limit(count < 0 ? Long.MAX_VALUE : count);
                });
        Stream<List<String>> clustering = domains.stream()
                .filter(domain -> domain.domain().equals(CLUSTERING_DOMAIN) && !domain.removed())
                .flatMap(domain -> ActionJson.parse(CLUSTERING_DOMAIN, domain.configuration()).path("clusteringColumns").valueStream())
                // The protocol shows names, where Spark writes paths
                .map(column -> column.isArray() ? column.valueStream().map(JsonNode::asText).toList() : ImmutableList.of(column.asText()));
        return Stream.concat(chosen.map(Column::physicalPath), clustering).collect(toImmutableSet());
    }

    private static Stream<Column> leaves(List<Column> columns)
    {
        return columns.stream().filter(column -> column.role() == Column.Role.DATA).flatMap(column -> column.leaves().stream()).filter(leaf -> !leaf.field().is(Field.VOID));
    }
}
