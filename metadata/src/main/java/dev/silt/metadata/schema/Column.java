package dev.silt.metadata.schema;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static java.util.stream.Collectors.joining;

/**
 * Something that a query can read or filter on: a column, a field nested in its structs, or a fact about the row's file.
 *
 * @param path the child to follow at each level below {@code root}
 */
public record Column(Field root, List<Integer> path, Role role)
        implements ColumnHandle
{
    public static final Column PATH = hidden("$path", "string", Role.PATH);
    public static final Column FILE_SIZE = hidden("$file_size", "long", Role.FILE_SIZE);
    public static final Column FILE_MODIFIED_TIME = hidden("$file_modified_time", "timestamp", Role.FILE_MODIFIED_TIME);

    public enum Role
    {
        /**
         * Stored in the data files.
         */
        DATA,
        PARTITION,
        PATH,
        FILE_SIZE,
        FILE_MODIFIED_TIME,
        /**
         * The row's physical position in its file.
         */
        POSITION,
        /**
         * The row's stable id: the value that its file stores, or else the file's base id plus the position.
         */
        ROW_ID,
        /**
         * The version that last changed the row: the value that its file stores, or else the file's default.
         */
        ROW_COMMIT_VERSION,
        /**
         * What a MERGE needs to delete the row.
         */
        MERGE_ROW,
        /**
         * In a change feed, the version that made the change.
         */
        CHANGE_VERSION,
        CHANGE_TIME,
    }

    public Column
    {
        path = ImmutableList.copyOf(path);
    }

    public Column(Field root, Role role)
    {
        this(root, ImmutableList.of(), role);
    }

    public static Column hidden(String name, String kind, Role role)
    {
        return new Column(Field.of(name, kind), role);
    }

    public Column child(int index)
    {
        return new Column(root, ImmutableList.<Integer>builder().addAll(path).add(index).build(), role);
    }

    /**
     * The fields of a struct; none for any other type.
     */
    public List<Column> children()
    {
        return field().is(Field.STRUCT) ? IntStream.range(0, field().children().size()).mapToObj(this::child).toList() : ImmutableList.of();
    }

    /**
     * The fields at or below this one that are not structs, in schema order.
     */
    public List<Column> leaves()
    {
        return field().is(Field.STRUCT) ? children().stream().flatMap(child -> child.leaves().stream()).toList() : ImmutableList.of(this);
    }

    /**
     * The fields from the root down to this one.
     */
    public List<Field> fields()
    {
        List<Field> fields = new ArrayList<>(path.size() + 1);
        fields.add(root);
        for (int index : path) {
            fields.add(fields.getLast().children().get(index));
        }
        return fields;
    }

    public Field field()
    {
        return fields().getLast();
    }

    public String name()
    {
        return fields().stream().map(Field::name).collect(joining("."));
    }

    /**
     * The names that data files and statistics give the fields from the root down to this one.
     */
    public List<String> physicalPath()
    {
        return fields().stream().map(Field::physicalName).toList();
    }

    public Type type()
    {
        return role == Role.FILE_MODIFIED_TIME || role == Role.CHANGE_TIME ? TIMESTAMP_TZ_MILLIS : field().type();
    }

    /**
     * Whether all rows of a file share the value, and the log tells it.
     */
    public boolean constantInFile()
    {
        return role == Role.PARTITION || role == Role.PATH || role == Role.FILE_SIZE || role == Role.FILE_MODIFIED_TIME;
    }

    /**
     * The value, in Trino's native form, of a column that is {@link #constantInFile}.
     */
    @Nullable
    public Object valueIn(TableStore store, DataFile file)
    {
        return switch (role) {
            case PARTITION -> PartitionValues.parse(store, root, file);
            case PATH -> utf8Slice(store.resolve(file.path()).toString());
            case FILE_SIZE -> file.size();
            case FILE_MODIFIED_TIME -> {
                if (!Micros.fitsWithZone(file.modificationTime())) {
                    throw store.error(DELTA_LAKE_INVALID_TABLE, "the modification time in the log entry of file %s is out of range: %s".formatted(file.path(), file.modificationTime()));
                }
                yield packDateTimeWithZone(file.modificationTime(), UTC_KEY);
            }
            default -> throw new IllegalStateException("Not constant in a file: " + this);
        };
    }

    @Override
    public String toString()
    {
        return name() + ":" + type();
    }
}
