package dev.silt.metadata.parquet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.DecimalValues;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.Micros;
import io.airlift.slice.Slice;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Bitmap;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.TinyintType.TINYINT;
import static java.lang.Math.multiplyExact;

/**
 * Matches the table's fields to one file's, whose names, order and types may be those of an older schema.
 */
record FieldBinder(ColumnMapping mapping, CalendarRebase rebase)
{
    Optional<StoredField> find(Field field, StoredField parent)
    {
        if (mapping != ColumnMapping.ID || field.id().isEmpty()) {
            return parent.child(field.physicalName());
        }
        if (parent.children().stream().allMatch(child -> child.column().getType().getId() == null)) {
            throw new MalformedException("the table maps columns by id, but the file has no field ids");
        }
        return parent.children().stream().filter(child -> child.hasId(field.id().getAsInt())).findFirst();
    }

    Optional<BoundField> bindChild(Field field, StoredField parent)
    {
        return field.is(Field.VOID) ? Optional.empty() : find(field, parent).map(stored -> bind(field, stored));
    }

    private BoundField bind(Field field, StoredField stored)
    {
        if (stored.kind().equals(Field.VOID)) {
            // What Arrow writes for a column of which it saw only nulls
            return BoundField.primitive(stored, INTEGER).then(block -> nulls(field, block));
        }
        if (field.is("variant") && stored.kind().equals(Field.STRUCT)) {
            return VariantReader.bind(stored);
        }
        if (field.children().isEmpty() && stored.children().isEmpty()) {
            return bindPrimitive(field, stored);
        }
        if (!field.is(stored.kind())) {
            throw mismatch(field, stored);
        }
        return field.is(Field.STRUCT) ? bindStruct(field, stored) : bindCollection(field, stored);
    }

    private BoundField bindStruct(Field field, StoredField stored)
    {
        List<Optional<BoundField>> children = field.children().stream().map(child -> bindChild(child, stored)).toList();
        if (children.stream().allMatch(Optional::isEmpty)) {
            // Only a stored field can tell a null struct from a struct of nulls
            StoredField witness = stored.children().getFirst();
            BoundField bound = bind(witness.toField(), witness);
            return BoundField.group(stored, RowType.anonymousRow(bound.type()), ImmutableList.of(Optional.of(bound)))
                    .then(block -> withFields(block, field.children().stream().map(child -> nulls(child, block)).toList()));
        }
        List<Type> types = new ArrayList<>();
        for (int i = 0; i < children.size(); i++) {
            types.add(children.get(i).map(BoundField::type).orElseGet(field.children().get(i)::type));
        }
        BoundField struct = BoundField.group(stored, RowType.anonymous(types), children);
        if (children.stream().allMatch(child -> child.flatMap(BoundField::conversion).isEmpty())) {
            return struct;
        }
        return struct.then(block -> withFields(block, Streams.zip(
                children.stream(),
                getRowFieldsFromBlock(block).stream(),
                (child, values) -> child.map(bound -> bound.convert(values)).orElse(values)).toList()));
    }

    private BoundField bindCollection(Field field, StoredField stored)
    {
        List<BoundField> children = Streams.zip(field.children().stream(), stored.children().stream(), this::bind).toList();
        List<Optional<BoundField>> present = Lists.transform(children, Optional::of);
        BoundField first = children.getFirst();
        BoundField last = children.getLast();
        boolean converts = first.conversion().isPresent() || last.conversion().isPresent();
        if (field.is(Field.ARRAY)) {
            BoundField array = BoundField.group(stored, new ArrayType(first.type()), present);
            return converts ? array.then(block -> ((ArrayBlock) block).createProjection(first.convert(((ArrayBlock) block).getElementsBlock()))) : array;
        }
        MapType type = (MapType) field.type();
        if (!converts) {
            return BoundField.group(stored, type, present);
        }
        return BoundField.group(stored, DeltaTypes.mapType(first.type(), last.type()), present).then(block -> {
            ColumnarMap map = ColumnarMap.toColumnarMap(block);
            int[] offsets = IntStream.rangeClosed(0, block.getPositionCount()).map(map::getOffset).toArray();
            return type.createBlockFromKeyValue(validity(block), offsets, first.convert(map.getKeysBlock()), last.convert(map.getValuesBlock()));
        });
    }

    BoundField bindPrimitive(Field field, StoredField stored)
    {
        Type type = field.type();
        if (field.is(Field.VOID)) {
            return BoundField.primitive(stored, stored.toField().type()).then(block -> nulls(field, block));
        }
        Type storedType = stored.toField().type();
        if (isTimestamp(type) && isTimestamp(storedType)) {
            return bindTimestamp(type, stored);
        }
        if (storedType.equals(DATE) && (type.equals(DATE) || type.equals(TIMESTAMP_MICROS))) {
            BoundField days = BoundField.primitive(stored, DATE);
            if (rebase.applies(stored)) {
                days = days.thenEach(DATE, DATE, value -> CalendarRebase.days((long) value));
            }
            return type.equals(DATE) ? days : days.thenEach(DATE, type, value -> multiplyExact((long) value, MICROSECONDS_PER_DAY));
        }
        if (isInteger(storedType) && type.equals(DOUBLE)) {
            return BoundField.primitive(stored, BIGINT).thenEach(BIGINT, type, value -> ((Long) value).doubleValue());
        }
        if (isInteger(storedType) && type instanceof DecimalType decimal) {
            return BoundField.primitive(stored, BIGINT).thenEach(BIGINT, type, value -> DecimalValues.toNative(decimal, BigDecimal.valueOf((long) value), RoundingMode.UNNECESSARY));
        }
        // The reader makes these conversions itself
        if (type.equals(storedType)
                || DeltaTypes.canWiden(storedType, type)
                || (isInteger(storedType) && isInteger(type))
                || (storedType instanceof DecimalType && type instanceof DecimalType)
                || (storedType.getJavaType() == Slice.class && type.getJavaType() == Slice.class)) {
            return BoundField.primitive(stored, type);
        }
        throw mismatch(field, stored);
    }

    private BoundField bindTimestamp(Type type, StoredField stored)
    {
        boolean millis = stored.annotation() instanceof TimestampLogicalTypeAnnotation timestamp && timestamp.getUnit() == LogicalTypeAnnotation.TimeUnit.MILLIS;
        boolean rebased = type.equals(TIMESTAMP_TZ_MICROS) && rebase.applies(stored);
        if (!millis && !rebased) {
            return BoundField.primitive(stored, type);
        }
        return BoundField.primitive(stored, TIMESTAMP_MICROS).thenEach(TIMESTAMP_MICROS, type, value -> Micros.toNative(type, rebased ? rebase.micros((long) value) : (long) value));
    }

    static boolean isTimestamp(Type type)
    {
        return type.equals(TIMESTAMP_MICROS) || type.equals(TIMESTAMP_TZ_MICROS);
    }

    private static boolean isInteger(Type type)
    {
        return type.equals(BIGINT) || type.equals(INTEGER) || type.equals(SMALLINT) || type.equals(TINYINT);
    }

    private static Block nulls(Field field, Block like)
    {
        return RunLengthEncodedBlock.create(field.type(), null, like.getPositionCount());
    }

    private static Block withFields(ValueBlock rows, List<Block> fields)
    {
        return RowBlock.fromNotNullSuppressedFieldBlocks(rows.getPositionCount(), validity(rows), fields.toArray(Block[]::new));
    }

    static Optional<long[]> validity(ValueBlock block)
    {
        return block.getValidityBitmap().map(bitmap -> {
            long[] words = Bitmap.allocateWords(block.getPositionCount(), false);
            Bitmap.copyBits(bitmap.getRawWords(), bitmap.getRawBitOffset(), words, 0, block.getPositionCount());
            return words;
        });
    }

    private static MalformedException mismatch(Field field, StoredField stored)
    {
        return new MalformedException("it stores %s as %s, but the table's type is %s".formatted(field.name(), stored.kind(), field.kind()));
    }
}
