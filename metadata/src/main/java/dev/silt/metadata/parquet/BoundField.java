package dev.silt.metadata.parquet;

import io.trino.parquet.GroupField;
import io.trino.parquet.PrimitiveField;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.Type;
import org.apache.parquet.io.PrimitiveColumnIO;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static io.trino.spi.type.TypeUtils.readNativeValue;
import static io.trino.spi.type.TypeUtils.writeNativeValue;

/**
 * What to ask of the Parquet reader, and how its blocks become the table's type.
 *
 * @param conversion absent when they have that type already
 */
record BoundField(io.trino.parquet.Field field, Optional<UnaryOperator<Block>> conversion)
{
    static BoundField primitive(StoredField stored, Type type)
    {
        return new BoundField(new PrimitiveField(type, stored.required(), stored.descriptor(), ((PrimitiveColumnIO) stored.column()).getId()), Optional.empty());
    }

    static BoundField group(StoredField stored, Type type, List<Optional<BoundField>> children)
    {
        List<Optional<io.trino.parquet.Field>> fields = children.stream().map(child -> child.map(BoundField::field)).toList();
        return new BoundField(new GroupField(type, stored.repetitionLevel(), stored.definitionLevel(), stored.required(), fields), Optional.empty());
    }

    Type type()
    {
        return field.getType();
    }

    Block convert(Block block)
    {
        return conversion.isPresent() ? conversion.get().apply(block) : block;
    }

    /**
     * Adds a conversion that sees plain blocks only: a dictionary is converted once.
     */
    BoundField then(Function<ValueBlock, Block> step)
    {
        return new BoundField(field, Optional.of(input -> switch (convert(input)) {
            case DictionaryBlock dictionary -> dictionary.createProjection(step.apply(dictionary.getDictionary()));
            case RunLengthEncodedBlock run -> RunLengthEncodedBlock.create(step.apply(run.getValue()), run.getPositionCount());
            case ValueBlock values -> step.apply(values);
        }));
    }

    /**
     * Adds a conversion of each value that is not null.
     */
    BoundField thenEach(Type from, Type to, UnaryOperator<Object> step)
    {
        return then(block -> {
            BlockBuilder builder = to.createBlockBuilder(null, block.getPositionCount());
            for (int position = 0; position < block.getPositionCount(); position++) {
                writeNativeValue(to, builder, block.isNull(position) ? null : step.apply(readNativeValue(from, block, position)));
            }
            return builder.build();
        });
    }
}
