package dev.silt.plugin.statistics;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

public class StatisticsConfig
{
    private boolean enabled = true;
    private boolean boundsEnabled = true;
    private boolean extendedEnabled = true;
    private boolean collectOnWrite = true;

    public boolean isEnabled()
    {
        return enabled;
    }

    @Config("delta.table-statistics-enabled")
    @ConfigDescription("Give the optimizer table statistics")
    public StatisticsConfig setEnabled(boolean enabled)
    {
        this.enabled = enabled;
        return this;
    }

    public boolean isBoundsEnabled()
    {
        return boundsEnabled;
    }

    @Config("delta.table-statistics-bounds-enabled")
    @ConfigDescription("Give the optimizer, and so SHOW STATS, each column's lowest and highest value")
    public StatisticsConfig setBoundsEnabled(boolean boundsEnabled)
    {
        this.boundsEnabled = boundsEnabled;
        return this;
    }

    public boolean isExtendedEnabled()
    {
        return extendedEnabled;
    }

    @Config("delta.extended-statistics.enabled")
    @ConfigDescription("Use distinct-value counts, and allow ANALYZE")
    public StatisticsConfig setExtendedEnabled(boolean extendedEnabled)
    {
        this.extendedEnabled = extendedEnabled;
        return this;
    }

    public boolean isCollectOnWrite()
    {
        return collectOnWrite;
    }

    @Config("delta.extended-statistics.collect-on-write")
    @ConfigDescription("Count distinct values in INSERT and CREATE TABLE AS")
    public StatisticsConfig setCollectOnWrite(boolean collectOnWrite)
    {
        this.collectOnWrite = collectOnWrite;
        return this;
    }
}
