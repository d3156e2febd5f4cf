package dev.silt.plugin.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import jakarta.validation.constraints.NotNull;

import static java.util.concurrent.TimeUnit.DAYS;

public final class VacuumConfig
{
    private Duration minRetention = new Duration(7, DAYS);

    @NotNull
    public Duration getMinRetention()
    {
        return minRetention;
    }

    @Config("delta.vacuum.min-retention")
    @ConfigDescription("Shortest retention that vacuum accepts")
    public VacuumConfig setMinRetention(Duration minRetention)
    {
        this.minRetention = minRetention;
        return this;
    }
}
