package dev.silt.merge.file;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.feature.IcebergCompatibility;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.ChangeColumns;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static java.util.Collections.unmodifiableMap;

/**
 * Which of a table's columns go into its files, which go into the log, and which get statistics.
 * The pages that it describes hold all of the table's columns, and then any extra ones.
 */
public final class FileLayout
{
    private final String folder;
    private final Optional<RandomFolders> randomFolders;
    private final List<Field> fields;
    private final int[] storedChannels;
    private final int[] partitionChannels;
    private final List<Field> storedFields;
    private final Set<List<String>> indexed;
    private final Optional<String> obstacle;

    private FileLayout(TableDefinition definition, String folder, List<Field> extraFields, Set<List<String>> indexed)
    {
        TableSchema schema = definition.schema();
        this.folder = folder;
        this.randomFolders = RandomFolders.of(definition.configuration());
        this.indexed = indexed;
        this.fields = ImmutableList.copyOf(Iterables.concat(schema.fields(), extraFields));
        this.partitionChannels = channels(schema, schema.partitionColumns()).toArray();
        IntStream stored = IntStream.concat(channels(schema, schema.dataColumns()), Arrays.stream(partitionChannels).filter(_ -> storesPartitionColumns(definition)));
        int[] ownChannels = stored.filter(channel -> !fields.get(channel).is(Field.VOID)).toArray();
        this.storedChannels = Ints.concat(ownChannels, IntStream.range(schema.fields().size(), fields.size()).toArray());
        this.storedFields = Arrays.stream(storedChannels).mapToObj(channel -> VoidFields.without(fields.get(channel))).toList();
        this.obstacle = ownChannels.length == 0
                ? Optional.of("all of its data columns have the type void")
                : schema.columns().stream().flatMap(column -> VoidFields.obstacle(column).stream()).findFirst();
    }

    public static FileLayout forData(TableDefinition definition, List<DomainMetadata> domains, List<Column> extraColumns)
    {
        return new FileLayout(definition, "", Lists.transform(extraColumns, Column::root), IndexedColumns.of(definition, domains));
    }

    /**
     * The one extra column is the type of change.
     */
    public static FileLayout forChanges(TableDefinition definition)
    {
        return new FileLayout(definition, "_change_data/", ImmutableList.of(ChangeColumns.TYPE), ImmutableSet.of());
    }

    /**
     * For rows that wait to be sorted, and are never part of the table.
     */
    public static FileLayout forSorting(TableDefinition definition, List<Column> extraColumns)
    {
        return new FileLayout(definition, "", Lists.transform(extraColumns, Column::root), ImmutableSet.of());
    }

    String newPath(Map<String, String> partitionValues)
    {
        return folder + randomFolders.map(folders -> folders.next() + FileNames.newFile(ImmutableMap.of())).orElseGet(() -> FileNames.newFile(partitionValues));
    }

    public List<Field> storedFields()
    {
        return storedFields;
    }

    Set<List<String>> indexed()
    {
        return indexed;
    }

    List<Type> partitionTypes()
    {
        return Arrays.stream(partitionChannels).mapToObj(channel -> fields.get(channel).type()).toList();
    }

    Page partitionColumns(Page page)
    {
        return page.getColumns(partitionChannels);
    }

    public Page storedColumns(TableStore store, Page page)
    {
        if (obstacle.isPresent()) {
            throw store.error(NOT_SUPPORTED, "rows cannot be written while %s; change that type first".formatted(obstacle.get()));
        }
        return new Page(page.getPositionCount(), Arrays.stream(storedChannels).mapToObj(channel -> VoidFields.without(fields.get(channel), page.getBlock(channel))).toArray(Block[]::new));
    }

    public Map<String, String> partitionValues(Page page, int position)
    {
        Map<String, String> values = new LinkedHashMap<>();
        for (int channel : partitionChannels) {
            Type type = fields.get(channel).type();
            values.put(fields.get(channel).physicalName(), PartitionValues.format(type, readNativeValue(type, page.getBlock(channel), position)));
        }
        return unmodifiableMap(values);
    }

    private static IntStream channels(TableSchema schema, List<Column> columns)
    {
        return columns.stream().mapToInt(column -> schema.fields().indexOf(column.root()));
    }

    private static boolean storesPartitionColumns(TableDefinition definition)
    {
        return TableFeature.MATERIALIZE_PARTITION_COLUMNS.isSupportedBy(definition.protocol())
                || IcebergCompatibility.isActive(definition)
                || definition.configuration().isEnabled("delta.writePartitionColumnsToParquet");
    }
}
