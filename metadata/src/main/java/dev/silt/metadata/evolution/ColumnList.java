package dev.silt.metadata.evolution;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldPath;
import io.trino.spi.StandardErrorCode;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.stream.Collectors.joining;

/**
 * The table properties whose values list columns.
 */
public enum ColumnList
{
    STATISTICS(IndexedColumns.NAMES),
    /**
     * Plain names of top-level columns, with no quoting.
     */
    BLOOM_FILTER("silt.parquet.bloomFilterColumns");

    private static final Set<String> BLOOM_FILTER_KINDS = ImmutableSet.of("integer", "long", "float", "double", "string", "binary");

    private final String key;

    ColumnList(String key)
    {
        this.key = key;
    }

    public String key()
    {
        return key;
    }

    public List<FieldPath> in(TableConfiguration configuration)
    {
        String text = configuration.get(key).orElse("");
        return this == STATISTICS ? FieldPath.parseList(text) : Splitter.on(',').trimResults().omitEmptyStrings().splitToStream(text).map(FieldPath::of).toList();
    }

    /**
     * Stores the columns as the schema spells them.
     */
    public void set(TableDraft draft, List<FieldPath> paths)
    {
        write(draft, paths.stream().map(path -> {
            List<Field> fields = draft.fields(path);
            if (draft.isPartitionColumn(path) || !accepts(fields.getLast()) || fields.subList(0, fields.size() - 1).stream().anyMatch(field -> !field.is(Field.STRUCT))) {
                throw draft.store().error(StandardErrorCode.INVALID_TABLE_PROPERTY, this == STATISTICS
                        ? "%s cannot name %s, which partitions the table or is inside an array or a map".formatted(key, path)
                        : "column %s cannot have a Bloom filter; those are for integer, bigint, real, double, varchar and varbinary columns that do not partition the table".formatted(path));
            }
            return new FieldPath(Lists.transform(fields, Field::name));
        }).distinct().toList());
    }

    boolean accepts(Field field)
    {
        return this == STATISTICS || BLOOM_FILTER_KINDS.contains(field.kind());
    }

    void rewrite(TableDraft draft, Function<FieldPath, Optional<FieldPath>> change)
    {
        List<FieldPath> before = in(draft.configuration());
        List<FieldPath> after = before.stream().flatMap(path -> change.apply(path).stream()).toList();
        if (!after.equals(before)) {
            write(draft, after);
        }
    }

    private void write(TableDraft draft, List<FieldPath> paths)
    {
        String text = paths.stream().map(path -> this == STATISTICS ? path.toString() : path.last()).collect(joining(","));
        draft.put(key, Optional.of(text).filter(_ -> !paths.isEmpty()));
        if (!in(draft.configuration()).equals(paths)) {
            throw draft.store().error(NOT_SUPPORTED, "the name of a column with a Bloom filter cannot hold a comma, or start or end with a space: " + paths);
        }
    }
}
