package dev.silt.metadata.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Field;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import io.trino.spi.variant.Header;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

import java.io.OutputStream;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit.MICROS;

/**
 * How Delta fields are stored in Parquet: physical names, field ids, and the annotations that the protocol asks for.
 */
public final class ParquetLayout
{
    public static final String NESTED_IDS = "delta.columnMapping.nested.ids";
    private static final int MAX_INT32_PRECISION = 9;
    private static final String WRITER_VERSION = "483";

    private final Map<List<String>, Type> leafTypes = new HashMap<>();
    private final MessageType schema;

    public ParquetLayout(List<Field> fields)
    {
        schema = new MessageType("delta", fields.stream().map(field -> toParquet(withNestedIds(field), Repetition.OPTIONAL, ImmutableList.of())).collect(toImmutableList()));
    }

    /**
     * Gives the elements, keys and values below a column the ids that Iceberg compatibility keeps in the metadata of their nearest named field.
     */
    public static Field withNestedIds(Field named)
    {
        return withNestedIds(named, named.physicalName(), named.metadataValue(NESTED_IDS).orElse(MissingNode.getInstance()));
    }

    private static Field withNestedIds(Field field, String key, JsonNode ids)
    {
        List<Field> children = field.children().stream().map(child -> field.is(Field.STRUCT) ? withNestedIds(child) : withNestedIds(child, key + "." + child.name(), ids)).toList();
        OptionalInt id = ids.path(key).canConvertToInt() ? OptionalInt.of(ids.path(key).intValue()) : field.id();
        return new Field(field.name(), field.physicalName(), id, field.kind(), field.nullable(), children, field.metadata());
    }

    public ParquetWriter newWriter(OutputStream output, ParquetWriterOptions options, CompressionCodec codec)
    {
        return new ParquetWriter(output, schema, leafTypes, options, codec, WRITER_VERSION, Optional.empty(), Optional.empty());
    }

    private org.apache.parquet.schema.Type toParquet(Field field, Repetition repetition, List<String> parent)
    {
        List<String> path = append(parent, field.physicalName());
        List<Field> children = field.children();
        Types.Builder<?, ? extends org.apache.parquet.schema.Type> builder = switch (field.kind()) {
            case Field.STRUCT -> Types.buildGroup(repetition)
                    .addFields(children.stream().map(child -> toParquet(child, Repetition.OPTIONAL, path)).toArray(org.apache.parquet.schema.Type[]::new));
            case Field.ARRAY -> Types.buildGroup(repetition).as(LogicalTypeAnnotation.listType()).addField(Types.repeatedGroup()
                    .addField(toParquet(children.getFirst(), Repetition.OPTIONAL, append(path, "list")))
                    .named("list"));
            case Field.MAP -> Types.buildGroup(repetition).as(LogicalTypeAnnotation.mapType()).addField(Types.repeatedGroup()
                    .addField(toParquet(children.getFirst(), Repetition.REQUIRED, append(path, "key_value")))
                    .addField(toParquet(children.getLast(), Repetition.OPTIONAL, append(path, "key_value")))
                    .named("key_value"));
            case "variant" -> Types.buildGroup(repetition).as(LogicalTypeAnnotation.variantType(Header.VERSION))
                    .addField(Types.required(PrimitiveTypeName.BINARY).named("metadata"))
                    .addField(Types.required(PrimitiveTypeName.BINARY).named("value"));
            default -> {
                leafTypes.put(path, field.type());
                yield primitive(field.type(), repetition);
            }
        };
        field.id().ifPresent(builder::id);
        return builder.named(field.physicalName());
    }

    private static Types.PrimitiveBuilder<PrimitiveType> primitive(Type type, Repetition repetition)
    {
        Function<PrimitiveTypeName, Types.PrimitiveBuilder<PrimitiveType>> stored = name -> Types.primitive(name, repetition);
        return switch (type) {
            case BooleanType _ -> stored.apply(PrimitiveTypeName.BOOLEAN);
            case TinyintType _ -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.intType(Byte.SIZE, true));
            case SmallintType _ -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.intType(Short.SIZE, true));
            case IntegerType _ -> stored.apply(PrimitiveTypeName.INT32);
            case BigintType _ -> stored.apply(PrimitiveTypeName.INT64);
            case RealType _ -> stored.apply(PrimitiveTypeName.FLOAT);
            case DoubleType _ -> stored.apply(PrimitiveTypeName.DOUBLE);
            case DateType _ -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
            case TimestampType _ -> stored.apply(PrimitiveTypeName.INT64).as(LogicalTypeAnnotation.timestampType(false, MICROS));
            case TimestampWithTimeZoneType _ -> stored.apply(PrimitiveTypeName.INT64).as(LogicalTypeAnnotation.timestampType(true, MICROS));
            case VarcharType _ -> stored.apply(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
            case VarbinaryType _ -> stored.apply(PrimitiveTypeName.BINARY);
            case DecimalType decimal -> {
                LogicalTypeAnnotation annotation = LogicalTypeAnnotation.decimalType(decimal.getScale(), decimal.getPrecision());
                if (decimal.isShort()) {
                    yield stored.apply(decimal.getPrecision() <= MAX_INT32_PRECISION ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64).as(annotation);
                }
                yield stored.apply(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY).length(BigInteger.TEN.pow(decimal.getPrecision()).bitLength() / Byte.SIZE + 1).as(annotation);
            }
            default -> throw new IllegalArgumentException("Not a Delta type: " + type);
        };
    }

    private static List<String> append(List<String> path, String name)
    {
        return ImmutableList.<String>builder().addAll(path).add(name).build();
    }
}
