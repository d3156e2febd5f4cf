package dev.silt.plugin.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import jakarta.validation.constraints.Min;

public class ScanConfig
{
    private boolean partitionFilterRequired;
    private boolean projectionPushdownEnabled = true;
    private int maxSplitsPerSecond = Integer.MAX_VALUE;
    private DataSize readCacheSize = DataSize.ofBytes(Runtime.getRuntime().maxMemory() / 50);

    public DataSize getReadCacheSize()
    {
        return readCacheSize;
    }

    @Config("delta.read-cache-max-size")
    @ConfigDescription("Memory on each server for the footers and deletion vectors that scans have read")
    public ScanConfig setReadCacheSize(DataSize readCacheSize)
    {
        this.readCacheSize = readCacheSize;
        return this;
    }

    public boolean isPartitionFilterRequired()
    {
        return partitionFilterRequired;
    }

    @Config("delta.query-partition-filter-required")
    @ConfigDescription("Reject a query that scans a partitioned table with no filter on a partition column")
    public ScanConfig setPartitionFilterRequired(boolean partitionFilterRequired)
    {
        this.partitionFilterRequired = partitionFilterRequired;
        return this;
    }

    public boolean isProjectionPushdownEnabled()
    {
        return projectionPushdownEnabled;
    }

    @Config("delta.projection-pushdown-enabled")
    @ConfigDescription("Read only the fields of a row that a query uses")
    public ScanConfig setProjectionPushdownEnabled(boolean projectionPushdownEnabled)
    {
        this.projectionPushdownEnabled = projectionPushdownEnabled;
        return this;
    }

    @Min(1)
    public int getMaxSplitsPerSecond()
    {
        return maxSplitsPerSecond;
    }

    @Config("delta.max-splits-per-second")
    @ConfigDescription("Most splits that one scan hands out in a second")
    public ScanConfig setMaxSplitsPerSecond(int maxSplitsPerSecond)
    {
        this.maxSplitsPerSecond = maxSplitsPerSecond;
        return this;
    }
}
