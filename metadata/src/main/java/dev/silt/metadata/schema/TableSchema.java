package dev.silt.metadata.schema;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.error.MalformedException;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * A table's columns, in the order that users see.
 *
 * @param partitionNames in the order of the folders
 */
public record TableSchema(List<Field> fields, List<String> partitionNames, ColumnMapping mapping)
{
    private static final int MAX_PARTITION_COLUMNS = 1000;

    public TableSchema
    {
        if (partitionNames.size() > MAX_PARTITION_COLUMNS) {
            throw new MalformedException("the table has more than the limit of %s partition columns".formatted(MAX_PARTITION_COLUMNS));
        }
        fields = ImmutableList.copyOf(fields);
        partitionNames = ImmutableList.copyOf(partitionNames);
        for (String name : partitionNames) {
            Field field = find(fields, name).orElseThrow(() -> new MalformedException("partition column %s is not in the schema".formatted(name)));
            if (!field.children().isEmpty() || field.is("variant")) {
                throw new MalformedException("partition column %s has the type %s, which cannot partition a table".formatted(name, field.type()));
            }
        }
    }

    public static TableSchema of(Metadata metadata, ColumnMapping mapping)
    {
        return new TableSchema(SchemaJson.parse(metadata.schemaString(), mapping), metadata.partitionColumns(), mapping);
    }

    public List<Column> columns()
    {
        return fields.stream().map(this::toColumn).collect(toImmutableList());
    }

    public List<Column> partitionColumns()
    {
        return partitionNames.stream().map(name -> column(name).orElseThrow()).collect(toImmutableList());
    }

    public List<Column> dataColumns()
    {
        return columns().stream().filter(column -> column.role() == Column.Role.DATA).collect(toImmutableList());
    }

    /**
     * Finds a top-level column without regard to letter case.
     */
    public Optional<Column> column(String name)
    {
        return find(fields, name).map(this::toColumn);
    }

    /**
     * Whether any field, at any depth, passes the test.
     */
    public boolean contains(Predicate<Field> test)
    {
        return fields.stream().anyMatch(field -> field.contains(test));
    }

    private Column toColumn(Field field)
    {
        return new Column(field, partitionNames.stream().anyMatch(field.name()::equalsIgnoreCase) ? Column.Role.PARTITION : Column.Role.DATA);
    }

    private static Optional<Field> find(List<Field> fields, String name)
    {
        return fields.stream().filter(field -> field.name().equalsIgnoreCase(name)).findFirst();
    }
}
