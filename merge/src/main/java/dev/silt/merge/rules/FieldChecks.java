package dev.silt.merge.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.Nulls;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceUtf8;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * Enforces what fields say of their own values, at every depth: NOT NULL, the lengths of char and varchar, and that void stays null.
 */
final class FieldChecks
{
    // Spark stores char and varchar as string, and the column's type as it was declared under this key
    private static final Pattern BOUNDED = Pattern.compile("(?:var)?char\\(\\s*(\\d{1,9})\\s*\\)", Pattern.CASE_INSENSITIVE);
    private static final int MAX_QUOTED_LENGTH = 100;

    private final TableStore store;
    private final List<Field> fields;

    FieldChecks(TableStore store, TableSchema schema)
    {
        this.store = store;
        this.fields = schema.fields().stream().map(field -> withLengths(field, "")).toList();
    }

    void check(Page page)
    {
        for (int channel = 0; channel < fields.size(); channel++) {
            check(fields.get(channel), fields.get(channel).name(), page.getBlock(channel));
        }
    }

    private void check(Field field, String path, Block block)
    {
        if (!field.contains(nested -> !nested.nullable() || nested.is(Field.VOID) || nested.kind().contains("char"))) {
            return;
        }
        if (!field.nullable() && Nulls.any(block)) {
            throw store.error(CONSTRAINT_VIOLATION, "NULL value not allowed for NOT NULL column: " + path);
        }
        if (field.is(Field.VOID) && !Nulls.all(block)) {
            throw store.error(CONSTRAINT_VIOLATION, "column %s has the type void, which holds only NULL".formatted(path));
        }
        Matcher bounded = BOUNDED.matcher(field.kind());
        if (bounded.matches()) {
            checkLength(field, path, block, Integer.parseInt(bounded.group(1)));
        }
        List<Block> children = switch (field.kind()) {
            case Field.STRUCT -> RowBlock.getNullSuppressedRowFieldsFromBlock(block);
            case Field.ARRAY -> ImmutableList.of(ColumnarArray.toColumnarArray(block).getElementsBlock());
            case Field.MAP -> {
                ColumnarMap map = ColumnarMap.toColumnarMap(block);
                yield ImmutableList.of(map.getKeysBlock(), map.getValuesBlock());
            }
            default -> ImmutableList.of();
        };
        for (int i = 0; i < children.size(); i++) {
            check(field.children().get(i), path + "." + field.children().get(i).name(), children.get(i));
        }
    }

    private void checkLength(Field field, String path, Block block, int limit)
    {
        for (int position = 0; position < block.getPositionCount(); position++) {
            Slice value = block.isNull(position) ? EMPTY_SLICE : VARCHAR.getSlice(block, position);
            if (value.length() > limit && SliceUtf8.countCodePoints(value) > limit) {
                String shown = Ascii.truncate(value.toStringUtf8(), MAX_QUOTED_LENGTH, "...");
                throw store.error(CONSTRAINT_VIOLATION, "value '%s' is too long for column %s of type %s".formatted(shown, path, field.kind()));
            }
        }
    }

    /**
     * Gives each string the kind that it was declared with, as in {@code struct<a:array<varchar(5)>,b:int>}.
     */
    private static Field withLengths(Field field, String inherited)
    {
        String declared = field.metadataValue(FieldKeys.DECLARED_TYPE).map(JsonNode::asText).orElse(inherited).strip();
        if (field.is("string") && BOUNDED.matcher(declared).matches()) {
            return Field.of(field.name(), declared.toLowerCase(ENGLISH)).withNullable(field.nullable());
        }
        List<String> parts = parameters(declared);
        List<Field> children = new ArrayList<>();
        for (Field child : field.children()) {
            String part = children.size() < parts.size() ? parts.get(children.size()) : "";
            children.add(withLengths(child, field.is(Field.STRUCT) ? typeOf(child.name(), parts) : part));
        }
        return field.withChildren(children);
    }

    private static String typeOf(String name, List<String> declaredFields)
    {
        for (String declared : declaredFields) {
            for (String prefix : ImmutableList.of(name + ":", "`" + name.replace("`", "``") + "`:")) {
                if (declared.regionMatches(true, 0, prefix, 0, prefix.length())) {
                    return declared.substring(prefix.length());
                }
            }
        }
        return "";
    }

    private static List<String> parameters(String type)
    {
        List<String> parts = new ArrayList<>();
        int start = type.indexOf('<') + 1;
        int depth = 0;
        boolean quoted = false;
        for (int i = start; start > 0 && i < type.length(); i++) {
            char next = type.charAt(i);
            quoted ^= next == '`';
            if (!quoted && depth == 0 && (next == ',' || next == '>')) {
                parts.add(type.substring(start, i).strip());
                start = i + 1;
            }
            else if (!quoted) {
                depth += (next == '<' || next == '(' ? 1 : 0) - (next == '>' || next == ')' ? 1 : 0);
            }
        }
        return parts;
    }
}
