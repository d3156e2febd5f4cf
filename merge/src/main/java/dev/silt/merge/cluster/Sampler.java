package dev.silt.merge.cluster;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.FilePages;
import dev.silt.split.FileRange;
import dev.silt.split.FileReader;
import dev.silt.split.SplitPacker;
import io.airlift.units.DataSize;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.TypeUtils.writeNativeValue;

/**
 * Makes a grid from a sample of the clustering columns. The same files always give the same grid.
 */
public final class Sampler
{
    private static final int ROWS_PER_SLICE = 200;
    private static final int MIN_ROWS = 20_000;
    private static final int MAX_ROWS = 500_000;
    private static final int MIN_PARTS = 256;
    private static final DataSize PART_SIZE = DataSize.of(128, MEGABYTE);

    public static final int MAX_SLICES = MAX_ROWS / 10;

    private final Curve curve;
    private final List<Column> columns;
    private final List<Type> types;
    private final FileReader reader;

    private record Part(FileRange range, int rows) {}

    public Sampler(TableStore store, ColumnMapping mapping, ParquetReaderOptions options, Curve curve, List<Column> columns)
    {
        this.curve = curve;
        this.columns = columns;
        this.types = ImmutableList.<Type>builder().addAll(Lists.transform(columns, Column::type)).add(INTEGER).build();
        this.reader = new FileReader(store, mapping, columns, options);
    }

    /**
     * A grid with up to that many slices.
     *
     * @param files whole, and with numbers
     */
    public Grid grid(List<FileRange> files, int slices)
    {
        PageBuilder sample = new PageBuilder(types);
        ReadAhead.map(parts(files, slices).iterator(), ReadAhead.PROCESSORS, this::sample).drain(rows -> rows.forEach(row -> {
            sample.declarePosition();
            for (int channel = 0; channel < types.size(); channel++) {
                sample.getBlockBuilder(channel).append(row.getBlock(channel).getUnderlyingValueBlock(), row.getBlock(channel).getUnderlyingValuePosition(0));
            }
        }));
        Block[] blocks = IntStream.range(0, types.size()).mapToObj(channel -> sample.getBlockBuilder(channel).buildValueBlock()).toArray(Block[]::new);
        return Grid.of(curve, columns, new Page(blocks), slices);
    }

    /**
     * Each part stands for its bytes. Where there are many, it also stands for those before it that are left out.
     */
    private static List<Part> parts(List<FileRange> files, int slices)
    {
        List<FileRange> ranges = Streams.stream(new SplitPacker(files.iterator(), PART_SIZE)).flatMap(split -> split.ranges().stream()).toList();
        double total = ranges.stream().mapToLong(FileRange::length).sum();
        int rows = Math.clamp((long) ROWS_PER_SLICE * slices, MIN_ROWS, MAX_ROWS);
        int limit = Math.max(MIN_PARTS, 4 * slices);
        double step = ranges.size() <= limit ? 0 : total / limit;
        List<Part> parts = new ArrayList<>();
        long bytes = 0;
        for (Iterator<FileRange> remaining = ranges.iterator(); remaining.hasNext(); ) {
            FileRange range = remaining.next();
            bytes += range.length();
            if (bytes >= step || !remaining.hasNext()) {
                parts.add(new Part(range, (int) Math.ceil(rows * (bytes / total))));
                bytes = 0;
            }
        }
        return parts;
    }

    private List<Page> sample(Part part)
    {
        int file = part.range().fileId().orElseThrow();
        Block fileBlock = writeNativeValue(INTEGER, (long) file);
        SplittableRandom random = new SplittableRandom(31L * file + part.range().start());
        List<Page> reservoir = new ArrayList<>();
        long seen = 0;
        try (FilePages pages = reader.open(part.range(), TupleDomain.all(), newSimpleAggregatedMemoryContext())) {
            for (SourcePage source = pages.next(); source != null; source = pages.next()) {
                Block[] blocks = new Block[columns.size()];
                for (int channel = 0; channel < blocks.length; channel++) {
                    blocks[channel] = Axis.shortened(source.getBlock(channel));
                }
                Page page = new Page(blocks);
                for (int row = 0; row < page.getPositionCount(); row++) {
                    seen++;
                    if (reservoir.size() < part.rows()) {
                        reservoir.add(page.getSingleValuePage(row).appendColumn(fileBlock));
                    }
                    else if (random.nextLong(seen) < part.rows()) {
                        reservoir.set(random.nextInt(part.rows()), page.getSingleValuePage(row).appendColumn(fileBlock));
                    }
                }
            }
        }
        return reservoir;
    }
}
