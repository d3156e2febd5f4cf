package dev.silt.metadata.maintenance;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterators;
import dev.silt.metadata.commit.CheckedTotals;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.log.VersionChecksum;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.util.List;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The steps of verifying a version, but for the {@link FileChecks}, which any machine can do.
 */
public record Verification(MaintainedTable table, Snapshot snapshot)
{
    private static final int BATCH_SIZE = 128;

    /**
     * Replays the log from storage, compares it with its checksum, and gives the files to check.
     */
    public CloseableIterator<List<FileChecks.Expected>> batches(FileFilter filter)
    {
        TableStore store = table.store();
        Snapshot stored = table.stored(snapshot.version());
        long bytes = CheckedTotals.of(store, stored).bytes();
        VersionChecksum.readToCheck(store, LogListing.from(store, stored.version()), stored.version())
                .filter(checksum -> checksum.totals().filter(expected -> expected.bytes() != bytes).isPresent())
                .ifPresent(checksum -> {
                    throw checksum.disagreement(store, "the size of the table");
                });
        return stored.files(store, filter).flatMap(FileGroup::addFiles).map(FileChecks.Expected::of).pipe(files -> Iterators.partition(files, BATCH_SIZE));
    }

    /**
     * Fails if a file is damaged. A sound table gets a history entry, if it is one that we can write.
     */
    public void finish(FileChecks.Findings findings)
    {
        findings.checkSound(table.store(), "version %s is damaged".formatted(snapshot.version()));
        try {
            table.note(snapshot, table.operation("VERIFY")
                    .withParameter("version", Long.toString(snapshot.version()))
                    .withMetrics(ImmutableMap.of("numFiles", findings.files(), "numBytes", findings.bytes(), "numDeletionVectors", findings.vectors())));
        }
        catch (TrinoException e) {
            if (!e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                throw e;
            }
        }
    }
}
