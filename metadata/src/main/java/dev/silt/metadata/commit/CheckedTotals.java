package dev.silt.metadata.commit;

import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.log.VersionChecksum;
import dev.silt.metadata.log.VersionChecksum.Totals;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * Compares a file list with its {@code .crc} file. A commit that was cut at the end of a line still parses,
 * and a checkpoint or a vacuum would make the loss permanent.
 */
public final class CheckedTotals
{
    private CheckedTotals() {}

    public static Totals of(TableStore store, Snapshot snapshot)
    {
        return of(store, snapshot, _ -> {});
    }

    /**
     * Passes on all live files, and then fails if their number is not the checksum's.
     */
    public static Totals of(TableStore store, Snapshot snapshot, Consumer<FileGroup> consumer)
    {
        return of(store, LogListing.from(store, snapshot.version()), snapshot, consumer);
    }

    static Totals of(TableStore store, LogListing listing, Snapshot snapshot, Consumer<FileGroup> consumer)
    {
        AtomicReference<Totals> sum = new AtomicReference<>(Totals.NONE);
        snapshot.files(store, FileFilter.ALL).drain(group -> {
            consumer.accept(group);
            sum.accumulateAndGet(ChecksumWriter.totals(group), Totals::plus);
        });
        long files = sum.get().files();
        VersionChecksum.readToCheck(store, listing, snapshot.version()).ifPresent(checksum -> checksum.totals().filter(expected -> expected.files() != files).ifPresent(expected -> {
            throw checksum.disagreement(store, "the number of files: it says %s, and the log gives %s".formatted(expected.files(), files));
        }));
        return sum.get();
    }
}
