package dev.silt.plugin.statistics;

import dev.silt.split.FilePages;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Optional;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * A file's rows with the two columns of {@link Reports}. The report rides on the first row, so that it adds to no count;
 * only where there is none does it get a row of nulls.
 */
final class ReportingPages
        implements FilePages
{
    private final FilePages rows;
    private final List<Type> types;
    private Optional<Slice> report;
    private boolean ended;

    ReportingPages(FilePages rows, List<Type> types, Optional<Slice> report)
    {
        this.rows = rows;
        this.types = types;
        this.report = report;
    }

    @Override
    @Nullable
    public SourcePage next()
    {
        // The Parquet reader fails if it is asked again after its end
        SourcePage page = ended ? null : rows.next();
        if (page != null) {
            return withReport(page.getPage());
        }
        ended = true;
        return report.isEmpty() ? null : withReport(new Page(1, types.stream().map(type -> writeNativeValue(type, null)).toArray(Block[]::new)));
    }

    @Override
    public long readBytes()
    {
        return rows.readBytes();
    }

    @Override
    public long readNanos()
    {
        return rows.readNanos();
    }

    @Override
    public void close()
    {
        rows.close();
    }

    private SourcePage withReport(Page page)
    {
        int count = page.getPositionCount();
        Block reports = RunLengthEncodedBlock.create(VARCHAR, null, count);
        if (report.isPresent() && count > 0) {
            BlockBuilder builder = VARCHAR.createBlockBuilder(null, count);
            VARCHAR.writeSlice(builder, report.get());
            for (int row = 1; row < count; row++) {
                builder.appendNull();
            }
            reports = builder.build();
            report = Optional.empty();
        }
        return SourcePage.create(page.appendColumn(RunLengthEncodedBlock.create(BIGINT, null, count)).appendColumn(reports));
    }
}
