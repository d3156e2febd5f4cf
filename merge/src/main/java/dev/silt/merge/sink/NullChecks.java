package dev.silt.merge.sink;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.Nulls;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.VariableWidthBlock;

import java.util.List;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;

/**
 * Enforces NOT NULL at every depth, and that void columns stay null.
 */
final class NullChecks
{
    private final TableStore store;
    private final List<Column> columns;

    NullChecks(TableStore store, TableSchema schema)
    {
        this.store = store;
        this.columns = schema.columns();
    }

    void check(Page page)
    {
        for (int channel = 0; channel < columns.size(); channel++) {
            Column column = columns.get(channel);
            Block block = page.getBlock(channel);
            check(column.root(), column.root().name(), block);
            if (column.role() == Column.Role.PARTITION && !column.root().nullable() && block.getUnderlyingValueBlock() instanceof VariableWidthBlock values
                    && IntStream.range(0, block.getPositionCount()).anyMatch(position -> values.getSliceLength(block.getUnderlyingValuePosition(position)) == 0)) {
                throw store.error(CONSTRAINT_VIOLATION, "an empty partition value is stored as NULL, which NOT NULL column %s does not allow".formatted(column.name()));
            }
        }
    }

    private void check(Field field, String path, Block block)
    {
        if (!field.contains(nested -> !nested.nullable() || nested.is(Field.VOID))) {
            return;
        }
        if (!field.nullable() && Nulls.any(block)) {
            throw store.error(CONSTRAINT_VIOLATION, "NULL value not allowed for NOT NULL column: " + path);
        }
        List<Block> children = switch (field.kind()) {
            case Field.STRUCT -> RowBlock.getNullSuppressedRowFieldsFromBlock(block);
            case Field.ARRAY -> ImmutableList.of(ColumnarArray.toColumnarArray(block).getElementsBlock());
            case Field.MAP -> {
                ColumnarMap map = ColumnarMap.toColumnarMap(block);
                yield ImmutableList.of(map.getKeysBlock(), map.getValuesBlock());
            }
            default -> ImmutableList.of();
        };
        if (field.is(Field.VOID) && !Nulls.all(block)) {
            throw store.error(CONSTRAINT_VIOLATION, "column %s has the type void, which holds only NULL".formatted(path));
        }
        for (int i = 0; i < children.size(); i++) {
            check(field.children().get(i), path + "." + field.children().get(i).name(), children.get(i));
        }
    }
}
