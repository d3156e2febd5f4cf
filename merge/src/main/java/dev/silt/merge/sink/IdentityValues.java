package dev.silt.merge.sink;

import com.google.common.collect.ImmutableMap;
import dev.silt.merge.file.WriteContext;
import dev.silt.metadata.feature.IdentityColumn;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import jakarta.annotation.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.addExact;
import static java.lang.Math.multiplyExact;
import static java.util.Objects.requireNonNullElseGet;

/**
 * Replaces the nulls of identity columns with new values.
 */
final class IdentityValues
{
    private final TableStore store;
    private final List<IdentityColumn> columns;
    private final Supplier<IdentityLane> lanes;
    private final Map<String, Long> lastValues = new HashMap<>();
    @Nullable
    private IdentityLane lane;

    IdentityValues(WriteContext context, Supplier<IdentityLane> lanes)
    {
        this.store = context.store();
        this.columns = IdentityColumn.of(context.definition());
        this.lanes = lanes;
    }

    /**
     * @param inserted false for updated rows, which bring the values that they had
     */
    Page fill(Page page, boolean inserted)
    {
        if (columns.isEmpty()) {
            return page;
        }
        Block[] blocks = IntStream.range(0, page.getChannelCount()).mapToObj(page::getBlock).toArray(Block[]::new);
        for (IdentityColumn column : columns) {
            Block given = blocks[column.channel()];
            int missing = (int) IntStream.range(0, given.getPositionCount()).filter(given::isNull).count();
            if (inserted && missing < given.getPositionCount() && !column.allowsExplicitValues()) {
                throw store.error(CONSTRAINT_VIOLATION, "column %s is GENERATED ALWAYS AS IDENTITY, so leave it out or give it NULL".formatted(column.name()));
            }
            if (missing > 0) {
                blocks[column.channel()] = generate(column, given, missing);
            }
        }
        return new Page(page.getPositionCount(), blocks);
    }

    Optional<Fragment.Identities> used()
    {
        return Optional.ofNullable(lane).map(used -> new Fragment.Identities(used.index(), used.id(), ImmutableMap.copyOf(lastValues)));
    }

    private Block generate(IdentityColumn column, Block given, int missing)
    {
        lane = requireNonNullElseGet(lane, lanes);
        long steps = lane.reserve(column.name(), missing);
        long[] values = new long[given.getPositionCount()];
        try {
            long first = column.nextValue();
            long last = first;
            for (int row = 0; row < values.length; row++) {
                if (given.isNull(row)) {
                    last = addExact(first, multiplyExact(steps, column.step()));
                    steps += lane.count();
                }
                values[row] = given.isNull(row) ? last : BIGINT.getLong(given, row);
            }
            lastValues.put(column.name(), last);
        }
        catch (ArithmeticException e) {
            throw store.error(NUMERIC_VALUE_OUT_OF_RANGE, "identity column %s has run out of values".formatted(column.name()), e);
        }
        return new LongArrayBlock(values.length, Optional.empty(), values);
    }
}
