package dev.silt.metadata.parquet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.DecimalValues;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.Micros;
import io.airlift.slice.Slice;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.SqlRow;
import io.trino.spi.block.VariantBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import jakarta.annotation.Nullable;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VariantType.VARIANT;
import static java.util.Objects.requireNonNullElse;

/**
 * Turns a variant's Parquet group into variants, putting shredded ones together again.
 */
final class VariantReader
{
    private static final String METADATA = "metadata";
    private static final String VALUE = "value";
    private static final String TYPED_VALUE = "typed_value";

    private VariantReader() {}

    static BoundField bind(StoredField stored)
    {
        int metadata = indexOf(stored, METADATA);
        int value = indexOf(stored, VALUE);
        boolean shredded = indexOf(stored, TYPED_VALUE) >= 0;
        if (metadata < 0 || (value < 0 && !shredded)) {
            throw new MalformedException("it stores the variant %s without its metadata and value".formatted(stored.name()));
        }
        Assembler assembler = groupAssembler(stored);
        return asStored(stored).then(block -> {
            List<Block> fields = getRowFieldsFromBlock(block);
            if (!shredded) {
                return VariantBlock.create(block.getPositionCount(), fields.get(metadata), fields.get(value), FieldBinder.validity(block));
            }
            BlockBuilder variants = VARIANT.createBlockBuilder(null, block.getPositionCount());
            for (int position = 0; position < block.getPositionCount(); position++) {
                if (block.isNull(position)) {
                    variants.appendNull();
                }
                else {
                    Metadata names = Metadata.from(VARBINARY.getSlice(fields.get(metadata), position));
                    VARIANT.writeObject(variants, requireNonNullElse(assembler.read(names, block, position), Variant.NULL_VALUE));
                }
            }
            return variants.build();
        });
    }

    private static BoundField asStored(StoredField stored)
    {
        if (stored.children().isEmpty()) {
            return BoundField.primitive(stored, leafType(stored));
        }
        List<BoundField> children = stored.children().stream().map(VariantReader::asStored).toList();
        Type type = stored.kind().equals(Field.ARRAY) ? new ArrayType(children.getFirst().type()) : RowType.anonymous(Lists.transform(children, BoundField::type));
        return BoundField.group(stored, type, Lists.transform(children, Optional::of));
    }

    private static Type leafType(StoredField stored)
    {
        return stored.annotation() instanceof TimestampLogicalTypeAnnotation ? BIGINT : stored.toField().type();
    }

    /**
     * For a group of {@code value} and {@code typed_value}. Both being null means that an object lacks the field.
     */
    private static Assembler groupAssembler(StoredField group)
    {
        int valueIndex = indexOf(group, VALUE);
        int typedIndex = indexOf(group, TYPED_VALUE);
        Assembler typedAssembler = typedIndex < 0 ? null : typedAssembler(group.children().get(typedIndex));
        return (names, block, position) -> {
            Variant rest = valueIndex < 0 ? null : readField(block, position, valueIndex, (values, index) -> Variant.from(names, VARBINARY.getSlice(values, index)));
            Variant typed = typedIndex < 0 ? null : readField(block, position, typedIndex, (values, index) -> typedAssembler.read(names, values, index));
            if (rest == null || typed == null) {
                return rest == null ? typed : rest;
            }
            Map<Slice, Variant> fields = new HashMap<>();
            for (Variant part : ImmutableList.of(rest, typed)) {
                part.objectFields().forEach(field -> fields.put(part.metadata().get(field.fieldId()), field.value()));
            }
            return Variant.ofObject(fields);
        };
    }

    private static Assembler typedAssembler(StoredField typed)
    {
        List<Assembler> children = typed.children().stream().map(VariantReader::groupAssembler).toList();
        if (typed.kind().equals(Field.ARRAY)) {
            return (names, block, position) -> {
                Block elements = ((ArrayBlock) block.getUnderlyingValueBlock()).getArray(block.getUnderlyingValuePosition(position));
                return Variant.ofArray(IntStream.range(0, elements.getPositionCount())
                        .mapToObj(i -> requireNonNullElse(children.getFirst().read(names, elements, i), Variant.NULL_VALUE))
                        .toList());
            };
        }
        if (typed.kind().equals(Field.STRUCT)) {
            return (names, block, position) -> {
                Map<Slice, Variant> fields = new HashMap<>();
                for (int i = 0; i < children.size(); i++) {
                    Assembler child = children.get(i);
                    Variant value = readField(block, position, i, (values, index) -> child.read(names, values, index));
                    if (value != null) {
                        fields.put(utf8Slice(typed.children().get(i).name()), value);
                    }
                }
                return Variant.ofObject(fields);
            };
        }
        Type type = leafType(typed);
        return (_, block, position) -> primitive(typed, type, readNativeValue(type, block, position));
    }

    private static Variant primitive(StoredField stored, Type type, Object value)
    {
        return switch (stored.annotation()) {
            case UUIDLogicalTypeAnnotation _ -> Variant.ofUuid((Slice) value);
            case TimeLogicalTypeAnnotation _ -> Variant.ofTimeMicrosNtz((long) value);
            case TimestampLogicalTypeAnnotation time when time.getUnit() == LogicalTypeAnnotation.TimeUnit.NANOS ->
                    time.isAdjustedToUTC() ? Variant.ofTimestampNanosUtc((long) value) : Variant.ofTimestampNanosNtz((long) value);
            case TimestampLogicalTypeAnnotation time -> time.isAdjustedToUTC() ? Variant.ofTimestampMicrosUtc((long) value) : Variant.ofTimestampMicrosNtz((long) value);
            case null, default -> switch (type) {
                case BooleanType _ -> Variant.ofBoolean((boolean) value);
                case TinyintType _ -> Variant.ofByte(((Long) value).byteValue());
                case SmallintType _ -> Variant.ofShort(((Long) value).shortValue());
                case IntegerType _ -> Variant.ofInt(((Long) value).intValue());
                case BigintType _ -> Variant.ofLong((long) value);
                case RealType _ -> Variant.ofFloat(Float.intBitsToFloat(((Long) value).intValue()));
                case DoubleType _ -> Variant.ofDouble((double) value);
                case DecimalType decimal -> Variant.ofDecimal(DecimalValues.toBigDecimal(decimal, value));
                case DateType _ -> Variant.ofDate(((Long) value).intValue());
                case TimestampWithTimeZoneType _ -> Variant.ofTimestampMicrosUtc(Micros.ofNative(value));
                case VarcharType _ -> Variant.ofString((Slice) value);
                default -> Variant.ofBinary((Slice) value);
            };
        };
    }

    @Nullable
    private static Variant readField(Block rows, int position, int field, BiFunction<Block, Integer, Variant> reader)
    {
        SqlRow row = ((RowBlock) rows.getUnderlyingValueBlock()).getRow(rows.getUnderlyingValuePosition(position));
        Block values = row.getRawFieldBlock(field);
        return values.isNull(row.getRawIndex()) ? null : reader.apply(values, row.getRawIndex());
    }

    private static int indexOf(StoredField group, String name)
    {
        return Iterables.indexOf(group.children(), child -> child.name().equals(name));
    }

    private interface Assembler
    {
        @Nullable
        Variant read(Metadata names, Block block, int position);
    }
}
