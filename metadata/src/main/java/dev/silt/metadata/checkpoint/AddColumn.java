package dev.silt.metadata.checkpoint;

import com.google.common.collect.Lists;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.index.AddField;
import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.TypeUtils.writeNativeValue;

/**
 * The {@code add} column of one table's checkpoints, with statistics in the forms that its properties ask for.
 */
public final class AddColumn
{
    private final TableStore store;
    private final List<AddField> plainFields;
    private final Optional<TypedStatistics> statistics;
    private final List<Field> partitionFields;
    private final Field field;

    public AddColumn(TableStore store, TableDefinition definition, Collection<DomainMetadata> domains)
    {
        boolean asJson = definition.configuration().flag(TableConfiguration.STATISTICS_AS_JSON, true);
        boolean asStruct = definition.configuration().flag(TableConfiguration.STATISTICS_AS_STRUCT, false);
        this.store = store;
        this.plainFields = Arrays.stream(AddField.values()).filter(plain -> asJson || plain != AddField.STATS).toList();
        this.statistics = asStruct ? Optional.of(new TypedStatistics(definition.schema(), IndexedColumns.of(definition, domains))) : Optional.empty();
        this.partitionFields = definition.schema().partitionColumns().stream().map(Column::root).filter(partition -> asStruct && !partition.is(Field.VOID)).toList();

        List<Field> fields = new ArrayList<>(Lists.transform(plainFields, AddField::field));
        fields.add(CheckpointSchema.DATA_CHANGE);
        statistics.ifPresent(typed -> fields.add(typed.field()));
        if (!partitionFields.isEmpty()) {
            fields.add(Field.of("partitionValues_parsed", Field.STRUCT, Lists.transform(partitionFields, partition -> Field.of(partition.physicalName(), partition.kind()))));
        }
        this.field = AddField.ROW.withChildren(fields);
    }

    Field field()
    {
        return field;
    }

    Block toBlock(FileGroup group)
    {
        int[] positions = group.positions();
        Function<AddField, Block> values = plain -> group.chunk().unpack(plain).copyPositions(positions, 0, positions.length);
        List<Block> fields = new ArrayList<>(Lists.transform(plainFields, values::apply));
        fields.add(RunLengthEncodedBlock.create(BOOLEAN, false, positions.length));
        statistics.ifPresent(typed -> fields.add(typed.parse(values.apply(AddField.STATS))));
        if (!partitionFields.isEmpty()) {
            List<Map<String, String>> texts = Arrays.stream(positions).mapToObj(new ChunkView(group.chunk())::partitionValues).toList();
            fields.add(RowBlock.fromFieldBlocks(positions.length, partitionFields.stream().map(partition -> parse(partition, texts)).toArray(Block[]::new)));
        }
        return RowBlock.fromFieldBlocks(positions.length, fields.toArray(Block[]::new));
    }

    private Block parse(Field partition, List<Map<String, String>> files)
    {
        Type type = partition.type();
        BlockBuilder builder = type.createBlockBuilder(null, files.size());
        files.forEach(values -> writeNativeValue(type, builder, PartitionValues.parse(store, partition, PartitionValues.find(values, partition))));
        return builder.build();
    }
}
