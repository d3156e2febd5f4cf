package dev.silt.merge.file;

import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;

/**
 * Files leave out fields of the type void.
 */
final class VoidFields
{
    private VoidFields() {}

    /**
     * Why rows with this column cannot be stored, if they cannot.
     */
    static Optional<String> obstacle(Column column)
    {
        Field field = column.field();
        if (!field.is(Field.STRUCT)) {
            return field.children().stream().anyMatch(VoidFields::hasAny) ? Optional.of("%s %s holds the type void".formatted(field.kind(), column.name())) : Optional.empty();
        }
        if (field.children().stream().allMatch(child -> child.is(Field.VOID))) {
            return Optional.of("all fields of %s have the type void".formatted(column.name()));
        }
        return column.children().stream().flatMap(child -> obstacle(child).stream()).findFirst();
    }

    static Field without(Field field)
    {
        return field.is(Field.STRUCT) ? field.withChildren(field.children().stream().filter(child -> !child.is(Field.VOID)).map(VoidFields::without).toList()) : field;
    }

    static Block without(Field field, Block block)
    {
        if (!hasAny(field)) {
            return block;
        }
        List<Block> values = getRowFieldsFromBlock(block);
        Block[] kept = IntStream.range(0, values.size())
                .filter(index -> !field.children().get(index).is(Field.VOID))
                .mapToObj(index -> without(field.children().get(index), values.get(index)))
                .toArray(Block[]::new);
        BitSet present = new BitSet();
        for (int position = 0; position < block.getPositionCount(); position++) {
            present.set(position, !block.isNull(position));
        }
        long[] validity = Arrays.copyOf(present.toLongArray(), Math.ceilDiv(block.getPositionCount(), Long.SIZE));
        return RowBlock.fromNotNullSuppressedFieldBlocks(block.getPositionCount(), Optional.of(validity), kept);
    }

    private static boolean hasAny(Field field)
    {
        return field.contains(nested -> nested.is(Field.VOID));
    }
}
