package dev.silt.metadata.maintenance;

import dev.silt.metadata.commit.CheckedTotals;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.log.LogSegment;
import dev.silt.metadata.snapshot.Snapshot;

import java.util.OptionalLong;

/**
 * Shortens what a reader of the log must replay, on request. Each operation commits its history entry first and then covers it,
 * so that a second call finds nothing to do.
 */
public record LogUpkeep(MaintainedTable table)
{
    /**
     * The last version that the file covers.
     *
     * @param commits how many the new file stands for; 0 if none was written
     */
    public record Result(long version, long commits) {}

    /**
     * Also deletes the log files that have expired, as every checkpoint does.
     */
    public Result checkpoint()
    {
        return table.store().checked(() -> {
            Snapshot before = writable();
            long last = segment(before).checkpointVersion();
            Snapshot snapshot = last == before.version() ? before : noted(before, "CHECKPOINT");
            table.checkpoints().checkpointNow(table.store(), snapshot);
            return new Result(snapshot.version(), snapshot.version() - last);
        });
    }

    /**
     * Writes one file for all commits since the last checkpoint.
     */
    public Result compact()
    {
        return table.store().checked(() -> {
            Snapshot before = writable();
            LogSegment segment = segment(before);
            if (segment.deltas().size() < 2) {
                return new Result(before.version(), 0);
            }
            CheckedTotals.of(table.store(), before);
            Snapshot snapshot = noted(before, "COMPACT LOG");
            new LogCompaction(table, snapshot, segment.checkpointVersion()).write();
            return new Result(snapshot.version(), snapshot.version() - segment.checkpointVersion());
        });
    }

    private Snapshot writable()
    {
        Snapshot latest = table.latest();
        latest.definition().checkWritable(table.store());
        return latest;
    }

    private Snapshot noted(Snapshot before, String operation)
    {
        table.note(before, table.operation(operation));
        return table.latestAfter(before);
    }

    private LogSegment segment(Snapshot snapshot)
    {
        // A checkpoint that is under way counts
        table.checkpoints().await(table.store().root());
        return LogListing.covering(table.store(), OptionalLong.of(snapshot.version())).segment(snapshot.version());
    }
}
