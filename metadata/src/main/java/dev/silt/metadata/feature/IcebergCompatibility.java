package dev.silt.metadata.feature;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.parquet.ParquetLayout;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.RealType.REAL;
import static java.util.Locale.ENGLISH;

/**
 * What a table must be like while {@code icebergCompatV1} or {@code icebergCompatV2} is on.
 */
public final class IcebergCompatibility
{
    private IcebergCompatibility() {}

    public static boolean isActive(TableDefinition definition)
    {
        return definition.isActive(TableFeature.ICEBERG_COMPAT_V1) || definition.isActive(TableFeature.ICEBERG_COMPAT_V2);
    }

    /**
     * Checks what a commit adds, and that it keeps the table's partitioning.
     */
    public static void checkCommit(TableStore store, Optional<TableDefinition> before, TableDefinition after, List<AddFile> files)
    {
        if (!isActive(after)) {
            return;
        }
        if (files.stream().anyMatch(file -> file.recordCount().isEmpty())) {
            throw refusal(store, "a record count for every new file");
        }
        // A renamed column keeps its physical name, and a replaced table may keep only the logical one
        for (TableDefinition old : before.filter(definition -> isActive(definition) && !definition.schema().partitionNames().isEmpty()).stream().toList()) {
            if (!partitioning(old, Field::name).equals(partitioning(after, Field::name)) && !partitioning(old, Field::physicalName).equals(partitioning(after, Field::physicalName))) {
                throw refusal(store, "the same partition columns as before");
            }
        }
    }

    static void check(TableStore store, TableDefinition definition)
    {
        if (!isActive(definition)) {
            return;
        }
        boolean first = definition.isActive(TableFeature.ICEBERG_COMPAT_V1);
        if (first && definition.isActive(TableFeature.ICEBERG_COMPAT_V2)) {
            throw refusal(store, "only one of its versions to be enabled");
        }
        if (definition.schema().mapping() == ColumnMapping.NONE) {
            throw refusal(store, "column mapping");
        }
        if (first ? TableFeature.DELETION_VECTORS.isSupportedBy(definition.protocol()) : definition.isActive(TableFeature.DELETION_VECTORS)) {
            throw refusal(store, "a table without deletion vectors");
        }
        Set<String> refusedKinds = first ? ImmutableSet.of(Field.VOID, "variant", Field.ARRAY, Field.MAP) : ImmutableSet.of(Field.VOID, "variant");
        definition.schema().fields().forEach(field -> check(store, ParquetLayout.withNestedIds(field), field.name(), refusedKinds));
    }

    private static void check(TableStore store, Field field, String path, Set<String> refusedKinds)
    {
        if (refusedKinds.contains(field.kind())) {
            throw refusal(store, "a type other than %s for %s".formatted(field.kind(), path));
        }
        if (field.id().isEmpty()) {
            throw refusal(store, "an id for %s in %s".formatted(path, ParquetLayout.NESTED_IDS));
        }
        for (JsonNode change : field.metadataValue(FieldKeys.TYPE_CHANGES).orElse(MissingNode.getInstance())) {
            String from = change.path("fromType").asText();
            String to = change.path("toType").asText();
            checkPromotion(store, DeltaTypes.primitive(from).orElseThrow(), DeltaTypes.primitive(to).orElseThrow(), "%s from %s to %s".formatted(path, from, to));
        }
        field.children().forEach(child -> check(store, child, path + "." + child.name(), refusedKinds));
    }

    /**
     * Refuses a widening that Iceberg lacks.
     *
     * @param change the field and its two types, as the user knows them
     */
    public static void checkPromotion(TableStore store, Type from, Type to, String change)
    {
        if (!canPromote(from, to)) {
            throw refusal(store, "type changes that Iceberg has, which that of %s is not".formatted(change));
        }
    }

    private static boolean canPromote(Type from, Type to)
    {
        return switch (to) {
            case DecimalType target -> from instanceof DecimalType source && source.getScale() == target.getScale();
            case DoubleType _ -> from.equals(REAL) || from.equals(to);
            default -> !from.equals(DATE) || from.equals(to);
        };
    }

    private static List<String> partitioning(TableDefinition definition, Function<Field, String> name)
    {
        return definition.schema().partitionColumns().stream().map(column -> name.apply(column.root()).toLowerCase(ENGLISH)).toList();
    }

    private static TrinoException refusal(TableStore store, String requirement)
    {
        return store.error(NOT_SUPPORTED, "Iceberg compatibility needs " + requirement);
    }
}
