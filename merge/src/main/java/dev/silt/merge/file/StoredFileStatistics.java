package dev.silt.merge.file;

import com.google.common.collect.Lists;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.FilePages;
import dev.silt.split.FileRange;
import dev.silt.split.FileReader;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Computes the statistics of a file that exists, by the rules for a new one.
 *
 * @param columns the top-level columns that hold the indexed leaves
 * @param indexed the physical paths of the leaves to collect for
 */
public record StoredFileStatistics(ColumnMapping mapping, List<Column> columns, Set<List<String>> indexed)
{
    /**
     * Over the physical rows, so that the result holds for any deletion vector.
     */
    public String compute(TableStore store, DataFile file, ParquetReaderOptions options, AggregatedMemoryContext memory)
    {
        StatisticsCollector collector = new StatisticsCollector(Lists.transform(columns, Column::root), indexed);
        FileRange range = FileRange.whole(file.withDeletionVector(Optional.empty()));
        try (FilePages pages = new FileReader(store, mapping, columns, options).open(range, TupleDomain.all(), memory)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                if (Thread.currentThread().isInterrupted()) {
                    throw ReadAhead.interrupted(new InterruptedException());
                }
                collector.add(page.getPage());
            }
        }
        return collector.toJson();
    }
}
