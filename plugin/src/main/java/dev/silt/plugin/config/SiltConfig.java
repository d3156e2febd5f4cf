package dev.silt.plugin.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.airlift.units.MinDataSize;
import jakarta.validation.constraints.Min;

import static io.airlift.units.DataSize.Unit.GIGABYTE;
import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static java.util.concurrent.TimeUnit.SECONDS;

public class SiltConfig
{
    private boolean registerTableEnabled;
    private boolean deletionVectorsEnabled;
    private boolean objectStoreLayoutEnabled;
    private long checkpointInterval = 10;
    private DataSize cacheSize = DataSize.ofBytes(Runtime.getRuntime().maxMemory() / 10);
    private Duration dynamicFilterWait = new Duration(1, SECONDS);
    private DataSize maxSplitSize = DataSize.of(128, MEGABYTE);
    private Compression compression = Compression.ZSTD;
    private DataSize targetFileSize = DataSize.of(1, GIGABYTE);
    private DataSize minIdleFileSize = DataSize.of(16, MEGABYTE);
    private int maxOpenFilesPerWriter = 100;
    private DataSize maxWriterMemory = DataSize.of(256, MEGABYTE);

    public enum Compression
    {
        NONE, SNAPPY, GZIP, ZSTD,
    }

    public boolean isRegisterTableEnabled()
    {
        return registerTableEnabled;
    }

    @Config("delta.register-table-procedure.enabled")
    @ConfigDescription("Allow users to register a table at any location that the server can read")
    public SiltConfig setRegisterTableEnabled(boolean registerTableEnabled)
    {
        this.registerTableEnabled = registerTableEnabled;
        return this;
    }

    public boolean isDeletionVectorsEnabled()
    {
        return deletionVectorsEnabled;
    }

    @Config("delta.deletion-vectors-enabled")
    @ConfigDescription("Enable deletion vectors for new tables")
    public SiltConfig setDeletionVectorsEnabled(boolean deletionVectorsEnabled)
    {
        this.deletionVectorsEnabled = deletionVectorsEnabled;
        return this;
    }

    public boolean isObjectStoreLayoutEnabled()
    {
        return objectStoreLayoutEnabled;
    }

    @Config("delta.object-store-layout.enabled")
    @ConfigDescription("Spread the files of new tables over random folders")
    public SiltConfig setObjectStoreLayoutEnabled(boolean objectStoreLayoutEnabled)
    {
        this.objectStoreLayoutEnabled = objectStoreLayoutEnabled;
        return this;
    }

    @Min(1)
    public long getCheckpointInterval()
    {
        return checkpointInterval;
    }

    @Config("delta.default-checkpoint-writing-interval")
    @ConfigDescription("Commits between checkpoints, for tables that set no interval")
    public SiltConfig setCheckpointInterval(long checkpointInterval)
    {
        this.checkpointInterval = checkpointInterval;
        return this;
    }

    public DataSize getCacheSize()
    {
        return cacheSize;
    }

    @Config("delta.metadata.cache-max-retained-size")
    @ConfigDescription("Memory for cached snapshots")
    public SiltConfig setCacheSize(DataSize cacheSize)
    {
        this.cacheSize = cacheSize;
        return this;
    }

    public Duration getDynamicFilterWait()
    {
        return dynamicFilterWait;
    }

    @Config("delta.dynamic-filtering.wait-timeout")
    @ConfigDescription("How long a scan waits for the keys of a join, unless it is the target of a write")
    public SiltConfig setDynamicFilterWait(Duration dynamicFilterWait)
    {
        this.dynamicFilterWait = dynamicFilterWait;
        return this;
    }

    @MinDataSize("1kB")
    public DataSize getMaxSplitSize()
    {
        return maxSplitSize;
    }

    @Config("delta.max-split-size")
    public SiltConfig setMaxSplitSize(DataSize maxSplitSize)
    {
        this.maxSplitSize = maxSplitSize;
        return this;
    }

    public Compression getCompression()
    {
        return compression;
    }

    @Config("delta.compression-codec")
    public SiltConfig setCompression(Compression compression)
    {
        this.compression = compression;
        return this;
    }

    public DataSize getTargetFileSize()
    {
        return targetFileSize;
    }

    @Config("delta.target-max-file-size")
    public SiltConfig setTargetFileSize(DataSize targetFileSize)
    {
        this.targetFileSize = targetFileSize;
        return this;
    }

    public DataSize getMinIdleFileSize()
    {
        return minIdleFileSize;
    }

    @Config("delta.idle-writer-min-file-size")
    @ConfigDescription("Size from which a file is closed when its writer no longer gets rows for it")
    public SiltConfig setMinIdleFileSize(DataSize minIdleFileSize)
    {
        this.minIdleFileSize = minIdleFileSize;
        return this;
    }

    @Min(1)
    public int getMaxOpenFilesPerWriter()
    {
        return maxOpenFilesPerWriter;
    }

    @Config("delta.max-partitions-per-writer")
    @ConfigDescription("Files that a writer keeps open; rows of other partitions wait in memory")
    public SiltConfig setMaxOpenFilesPerWriter(int maxOpenFilesPerWriter)
    {
        this.maxOpenFilesPerWriter = maxOpenFilesPerWriter;
        return this;
    }

    @MinDataSize("1MB")
    public DataSize getMaxWriterMemory()
    {
        return maxWriterMemory;
    }

    @Config("delta.max-memory-per-writer")
    @ConfigDescription("Memory at which a writer of a partitioned table closes its largest files")
    public SiltConfig setMaxWriterMemory(DataSize maxWriterMemory)
    {
        this.maxWriterMemory = maxWriterMemory;
        return this;
    }
}
