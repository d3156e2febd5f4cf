package dev.silt.metadata.evolution;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.StandardErrorCode;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The columns that a table is clustered by. The log names them physically, so renaming one changes nothing here.
 */
public final class ClusteringColumns
{
    private static final String DOMAIN = IndexedColumns.CLUSTERING_DOMAIN;
    private static final String COLUMNS = "clusteringColumns";
    // Spark refuses to cluster by more
    private static final int MAX_COLUMNS = 4;
    private static final Set<String> UNORDERED = ImmutableSet.of(Field.STRUCT, Field.ARRAY, Field.MAP, Field.VOID, "boolean", "binary", "variant");

    private ClusteringColumns() {}

    public static List<FieldPath> of(TableStore store, Snapshot snapshot)
    {
        return store.checked(() -> parse(domain(store, snapshot), Field.of("", Field.STRUCT, snapshot.schema().fields())));
    }

    /**
     * Whether files get bounds for a field, given with those above it, that rows can be clustered by.
     */
    public static boolean canClusterBy(List<Field> fields)
    {
        return !UNORDERED.contains(fields.getLast().kind()) && fields.subList(0, fields.size() - 1).stream().allMatch(field -> field.is(Field.STRUCT));
    }

    /**
     * A table cannot cease to be clustered, but it can be clustered by nothing.
     */
    public static void set(TableDraft draft, List<FieldPath> paths)
    {
        if (paths.isEmpty() && !draft.supports(TableFeature.CLUSTERING)) {
            return;
        }
        List<List<String>> physical = paths.stream().map(path -> physicalPath(draft, path)).toList();
        if (physical.size() > MAX_COLUMNS || ImmutableSet.copyOf(physical).size() < physical.size()) {
            throw draft.store().error(StandardErrorCode.INVALID_TABLE_PROPERTY, "it can be clustered by at most %s columns, each named once: %s".formatted(MAX_COLUMNS, paths));
        }
        ObjectNode json = draft.clustering().map(ClusteringColumns::json).filter(JsonNode::isObject).map(ObjectNode.class::cast).orElseGet(ActionJson.MAPPER::createObjectNode);
        json.set(COLUMNS, ActionJson.MAPPER.valueToTree(physical));
        draft.setClustering(new DomainMetadata(DOMAIN, json.toString(), false));
    }

    /**
     * Spark clusters only by columns that the table's properties ask statistics for.
     */
    static void checkIndexed(TableDraft draft, TableDefinition definition)
    {
        Set<List<String>> indexed = IndexedColumns.of(definition, ImmutableList.of());
        for (FieldPath path : of(draft)) {
            if (!indexed.contains(physicalPath(draft, path))) {
                throw draft.store().error(StandardErrorCode.INVALID_TABLE_PROPERTY,
                        "it cannot be clustered by %s, which has no statistics; name the column in %s".formatted(path, ColumnList.STATISTICS.key()));
            }
        }
        List<FieldPath> before = parse(draft.kept().flatMap(snapshot -> domain(draft.store(), snapshot)), draft.root());
        Map<FieldPath, List<String>> added = Maps.toMap(Iterables.filter(of(draft), path -> !before.contains(path)), path -> physicalPath(draft, path));
        if (!added.isEmpty()) {
            checkFilesIndexed(draft, added);
        }
    }

    private static void checkFilesIndexed(TableDraft draft, Map<FieldPath, List<String>> physicalPaths)
    {
        draft.files().drain(file -> physicalPaths.forEach((path, physical) -> {
            if (!file.hasStatisticsFor(physical)) {
                throw draft.store().error(StandardErrorCode.INVALID_TABLE_PROPERTY,
                        "it cannot be clustered by %s, for which file %s has no statistics; write the rows again with optimize(rewrite_all => true)".formatted(path, file.file().path()));
            }
        }));
    }

    static List<FieldPath> of(TableDraft draft)
    {
        return parse(draft.clustering(), draft.root());
    }

    public static Optional<DomainMetadata> domain(TableStore store, Snapshot snapshot)
    {
        return TableFeature.CLUSTERING.isSupportedBy(snapshot.definition().protocol()) ? Optional.ofNullable(snapshot.state(store).domains().get(DOMAIN)) : Optional.empty();
    }

    private static List<String> physicalPath(TableDraft draft, FieldPath path)
    {
        List<Field> fields = draft.fields(path);
        if (!canClusterBy(fields)) {
            throw draft.store().error(StandardErrorCode.INVALID_TABLE_PROPERTY,
                    "it cannot be clustered by %s; use numbers, text, dates or timestamps that are not inside an array or a map".formatted(path));
        }
        return fields.stream().map(Field::physicalName).toList();
    }

    private static List<FieldPath> parse(Optional<DomainMetadata> domain, Field root)
    {
        return domain.stream().flatMap(found -> json(found).path(COLUMNS).valueStream()).flatMap(column -> logicalPath(column, root).stream()).toList();
    }

    private static JsonNode json(DomainMetadata domain)
    {
        return ActionJson.parse("the domain " + DOMAIN, domain.configuration());
    }

    // Spark writes each column as a list of names, and the protocol's example as one name
    private static Optional<FieldPath> logicalPath(JsonNode physical, Field root)
    {
        FieldPath path = FieldPath.ROOT;
        Field current = root;
        for (JsonNode name : physical.isArray() ? physical : ImmutableList.of(physical)) {
            Optional<Field> child = current.children().stream().filter(field -> field.physicalName().equalsIgnoreCase(name.asText())).findFirst();
            if (child.isEmpty()) {
                return Optional.empty();
            }
            current = child.get();
            path = path.child(current.name());
        }
        return Optional.of(path);
    }
}
