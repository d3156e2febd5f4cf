package dev.silt.metadata.evolution;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.feature.IcebergCompatibility;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.FieldPath;
import io.trino.spi.TrinoException;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * Changes a type in the ways that leave existing files readable: wider values, and more or reordered fields.
 */
public record TypeChanges(TableDraft draft)
{
    // Where Spark keeps the length of a char or a varchar

    public void set(FieldPath path, Type type)
    {
        Field before = draft.field(path);
        change(path, DeltaTypes.toField(before.name(), type));
        if (type.equals(VARCHAR)) {
            draft.replace(path, draft.field(path).withMetadata(FieldKeys.DECLARED_TYPE, Optional.empty()));
        }
        // Otherwise a narrower type that Delta lacks, such as varchar(10), would seem to have been applied
        if (draft.field(path).equals(before) && !DeltaTypes.toField("", type).type().equals(type)) {
            throw refusal(path, before.type(), type);
        }
    }

    private void change(FieldPath path, Field target)
    {
        Field field = draft.field(path);
        if (field.children().isEmpty() || !field.is(target.kind())) {
            widen(path, field, target);
            return;
        }
        for (Field child : field.children()) {
            if (target.indexOf(child.name()) < 0) {
                throw draft.store().error(NOT_SUPPORTED, "cannot change the type of column %s to one without its field %s; use DROP COLUMN or RENAME COLUMN".formatted(path, child.name()));
            }
        }
        for (Field child : target.children()) {
            if (field.indexOf(child.name()) >= 0) {
                change(path.child(child.name()), child);
            }
            else if (isInMapKey(path)) {
                throw draft.store().error(NOT_SUPPORTED, "cannot change the type of column %s: the keys of a map cannot gain a field".formatted(path));
            }
            else {
                new ColumnChanges(draft).add(path, child, OptionalInt.empty());
            }
        }
        Field changed = draft.field(path);
        draft.replace(path, changed.withChildren(target.children().stream().map(child -> changed.children().get(changed.indexOf(child.name()))).toList()));
    }

    private void widen(FieldPath path, Field field, Field target)
    {
        if (field.is(Field.VOID)) {
            // No file holds such a column
            draft.replace(path, field.withType(target.kind(), target.is(Field.STRUCT) ? target.children().stream().map(draft::admit).toList() : draft.admit(target).children()));
            return;
        }
        if (field.type().equals(target.type())) {
            return;
        }
        if (!DeltaTypes.canWiden(field.type(), target.type())) {
            throw refusal(path, field.type(), target.type());
        }
        if (draft.supports(TableFeature.ICEBERG_COMPAT_V1) || draft.supports(TableFeature.ICEBERG_COMPAT_V2)) {
            IcebergCompatibility.checkPromotion(draft.store(), field.type(), target.type(), "%s from %s to %s".formatted(path, field.type(), target.type()));
        }
        if (!draft.configuration().flag(TableConfiguration.TYPE_WIDENING, true)) {
            throw draft.store().error(NOT_SUPPORTED, "type widening is turned off; first run ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['%s'], ARRAY['true'])"
                    .formatted(draft.store().name(), TableConfiguration.TYPE_WIDENING));
        }
        new ColumnReferences(draft).beforeWidening(path, field, target);
        draft.put(TableConfiguration.TYPE_WIDENING, Optional.of("true"));
        draft.require(TableFeature.TYPE_WIDENING);
        draft.replace(path, field.withType(target.kind(), ImmutableList.of()));
        note(path, ActionJson.MAPPER.createObjectNode().put("fromType", field.kind()).put("toType", target.kind()));
    }

    // Only the fields of a struct have metadata, so the nearest of them holds the change
    private void note(FieldPath path, ObjectNode change)
    {
        FieldPath holder = path;
        while (!draft.field(holder.parent()).is(Field.STRUCT)) {
            holder = holder.parent();
        }
        if (!holder.equals(path)) {
            change.put("fieldPath", String.join(".", path.names().subList(holder.names().size(), path.names().size())).toLowerCase(ENGLISH));
        }
        ArrayNode changes = ActionJson.MAPPER.createArrayNode();
        draft.field(holder).metadataValue(FieldKeys.TYPE_CHANGES).ifPresent(earlier -> earlier.forEach(changes::add));
        draft.replace(holder, draft.field(holder).withMetadata(FieldKeys.TYPE_CHANGES, Optional.of(changes.add(change))));
    }

    private boolean isInMapKey(FieldPath path)
    {
        List<Field> fields = draft.fields(path);
        return IntStream.range(1, fields.size()).anyMatch(i -> fields.get(i - 1).is(Field.MAP) && fields.get(i).name().equals("key"));
    }

    private TrinoException refusal(FieldPath path, Type from, Type to)
    {
        return draft.store().error(NOT_SUPPORTED, ("cannot change the type of column %s from %s to %s, which is not a widening that Delta allows; "
                + "add a column of that type and fill it with UPDATE, or rewrite the table with CREATE OR REPLACE TABLE AS").formatted(path, from, to));
    }
}
