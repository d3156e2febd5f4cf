package dev.silt.metadata.commit;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.index.FileIndex;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.log.VersionChecksum;
import dev.silt.metadata.log.VersionChecksum.Totals;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Writes a commit's {@code .crc} file from the totals of the version before, so that the file list is never read for it.
 * Where those are not known, the next checkpoint starts the chain again.
 *
 * @param change what the commit adds to the totals; absent if its actions do not tell
 */
record ChecksumWriter(long version, TableDefinition definition, CommitInfo info, Optional<Snapshot> previous, Optional<Totals> change)
{
    static ChecksumWriter of(CommitContent commit, Optional<Snapshot> previous)
    {
        List<AddFile> added = ImmutableList.copyOf(Iterables.filter(commit.actions(), AddFile.class));
        List<RemoveFile> removed = ImmutableList.copyOf(Iterables.filter(commit.actions(), RemoveFile.class));
        // Without a change of data, and without files that they are made from, adds only restate live files
        boolean restates = !added.stream().allMatch(AddFile::dataChange) && removed.stream().allMatch(RemoveFile::dataChange);
        Totals change = new Totals(
                added.size() - removed.size(),
                added.stream().mapToLong(add -> add.file().size()).sum() - removed.stream().mapToLong(remove -> remove.file().size()).sum());
        boolean known = !restates && removed.stream().allMatch(RemoveFile::extendedFileMetadata);
        return new ChecksumWriter(commit.version(), commit.definition(), commit.info(), previous, Optional.of(change).filter(_ -> known));
    }

    static Totals totals(FileGroup group)
    {
        ChunkView view = new ChunkView(group.chunk());
        return new Totals(group.size(), Arrays.stream(group.positions()).mapToLong(view::size).sum());
    }

    void write(TableStore store)
    {
        LogListing listing = LogListing.from(store, Math.max(version - 1, 0));
        VersionChecksum.deleteLeftOver(store, listing, version);
        change.flatMap(delta -> totalsBefore(store, listing).map(delta::plus))
                // It would describe the wrong table in the log of one that took this one's place
                .filter(_ -> CommitClock.readInfo(store, version).flatMap(stored -> stored.text(CommitContent.TRANSACTION_ID)).equals(info.text(CommitContent.TRANSACTION_ID)))
                .ifPresent(totals -> VersionChecksum.write(store, version, definition.protocol(), definition.metadata(), totals, Optional.of(info)));
    }

    private Optional<Totals> totalsBefore(TableStore store, LogListing listing)
    {
        if (previous.isEmpty()) {
            return Optional.of(Totals.NONE);
        }
        return VersionChecksum.readTotals(store, listing, version - 1).or(() -> Optional.of(previous.get().state(store).files())
                .filter(FileIndex::isResident)
                .map(files -> files.groups(store).map(ChecksumWriter::totals).toList().stream().reduce(Totals.NONE, Totals::plus)));
    }
}
