package dev.silt.metadata.parquet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.schema.Field;
import io.trino.parquet.ParquetTypeUtils;
import jakarta.annotation.Nullable;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.io.ColumnIO;
import org.apache.parquet.io.GroupColumnIO;
import org.apache.parquet.io.PrimitiveColumnIO;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type.Repetition;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * A node of a file's own schema, with Parquet's several spellings of lists and maps reduced to one.
 *
 * @param kind the Delta type that the stored values have
 */
public record StoredField(String name, String kind, List<StoredField> children, ColumnIO column, int repetitionLevel, int definitionLevel, boolean required)
{
    /**
     * @param elements the footer's own, which keep the letter case and the null type that {@code schema} has lost
     */
    static StoredField ofFile(MessageType schema, List<SchemaElement> elements)
    {
        return of(ParquetTypeUtils.getColumnIO(schema, schema), elements.iterator(), true);
    }

    /**
     * Prefers the exact name to one in another letter case.
     */
    public Optional<StoredField> child(String childName)
    {
        StoredField similar = null;
        for (StoredField child : children) {
            if (child.name.equals(childName)) {
                return Optional.of(child);
            }
            if (similar == null && child.name.equalsIgnoreCase(childName)) {
                similar = child;
            }
        }
        return Optional.ofNullable(similar);
    }

    public Field toField()
    {
        return Field.of(name, kind, Lists.transform(children, StoredField::toField));
    }

    public ColumnDescriptor descriptor()
    {
        return ((PrimitiveColumnIO) column).getColumnDescriptor();
    }

    boolean hasId(int id)
    {
        return column.getType().getId() != null && column.getType().getId().intValue() == id;
    }

    @Nullable
    LogicalTypeAnnotation annotation()
    {
        return column.getType().getLogicalTypeAnnotation();
    }

    private static StoredField of(ColumnIO column, Iterator<SchemaElement> elements, boolean asElement)
    {
        SchemaElement element = elements.next();
        String name = element.getName();
        boolean alwaysNull = element.isSetLogicalType() && element.getLogicalType().isSetUNKNOWN();
        StoredField field = column instanceof GroupColumnIO group
                ? group(name, group, elements)
                : node(name, alwaysNull ? Field.VOID : primitiveKind(column.getType().asPrimitiveType()), ImmutableList.of(), column);
        if (asElement || !column.getType().isRepetition(Repetition.REPEATED)) {
            return field;
        }
        return new StoredField(name, Field.ARRAY, ImmutableList.of(field), column, column.getRepetitionLevel() - 1, column.getDefinitionLevel() - 1, true);
    }

    private static StoredField group(String name, GroupColumnIO group, Iterator<SchemaElement> elements)
    {
        LogicalTypeAnnotation annotation = group.getType().getLogicalTypeAnnotation();
        if (annotation instanceof MapLogicalTypeAnnotation || annotation instanceof MapKeyValueTypeAnnotation) {
            elements.next();
            return node(name, Field.MAP, children((GroupColumnIO) group.getChild(0), elements), group);
        }
        if (!(annotation instanceof ListLogicalTypeAnnotation)) {
            return node(name, Field.STRUCT, children(group, elements), group);
        }
        // Old writers repeat the element itself, with no wrapper
        if (group.getChild(0) instanceof GroupColumnIO wrapper
                && wrapper.getChildrenCount() == 1
                && !wrapper.getChild(0).getType().isRepetition(Repetition.REPEATED)
                && !wrapper.getName().equals("array")
                && !wrapper.getName().equals(group.getName() + "_tuple")) {
            elements.next();
            return node(name, Field.ARRAY, children(wrapper, elements), group);
        }
        return node(name, Field.ARRAY, ImmutableList.of(of(group.getChild(0), elements, true)), group);
    }

    private static List<StoredField> children(GroupColumnIO group, Iterator<SchemaElement> elements)
    {
        ImmutableList.Builder<StoredField> children = ImmutableList.builder();
        for (int i = 0; i < group.getChildrenCount(); i++) {
            children.add(of(group.getChild(i), elements, false));
        }
        return children.build();
    }

    private static StoredField node(String name, String kind, List<StoredField> children, ColumnIO column)
    {
        return new StoredField(name, kind, children, column, column.getRepetitionLevel(), column.getDefinitionLevel(), !column.getType().isRepetition(Repetition.OPTIONAL));
    }

    private static String primitiveKind(PrimitiveType type)
    {
        return switch (type.getLogicalTypeAnnotation()) {
            case DecimalLogicalTypeAnnotation decimal -> "decimal(%s,%s)".formatted(decimal.getPrecision(), decimal.getScale());
            case TimestampLogicalTypeAnnotation timestamp -> timestamp.isAdjustedToUTC() ? "timestamp" : "timestamp_ntz";
            case DateLogicalTypeAnnotation _ -> "date";
            case StringLogicalTypeAnnotation _ -> "string";
            case IntLogicalTypeAnnotation integer when integer.isSigned() && integer.getBitWidth() < Integer.SIZE -> integer.getBitWidth() == Byte.SIZE ? "byte" : "short";
            case null, default -> switch (type.getPrimitiveTypeName()) {
                case BOOLEAN -> "boolean";
                case INT32 -> "integer";
                case INT64 -> "long";
                case INT96 -> "timestamp";
                case FLOAT -> "float";
                case DOUBLE -> "double";
                case BINARY, FIXED_LEN_BYTE_ARRAY -> "binary";
            };
        };
    }
}
