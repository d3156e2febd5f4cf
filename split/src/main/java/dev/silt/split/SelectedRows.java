package dev.silt.split;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.commit.RowReads;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.storage.TableStore;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.Page;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;
import org.roaringbitmap.RoaringBitmap;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.TypeUtils.readNativeValue;

/**
 * Tests rows against what a statement's scans select. It reads only the columns that they filter on.
 */
public final class SelectedRows
        implements RowReads
{
    // The engine takes microseconds for a row, while other writers wait
    private static final long MAX_EVALUATIONS = 200_000;

    private final TableStore store;
    private final ColumnMapping mapping;
    private final ParquetReaderOptions options;
    private final Supplier<List<Selection>> selections;
    private final AtomicLong evaluations = new AtomicLong();

    private record Selection(Map<Column, Domain> domains, RowCondition condition, List<Column> columns)
    {
        static Selection of(ScanRead read)
        {
            Map<Column, Domain> domains = read.filter().getDomains().orElseThrow();
            RowCondition condition = read.condition().get();
            return new Selection(domains, condition, Stream.concat(domains.keySet().stream(), condition.columns().values().stream()).distinct().toList());
        }
    }

    public SelectedRows(TableStore store, ColumnMapping mapping, List<ScanRead> reads, ParquetReaderOptions options)
    {
        this.store = store;
        this.mapping = mapping;
        this.options = options;
        this.selections = Suppliers.memoize(() -> reads.stream().filter(read -> !read.filter().isNone()).map(Selection::of).toList());
    }

    @Override
    public boolean selectsAny(DataFile file, Optional<RoaringBitmap> positions)
    {
        return selections.get().stream().anyMatch(selection -> selectsAny(selection, file, positions));
    }

    @Override
    public boolean selectsByFile()
    {
        return selections.get().stream().flatMap(selection -> selection.columns().stream()).anyMatch(column -> column.constantInFile() && column.role() != Column.Role.PARTITION);
    }

    private boolean selectsAny(Selection selection, DataFile file, Optional<RoaringBitmap> positions)
    {
        FileReader reader = new FileReader(store, mapping, selection.columns(), options);
        AggregatedMemoryContext memory = newSimpleAggregatedMemoryContext();
        try (FilePages pages = positions.map(some -> reader.openPositions(file, some, memory))
                .orElseGet(() -> reader.open(FileRange.whole(file), TupleDomain.withColumnDomains(selection.domains()), memory))) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                Page values = page.getPage();
                for (int row = 0; row < values.getPositionCount(); row++) {
                    if (passesFilter(selection, values, row) && mayPassCondition(selection, values, row)) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    private static boolean passesFilter(Selection selection, Page page, int row)
    {
        // The filter's columns come first
        int channel = 0;
        for (Domain domain : selection.domains().values()) {
            Object value = readNativeValue(domain.getType(), page.getBlock(channel++), row);
            // A set of ranges cannot say whether it holds NaN
            if (!(value != null && TypeUtils.isFloatingPointNaN(domain.getType(), value)) && !domain.includesNullableValue(value)) {
                return false;
            }
        }
        return true;
    }

    private boolean mayPassCondition(Selection selection, Page page, int row)
    {
        return evaluations.incrementAndGet() > MAX_EVALUATIONS || selection.condition().mayHold().test(Maps.transformValues(selection.condition().columns(),
                column -> new NullableValue(column.type(), readNativeValue(column.type(), page.getBlock(selection.columns().indexOf(column)), row))));
    }
}
