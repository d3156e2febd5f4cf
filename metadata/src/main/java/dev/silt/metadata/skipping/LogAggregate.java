package dev.silt.metadata.skipping;

import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.schema.Column;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TinyintType.TINYINT;

/**
 * An aggregate that the log can answer, where it provably gives what reading the rows would.
 *
 * @param column absent for {@code count(*)}
 */
public record LogAggregate(Kind kind, Optional<Column> column)
{
    public enum Kind
    {
        COUNT, MIN, MAX,
    }

    /**
     * Strings and timestamps have cut bounds, and floating-point bounds hide NaN and the sign of zero.
     */
    public boolean isPossible()
    {
        return column.map(argument -> {
            Type type = argument.type();
            if (argument.role() == Column.Role.PARTITION) {
                return kind == Kind.COUNT || !TypeUtils.typeHasNaN(type);
            }
            return argument.role() == Column.Role.DATA && argument.field().children().isEmpty()
                    && (kind == Kind.COUNT || type instanceof DecimalType || ImmutableSet.of(BIGINT, INTEGER, SMALLINT, TINYINT, DATE).contains(type));
        }).orElse(true);
    }

    public Type type()
    {
        return kind == Kind.COUNT ? BIGINT : column.orElseThrow().type();
    }

    Accumulator newAccumulator()
    {
        return kind == Kind.COUNT ? new Count(column) : new Extreme(column.orElseThrow(), kind == Kind.MAX);
    }

    interface Accumulator
    {
        /**
         * Returns false when these files rule out an exact answer.
         *
         * @param positions files that are not known to be empty
         */
        boolean add(ChunkStatistics statistics, int[] positions);

        boolean isExact();

        @Nullable
        Object value();
    }

    private static final class Count
            implements Accumulator
    {
        private final Optional<Column> column;
        private long count;

        Count(Optional<Column> column)
        {
            this.column = column;
        }

        @Override
        public boolean add(ChunkStatistics statistics, int[] positions)
        {
            ColumnBounds bounds = column.map(statistics.bounds()::get).orElse(null);
            for (int position : positions) {
                if (bounds != null && bounds.isAllNull(position)) {
                    continue;
                }
                long rows = statistics.counts().liveRows(position);
                long nulls = bounds == null ? 0 : bounds.nullCount(position);
                if (rows == RowCounts.UNKNOWN || nulls == RowCounts.UNKNOWN || nulls > rows || (nulls > 0 && !statistics.counts().isTight(position))) {
                    return false;
                }
                count += rows - nulls;
            }
            return true;
        }

        @Override
        public boolean isExact()
        {
            return true;
        }

        @Override
        public Object value()
        {
            return count;
        }
    }

    /**
     * Exact when the farthest bound of all belongs to a file whose bounds are live values. Other files may have wide bounds.
     */
    private static final class Extreme
            implements Accumulator
    {
        private final Column column;
        private final boolean upper;
        private final BinaryOperator<Object> farther;
        private Optional<Object> limit = Optional.empty();
        private Optional<Object> attained = Optional.empty();

        Extreme(Column column, boolean upper)
        {
            this.column = column;
            this.upper = upper;
            this.farther = upper ? BinaryOperator.maxBy(NativeOrder.of(column.type())) : BinaryOperator.minBy(NativeOrder.of(column.type()));
        }

        @Override
        public boolean add(ChunkStatistics statistics, int[] positions)
        {
            ColumnBounds bounds = statistics.bounds().get(column);
            RowCounts counts = statistics.counts();
            Optional<Object> bound = upper ? bounds.high(positions) : bounds.low(positions);
            if (bound.isEmpty()) {
                return Arrays.stream(positions).allMatch(bounds::isAllNull);
            }
            int[] live = Arrays.stream(positions)
                    .filter(position -> counts.liveRows(position) > 0 && bounds.isAttained(position) && (column.constantInFile() || counts.isTight(position)))
                    .toArray();
            limit = merge(limit, bound);
            attained = merge(attained, upper ? bounds.high(live) : bounds.low(live));
            return true;
        }

        @Override
        public boolean isExact()
        {
            return limit.equals(attained);
        }

        @Override
        @Nullable
        public Object value()
        {
            return attained.orElse(null);
        }

        private Optional<Object> merge(Optional<Object> first, Optional<Object> second)
        {
            return Stream.concat(first.stream(), second.stream()).reduce(farther);
        }
    }
}
