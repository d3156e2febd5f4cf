package dev.silt.metadata.changes;

import com.google.common.collect.Streams;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.TableSchema;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;

/**
 * Decides whether rows that were written under one schema can be shown rightly under a later one.
 */
final class SchemaChanges
{
    private final boolean byId;
    private final boolean dropsAllowed;

    private SchemaChanges(boolean byId, boolean dropsAllowed)
    {
        this.byId = byId;
        this.dropsAllowed = dropsAllowed;
    }

    /**
     * What stands in the way, if anything. Added, renamed and widened fields never do.
     *
     * @param dropsAllowed whether a field may be gone, as long as column mapping tells it from the others
     */
    static Optional<String> obstacle(TableSchema written, TableSchema shown, boolean dropsAllowed)
    {
        return new SchemaChanges(shown.mapping() == ColumnMapping.ID, dropsAllowed && shown.mapping() != ColumnMapping.NONE)
                .inFields("", written.fields(), shown.fields())
                .or(() -> partitioning(written).equals(partitioning(shown)) ? Optional.empty() : Optional.of("the partition columns changed"));
    }

    private Optional<String> inFields(String parent, List<Field> written, List<Field> shown)
    {
        Map<String, Field> byPhysicalName = new HashMap<>();
        Set<Object> namesAndIds = new HashSet<>();
        for (Field field : shown) {
            byPhysicalName.put(lowerCase(field.physicalName()), field);
            namesAndIds.add(lowerCase(field.name()));
            field.id().ifPresent(namesAndIds::add);
        }
        for (Field field : written) {
            String name = parent + field.name();
            Field successor = byPhysicalName.get(lowerCase(field.physicalName()));
            Optional<String> obstacle;
            if (successor != null && (!byId || successor.id().equals(field.id()))) {
                obstacle = inType(name, field, successor);
            }
            else if (successor != null || namesAndIds.contains(lowerCase(field.name())) || field.id().stream().anyMatch(namesAndIds::contains)) {
                obstacle = Optional.of("column %s was replaced".formatted(name));
            }
            else {
                obstacle = dropsAllowed ? Optional.empty() : Optional.of("column %s was dropped".formatted(name));
            }
            if (obstacle.isPresent()) {
                return obstacle;
            }
        }
        return Optional.empty();
    }

    private Optional<String> inType(String name, Field written, Field shown)
    {
        if (written.is(Field.STRUCT) && shown.is(Field.STRUCT)) {
            return inFields(name + ".", written.children(), shown.children());
        }
        if (written.is(shown.kind())) {
            return Streams.zip(written.children().stream(), shown.children().stream(), (from, to) -> inType(name + "." + from.name(), from, to)).flatMap(Optional::stream).findFirst();
        }
        boolean readable = written.is(Field.VOID) || (!shown.is(Field.VOID) && (written.type().equals(shown.type()) || DeltaTypes.canWiden(written.type(), shown.type())));
        return readable ? Optional.empty() : Optional.of("column %s changed from %s to %s".formatted(name, written.type(), shown.type()));
    }

    private static Set<String> partitioning(TableSchema schema)
    {
        return schema.partitionColumns().stream().map(column -> lowerCase(column.root().physicalName())).collect(toImmutableSet());
    }

    private static String lowerCase(String name)
    {
        return name.toLowerCase(ENGLISH);
    }
}
