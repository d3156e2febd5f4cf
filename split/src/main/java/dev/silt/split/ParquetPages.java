package dev.silt.split;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.parquet.ParquetScan;
import dev.silt.metadata.parquet.RowRange;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/**
 * The rows of a Parquet scan, less those at excluded positions.
 */
final class ParquetPages
        implements FilePages
{
    private final ParquetScan scan;
    private final List<ColumnSource> sources;
    private final RoaringBitmap excluded;
    private final Function<Exception, TrinoException> errors;
    private long excludedRows;

    ParquetPages(ParquetScan scan, List<ColumnSource> sources, RoaringBitmap excluded, Function<Exception, TrinoException> errors)
    {
        this.scan = scan;
        this.sources = sources;
        this.excluded = excluded;
        this.errors = errors;
    }

    @Override
    @Nullable
    public SourcePage next()
    {
        try {
            for (ParquetScan.Batch batch = scan.next(); batch != null; batch = scan.next()) {
                int[] kept = keptRows(batch);
                FilePage page = new FilePage(batch, kept, sources, errors);
                excludedRows += batch.size() - page.getPositionCount();
                if (page.getPositionCount() > 0) {
                    return page;
                }
            }
            return null;
        }
        catch (IOException | RuntimeException e) {
            throw errors.apply(e);
        }
    }

    /**
     * Null when all are kept.
     */
    @Nullable
    private int[] keptRows(ParquetScan.Batch batch)
    {
        long count = 0;
        for (RowRange range : batch.ranges()) {
            count += excluded.rangeCardinality(range.start(), range.end());
        }
        if (count == 0) {
            return null;
        }
        int[] kept = new int[batch.size() - (int) count];
        int size = 0;
        int row = 0;
        PeekableIntIterator positions = excluded.getIntIterator();
        for (RowRange range : batch.ranges()) {
            positions.advanceIfNeeded((int) range.start());
            long shift = range.start() - row;
            int end = row + (int) range.length();
            while (row < end) {
                int stop = positions.hasNext() ? (int) Math.min(positions.peekNext() - shift, end) : end;
                while (row < stop) {
                    kept[size++] = row++;
                }
                if (row < end) {
                    positions.next();
                    row++;
                }
            }
        }
        return kept;
    }

    @Override
    public long readBytes()
    {
        return scan.readBytes();
    }

    @Override
    public long readNanos()
    {
        return scan.readNanos();
    }

    @Override
    public Metrics metrics()
    {
        return excludedRows == 0 ? scan.metrics() : scan.metrics().mergeWith(new Metrics(ImmutableMap.of("rowsRemovedByDeletionVectors", new LongCount(excludedRows))));
    }

    @Override
    public void close()
    {
        try {
            scan.close();
        }
        catch (IOException e) {
            throw errors.apply(e);
        }
    }
}
