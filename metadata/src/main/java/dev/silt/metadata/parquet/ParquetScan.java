package dev.silt.metadata.parquet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.Field;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.memory.context.LocalMemoryContext;
import io.trino.parquet.BloomFilterStore;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.FileMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.predicate.PredicateUtils;
import io.trino.parquet.predicate.TupleDomainParquetPredicate;
import io.trino.parquet.reader.ColumnReader;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.parquet.reader.TrinoColumnIndexStore;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import io.trino.spi.predicate.TupleDomain;
import jakarta.annotation.Nullable;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexStore;
import org.joda.time.DateTimeZone;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The batches of some row groups of one file.
 */
public final class ParquetScan
        implements Closeable
{
    private static final int MAX_VALUES_TO_PROBE = 1000;

    private final ParquetDataSource source;
    private final ParquetReader reader;
    private final List<Field> fields;
    private final List<Optional<BoundField>> bound;
    private final int[] readerChannels;
    private final RowPositions positions;
    // Empty unless the pages are Snappy's
    private final Map<PrimitiveField, LocalMemoryContext> snappyLeaves;

    ParquetScan(
            ParquetDataSource source,
            ParquetReaderOptions options,
            FileMetadata file,
            List<BlockMetadata> rowGroups,
            List<Field> fields,
            List<Optional<BoundField>> bound,
            TupleDomain<ColumnDescriptor> storedFilter,
            AggregatedMemoryContext memory)
            throws IOException
    {
        this.source = source;
        this.fields = fields;
        this.bound = bound;
        this.readerChannels = new int[fields.size()];
        List<io.trino.parquet.Column> columns = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            readerChannels[i] = columns.size();
            bound.get(i).ifPresent(field -> columns.add(new io.trino.parquet.Column("", field.field())));
        }

        TupleDomain<ColumnDescriptor> filter = options.isIgnoreStatistics() ? TupleDomain.all() : StoredFilter.narrow(storedFilter, rowGroups, source.getId());
        List<PrimitiveField> leaves = ParquetReader.getPrimitiveFields(Lists.transform(columns, io.trino.parquet.Column::field));
        Set<ColumnDescriptor> read = leaves.stream().map(PrimitiveField::getDescriptor).collect(toImmutableSet());
        Set<ColumnDescriptor> filtered = filter.getDomains().map(Map::keySet).orElse(ImmutableSet.of());
        Map<List<String>, ColumnDescriptor> descriptors = Maps.uniqueIndex(Sets.union(read, filtered), descriptor -> Arrays.asList(descriptor.getPath()));
        TupleDomainParquetPredicate predicate = new TupleDomainParquetPredicate(filter, ImmutableList.copyOf(filtered), DateTimeZone.UTC);
        // Page skipping takes a column that is not read for one that is all null
        TupleDomainParquetPredicate pagePredicate = new TupleDomainParquetPredicate(filter, ImmutableList.copyOf(Sets.intersection(filtered, read)), DateTimeZone.UTC);

        try {
            List<RowGroupInfo> selected = new ArrayList<>();
            for (BlockMetadata rowGroup : rowGroups) {
                PrunedBlockMetadata pruned = PrunedBlockMetadata.createPrunedColumnsMetadata(rowGroup, source.getId(), descriptors);
                if (pruned.getColumns().stream().anyMatch(column -> column.getCodec().getParquetCompressionCodec() == CompressionCodec.BROTLI)) {
                    throw new TrinoException(NOT_SUPPORTED, "Trino cannot decompress Brotli");
                }
                Optional<ColumnIndexStore> pageIndex = TrinoColumnIndexStore.getColumnIndexStore(source, rowGroup, descriptors, filter, options, Optional.empty());
                Optional<BloomFilterStore> bloomFilters = BloomFilterStore.getBloomFilterStore(source, rowGroup, filter, options, Optional.empty());
                if (PredicateUtils.predicateMatches(predicate, pruned, source, descriptors, filter, pageIndex, bloomFilters, DateTimeZone.UTC, MAX_VALUES_TO_PROBE, Optional.empty())) {
                    selected.add(new RowGroupInfo(pruned, rowGroup.fileRowCountOffset(), pageIndex));
                }
            }
            positions = new RowPositions(selected, pagePredicate, read);
            reader = new ParquetReader(
                    Optional.ofNullable(file.getCreatedBy()),
                    columns,
                    false,
                    selected,
                    source,
                    DateTimeZone.UTC,
                    memory,
                    options,
                    failure -> failure instanceof IOException io ? new UncheckedIOException(io) : new MalformedException(failure.toString(), failure),
                    Optional.of(pagePredicate),
                    Optional.empty(),
                    Optional.empty());
            FirstBatch.enlarge(reader, selected, options);
            snappyLeaves = SnappyColumn.appliesTo(selected) ? Maps.toMap(leaves, _ -> memory.newLocalMemoryContext(SnappyColumn.class.getSimpleName())) : ImmutableMap.of();
        }
        catch (IOException | RuntimeException e) {
            source.close();
            throw e;
        }
    }

    /**
     * Null at the end. Advancing ends the life of the batch before.
     */
    @Nullable
    public Batch next()
            throws IOException
    {
        SourcePage page = reader.nextPage();
        if (page == null) {
            return null;
        }
        Map<Integer, ColumnReader> readers = TrinoInternals.columnReaders(reader);
        snappyLeaves.forEach((leaf, memory) -> readers.compute(leaf.getId(), (_, column) ->
                column instanceof SnappyColumn ? column : new SnappyColumn(column, page.getPositionCount(), leaf, source.getId(), memory)));
        return new Batch(page, positions.next(page.getPositionCount()));
    }

    public long readBytes()
    {
        return source.getReadBytes();
    }

    public long readNanos()
    {
        return source.getReadTimeNanos();
    }

    public Metrics metrics()
    {
        return reader.getMetrics();
    }

    @Override
    public void close()
            throws IOException
    {
        snappyLeaves.values().forEach(LocalMemoryContext::close);
        reader.close();
    }

    /**
     * Rows whose fields are decoded when they are first asked for.
     */
    public final class Batch
    {
        private final SourcePage page;
        private final List<RowRange> ranges;
        private final Block[] blocks = new Block[fields.size()];

        private Batch(SourcePage page, List<RowRange> ranges)
        {
            this.page = page;
            this.ranges = ranges;
        }

        public int size()
        {
            return page.getPositionCount();
        }

        /**
         * Where the rows are in the file. There are gaps where pages were skipped.
         */
        public List<RowRange> ranges()
        {
            return ranges;
        }

        public Block field(int index)
        {
            if (blocks[index] == null) {
                blocks[index] = bound.get(index)
                        .map(field -> field.convert(page.getBlock(readerChannels[index])))
                        .orElseGet(() -> RunLengthEncodedBlock.create(fields.get(index).type(), null, size()));
            }
            return blocks[index];
        }
    }
}
