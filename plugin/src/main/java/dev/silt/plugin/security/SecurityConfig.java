package dev.silt.plugin.security;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.NotNull;

public class SecurityConfig
{
    private Mode mode = Mode.ALLOW_ALL;

    public enum Mode
    {
        ALLOW_ALL, READ_ONLY, FILE, SYSTEM,
    }

    @NotNull
    public Mode getMode()
    {
        return mode;
    }

    @Config("delta.security")
    @ConfigDescription("The catalog's own access control, which applies beside the server's")
    public SecurityConfig setMode(Mode mode)
    {
        this.mode = mode;
        return this;
    }
}
