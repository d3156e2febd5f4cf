package dev.silt.plugin;

import io.trino.spi.Plugin;

public class SiltPlugin
        implements Plugin
{
}
