package dev.silt.plugin.procedure;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import dev.silt.metadata.maintenance.FileChecks;
import dev.silt.metadata.maintenance.Verification;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.execute.DistributedProcedure;
import dev.silt.plugin.execute.Reports;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.TableAccess;
import dev.silt.split.Scan;
import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.session.PropertyMetadata;

import java.util.Collection;
import java.util.List;
import java.util.Map;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.Slices.utf8Slice;

/**
 * {@code ALTER TABLE EXECUTE verify}. The coordinator checks the log, and the workers the files.
 */
public final class VerifyProcedure
        implements DistributedProcedure<NoArguments>
{
    private static final JsonCodec<FileChecks.Findings> FINDINGS = JsonCodec.jsonCodec(FileChecks.Findings.class);

    private final MaintainedTables maintained;

    public record Batch(List<FileChecks.Expected> files)
            implements ConnectorSplit
    {
        private static final int BYTES_PER_FILE = 512;

        @Override
        public long getRetainedSizeInBytes()
        {
            return files.stream().mapToLong(expected -> BYTES_PER_FILE + estimatedSizeOf(expected.file().path())).sum();
        }
    }

    @Inject
    VerifyProcedure(MaintainedTables maintained)
    {
        this.maintained = maintained;
    }

    @Override
    public String name()
    {
        return "verify";
    }

    @Override
    public List<PropertyMetadata<?>> parameters()
    {
        return ImmutableList.of();
    }

    @Override
    public Class<NoArguments> argumentType()
    {
        return NoArguments.class;
    }

    @Override
    public NoArguments prepare(ConnectorSession session, TableAccess access, OpenTable table, Map<String, Object> values)
    {
        // Its errors show paths, which hold partition values, and its history entry is a commit
        access.checkCanSelectEverythingAndFiles(table.definition().schema());
        access.checkCanInsert();
        return new NoArguments();
    }

    @Override
    public CloseableIterator<Batch> splits(ConnectorSession session, OpenTable table, Scan scan, NoArguments arguments)
    {
        return verification(session, table).batches(new FileFilter(scan.enforced())).map(Batch::new);
    }

    @Override
    public ConnectorPageSource work(ConnectorSession session, TableStore store, ConnectorSplit split, NoArguments arguments, MemoryContext memory)
    {
        return Reports.source(() -> utf8Slice(FINDINGS.toJson(new FileChecks(store).verify(((Batch) split).files()))));
    }

    @Override
    public Map<String, Long> finish(ConnectorSession session, OpenTable table, NoArguments arguments, Collection<Slice> reports)
    {
        FileChecks.Findings findings = reports.stream().map(report -> FINDINGS.fromJson(report.toStringUtf8())).reduce(FileChecks.Findings.NONE, FileChecks.Findings::plus);
        verification(session, table).finish(findings);
        return ImmutableMap.of(
                "version", table.snapshot().version(),
                "verified_files", findings.files(),
                "verified_bytes", findings.bytes(),
                "verified_deletion_vectors", findings.vectors());
    }

    private Verification verification(ConnectorSession session, OpenTable table)
    {
        return new Verification(maintained.of(session, table.store()), table.snapshot());
    }
}
