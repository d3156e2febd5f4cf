package dev.silt.metadata.convert;

import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.parquet.StoredField;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import jakarta.annotation.Nullable;
import org.apache.parquet.schema.LogicalTypeAnnotation;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The Delta schema that a Parquet file's columns have.
 *
 * @param root a struct of the columns
 * @param file names it in errors
 */
record ParquetSchema(Field root, String file)
{
    static ParquetSchema of(StoredField stored, String file)
    {
        return new ParquetSchema(toField("", stored, "", file), file);
    }

    /**
     * The schema of both files. They may differ in the order and the letter case of names, and one may have only nulls, with no type, in a column.
     */
    ParquetSchema unite(ParquetSchema other)
    {
        Field united = unite(root, other.root, "", other.file);
        return united.equals(root) ? this : new ParquetSchema(united, other.file);
    }

    private Field unite(Field first, Field second, String path, String secondFile)
    {
        if (first.equals(second) || second.is(Field.VOID)) {
            return first;
        }
        if (first.is(Field.VOID)) {
            return second;
        }
        if (!first.is(second.kind())) {
            throw mismatch(secondFile, "column %s is %s in the first and %s in the second".formatted(path, first.type(), second.type()));
        }
        for (Field child : second.children()) {
            if (first.indexOf(child.name()) < 0) {
                throw mismatch(secondFile, "only the second has the column " + below(path, child.name()));
            }
        }
        return first.withChildren(first.children().stream().map(child -> {
            if (second.indexOf(child.name()) < 0) {
                throw mismatch(secondFile, "only the first has the column " + below(path, child.name()));
            }
            return unite(child, second.children().get(second.indexOf(child.name())), below(path, child.name()), secondFile);
        }).toList());
    }

    private MalformedException mismatch(String secondFile, String difference)
    {
        return new MalformedException("the schemas of files %s and %s differ: %s".formatted(file, secondFile, difference));
    }

    private static Field toField(String name, StoredField stored, String path, String file)
    {
        LogicalTypeAnnotation annotation = stored.column().getType().getLogicalTypeAnnotation();
        List<StoredField> children = stored.children();
        return switch (stored.kind()) {
            case Field.ARRAY -> Field.arrayOf(name, toField(name, children.getFirst(), path, file));
            case Field.MAP -> {
                if (children.size() != 2) {
                    throw unsupported(path, file, "a map without values");
                }
                yield Field.mapOf(name, toField(name, children.getFirst(), path, file), toField(name, children.getLast(), path, file));
            }
            case Field.STRUCT -> annotation instanceof LogicalTypeAnnotation.VariantLogicalTypeAnnotation ? Field.of(name, "variant") : struct(name, children, path, file);
            case Field.VOID -> Field.of(name, Field.VOID);
            default -> Field.of(name, primitiveKind(stored.kind(), annotation).orElseThrow(() -> unsupported(path, file, "the Parquet type " + annotation)));
        };
    }

    private static Field struct(String name, List<StoredField> children, String path, String file)
    {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        return Field.of(name, Field.STRUCT, children.stream().map(child -> {
            if (!names.add(child.name())) {
                throw unsupported(below(path, child.name()), file, "a name that differs from another only in letter case");
            }
            return toField(child.name(), child, below(path, child.name()), file);
        }).toList());
    }

    // Empty where a reader of the table would fail, or see other values than the file's writer meant
    private static Optional<String> primitiveKind(String kind, @Nullable LogicalTypeAnnotation annotation)
    {
        boolean exact = switch (annotation) {
            case null -> true;
            case LogicalTypeAnnotation.IntLogicalTypeAnnotation integer -> integer.isSigned() || integer.getBitWidth() < Integer.SIZE;
            case LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp -> timestamp.getUnit() != LogicalTypeAnnotation.TimeUnit.NANOS;
            case LogicalTypeAnnotation.DecimalLogicalTypeAnnotation _ -> DeltaTypes.primitive(kind).isPresent();
            case LogicalTypeAnnotation.BsonLogicalTypeAnnotation _ -> true;
            default -> !kind.equals("binary") && !(annotation instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation);
        };
        boolean text = annotation instanceof LogicalTypeAnnotation.EnumLogicalTypeAnnotation || annotation instanceof LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
        return text ? Optional.of("string") : Optional.of(kind).filter(_ -> exact);
    }

    private static MalformedException unsupported(String path, String file, String what)
    {
        return new MalformedException("column %s of file %s has %s, which Delta has no match for".formatted(path, file, what));
    }

    private static String below(String path, String name)
    {
        return path.isEmpty() ? name : path + "." + name;
    }
}
