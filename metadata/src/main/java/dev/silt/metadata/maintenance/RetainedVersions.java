package dev.silt.metadata.maintenance;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.checkpoint.Checkpoint;
import dev.silt.metadata.commit.CheckedTotals;
import dev.silt.metadata.history.History;
import dev.silt.metadata.log.CommitReader;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.log.LogSegment;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;

import java.time.Instant;
import java.util.Collection;
import java.util.function.Consumer;

/**
 * The versions that were the latest at some time since a cutoff, and the files that they need.
 */
final class RetainedVersions
{
    private final MaintainedTable table;
    private final TableStore store;
    private final ReferencedFiles files;
    private final LogListing listing;
    private final long lastExpiredCommit;
    private final long oldest;
    private Snapshot latest;

    RetainedVersions(MaintainedTable table, Snapshot latest, Instant cutoff)
    {
        this.table = table;
        this.store = table.store();
        this.latest = latest;
        this.files = new ReferencedFiles(store);
        History history = new History(store, latest);
        this.listing = LogListing.from(store, 0);
        this.lastExpiredCommit = history.lastCommitAt(cutoff).orElse(-1);
        this.oldest = Math.max(lastExpiredCommit, history.earliestVersion());

        CheckedTotals.of(store, latest, group -> group.dataFiles().forEach(files::addLive));
        if (oldest < latest.version()) {
            CheckedTotals.of(store, table.stored(oldest), group -> group.dataFiles().forEach(files::addNeeded));
            read(listing.commits(oldest + 1, latest.version()), files::addNeeded);
        }
        read(listing.commits().subMap(lastExpiredCommit, false, oldest, true).values(), files::addNeeded);
        readTombstones(cutoff);
    }

    long oldest()
    {
        return oldest;
    }

    ReferencedFiles files()
    {
        return files;
    }

    /**
     * Learns of the files that were committed before the cutoff and left no tombstone, such as change files.
     */
    void readExpiredCommits()
    {
        read(listing.commits().headMap(lastExpiredCommit, true).values(), files::addLogged);
    }

    /**
     * Retains the versions that were committed since the last look. A restore among them may need old files again.
     */
    void catchUp()
    {
        Snapshot newer = table.latestAfter(latest);
        read(LogListing.from(store, latest.version() + 1).commits(latest.version() + 1, newer.version()), files::addNeeded);
        latest = newer;
    }

    // Other engines go by the time in a tombstone, and it outlives its commit
    private void readTombstones(Instant cutoff)
    {
        Consumer<RemoveFile> note = remove -> {
            files.addLogged(remove.file());
            if (remove.deletionTimestamp().orElse(Long.MIN_VALUE) > cutoff.toEpochMilli()) {
                files.addNeeded(remove.file());
            }
        };
        LogSegment segment = listing.segment(latest.version());
        Checkpoint.open(store, segment.checkpoint()).forEachTombstone(store, note);
        CommitReader.read(store, segment.deltas(), (_, action) -> {
            if (action instanceof RemoveFile remove) {
                note.accept(remove);
            }
        });
    }

    private void read(Collection<LogFile> commits, Consumer<DataFile> consumer)
    {
        CommitReader.read(store, ImmutableList.copyOf(commits), (_, action) -> {
            switch (action) {
                case AddFile add -> consumer.accept(add.file());
                case RemoveFile remove -> consumer.accept(remove.file());
                case ChangeFile change -> consumer.accept(change.file());
                default -> {}
            }
        });
    }
}
