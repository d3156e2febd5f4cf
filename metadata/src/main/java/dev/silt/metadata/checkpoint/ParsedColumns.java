package dev.silt.metadata.checkpoint;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.index.AddField;
import dev.silt.metadata.parquet.StoredField;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.JsonBlocks;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.schema.StatisticsJson;
import io.airlift.slice.DynamicSliceOutput;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Fills in an {@code add}'s statistics and partition values from their typed twins, where a checkpoint has only those.
 * The twins are read by the file's own schema, which may be older than the table's.
 */
final class ParsedColumns
{
    private static final Block NO_PARTITION = JsonBlocks.toBlock(AddField.PARTITION_VALUES.type(), ImmutableList.of(ActionJson.MAPPER.createObjectNode()));

    private final List<Field> plain;
    private final Optional<Field> statistics;
    private final Optional<Field> partitionValues;

    /**
     * @param isEmpty tells the fields that no file has a value for, which need no decoding
     * @param hasAllStatistics whether each file is known to have its statistics as JSON
     */
    ParsedColumns(StoredField add, Predicate<Field> isEmpty, boolean withStatistics, boolean hasAllStatistics)
    {
        plain = AddField.ROW.children().stream().filter(field -> (withStatistics || !field.equals(AddField.STATS.field())) && !isEmpty.test(field)).toList();
        statistics = add.child("stats_parsed").filter(_ -> withStatistics && !hasAllStatistics).map(StoredField::toField);
        partitionValues = add.child("partitionValues_parsed").map(StoredField::toField);
    }

    Field fieldToRead()
    {
        return AddField.ROW.withChildren(Streams.concat(plain.stream(), statistics.stream(), partitionValues.stream()).toList());
    }

    List<Block> toAddFields(List<Block> read)
            throws IOException
    {
        int count = plain.size();
        List<Block> fields = new ArrayList<>();
        for (AddField field : AddField.values()) {
            int index = plain.indexOf(field.field());
            fields.add(index >= 0
                    ? read.get(index)
                    : RunLengthEncodedBlock.create(field == AddField.PARTITION_VALUES ? NO_PARTITION : field.type().createNullBlock(), read.getFirst().getPositionCount()));
        }
        if (statistics.isPresent()) {
            int index = AddField.ROW.children().indexOf(AddField.STATS.field());
            fields.set(index, statistics(fields.get(index), new Node(statistics.get(), read.get(count))));
        }
        if (partitionValues.isPresent()) {
            int index = AddField.ROW.children().indexOf(AddField.PARTITION_VALUES.field());
            fields.set(index, partitionValues(fields.get(index), new Node(partitionValues.get(), read.getLast())));
        }
        return fields;
    }

    private static Block statistics(Block json, Node parsed)
            throws IOException
    {
        BlockBuilder builder = VARCHAR.createBlockBuilder(null, json.getPositionCount());
        DynamicSliceOutput output = new DynamicSliceOutput(1024);
        try (JsonGenerator generator = ActionJson.MAPPER.createGenerator((OutputStream) output).setRootValueSeparator(null)) {
            for (int position = 0; position < json.getPositionCount(); position++) {
                if (!json.isNull(position) || parsed.block().isNull(position)) {
                    builder.append(json.getUnderlyingValueBlock(), json.getUnderlyingValuePosition(position));
                    continue;
                }
                output.reset();
                write(generator, parsed, position);
                generator.flush();
                VARCHAR.writeSlice(builder, output.slice());
            }
        }
        return builder.build();
    }

    private static void write(JsonGenerator json, Node struct, int position)
            throws IOException
    {
        json.writeStartObject();
        for (Node child : struct.children()) {
            if (child.block().isNull(position)) {
                continue;
            }
            if (!child.children().isEmpty()) {
                json.writeFieldName(child.name());
                write(json, child, position);
            }
            else if (StatisticsJson.hasBounds(child.type())) {
                json.writeFieldName(child.name());
                StatisticsJson.writeBound(json, child.type(), readNativeValue(child.type(), child.block(), position));
            }
        }
        json.writeEndObject();
    }

    private static Block partitionValues(Block maps, Node parsed)
    {
        ColumnarMap entries = ColumnarMap.toColumnarMap(maps);
        if (IntStream.range(0, maps.getPositionCount()).allMatch(position -> entries.getEntryCount(position) > 0)) {
            return maps;
        }
        Type type = AddField.PARTITION_VALUES.type();
        List<JsonNode> values = new ArrayList<>();
        for (int position = 0; position < maps.getPositionCount(); position++) {
            ObjectNode fromParsed = ActionJson.MAPPER.createObjectNode();
            for (Node column : parsed.children()) {
                fromParsed.put(column.name(), PartitionValues.format(column.type(), readNativeValue(column.type(), column.block(), position)));
            }
            values.add(entries.getEntryCount(position) > 0 ? JsonBlocks.toJson(type, maps, position) : fromParsed);
        }
        return JsonBlocks.toBlock(type, values);
    }

    private record Node(String name, Type type, Block block, List<Node> children)
    {
        Node(Field field, Block block)
        {
            this(field.name(), field.type(), block, field.is(Field.STRUCT)
                    ? Streams.zip(field.children().stream(), getRowFieldsFromBlock(block).stream(), Node::new).toList()
                    : ImmutableList.of());
        }
    }
}
