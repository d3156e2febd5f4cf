package dev.silt.plugin.monitoring;

import com.google.inject.Inject;
import dev.silt.metadata.commit.CommitStatistics;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.snapshot.SnapshotCache;
import org.weakref.jmx.Managed;
import org.weakref.jmx.Nested;

import java.util.concurrent.TimeUnit;

/**
 * The counters of the log's cache and of commits, under the bean name of Trino's own connector.
 */
public final class TransactionLogAccess
{
    private final SnapshotCache snapshots;
    private final CommitStatistics commits;

    @Inject
    public TransactionLogAccess(SnapshotCache snapshots, Transactions transactions)
    {
        this.snapshots = snapshots;
        this.commits = transactions.statistics();
    }

    @Managed
    @Nested
    public CacheRates getMetadataCacheStats()
    {
        return new CacheRates();
    }

    /**
     * One cache holds the file lists too.
     */
    @Managed
    @Nested
    public CacheRates getDataFileMetadataCacheStats()
    {
        return getMetadataCacheStats();
    }

    @Managed(description = "Requests for a snapshot that a listing of the log answered")
    public long getCacheHits()
    {
        return snapshots.counters().hits().sum();
    }

    @Managed(description = "Snapshots in the cache")
    public long getCacheEntries()
    {
        return snapshots.size();
    }

    @Managed(description = "Memory that the cached snapshots hold")
    public long getCacheBytes()
    {
        return snapshots.retainedBytes();
    }

    @Managed(description = "Logs loaded with no snapshot to build on")
    public long getLogLoads()
    {
        return snapshots.counters().loads().sum();
    }

    @Managed(description = "Cached snapshots brought up to date")
    public long getLogUpdates()
    {
        return snapshots.counters().updates().sum();
    }

    @Managed(description = "Time spent on loads and updates")
    public long getLogLoadMillis()
    {
        return TimeUnit.NANOSECONDS.toMillis(snapshots.counters().nanos().sum());
    }

    @Managed
    public long getCommits()
    {
        return commits.commits().sum();
    }

    @Managed(description = "Attempts to commit that lost a race")
    public long getCommitRetries()
    {
        return commits.retries().sum();
    }

    @Managed(description = "Commits that were changed to follow a concurrent one")
    public long getCommitRebases()
    {
        return commits.rebases().sum();
    }

    @Managed(description = "Commits refused for a conflict")
    public long getCommitConflicts()
    {
        return commits.conflicts().sum();
    }

    /**
     * The attributes of Trino's cache beans.
     */
    public final class CacheRates
    {
        @Managed
        public long getRequestCount()
        {
            return getCacheHits() + getLoadCount();
        }

        @Managed
        public long getLoadCount()
        {
            return getLogLoads() + getLogUpdates();
        }

        @Managed
        public double getHitRate()
        {
            return 1 - getMissRate();
        }

        @Managed
        public double getMissRate()
        {
            return (double) getLoadCount() / Math.max(getRequestCount(), 1);
        }
    }
}
