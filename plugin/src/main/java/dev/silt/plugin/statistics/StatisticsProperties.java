package dev.silt.plugin.statistics;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;

import static io.trino.spi.session.PropertyMetadata.booleanProperty;

/**
 * The session properties for statistics.
 */
public record StatisticsProperties(StatisticsConfig config)
{
    static final String EXTENDED_ENABLED = "extended_statistics_enabled";
    private static final String ENABLED = "statistics_enabled";
    private static final String COLLECT_ON_WRITE = "extended_statistics_collect_on_write";

    @Inject
    public StatisticsProperties {}

    public List<PropertyMetadata<?>> all()
    {
        return ImmutableList.of(
                booleanProperty(ENABLED, "Give the optimizer table statistics", config.isEnabled(), false),
                booleanProperty(EXTENDED_ENABLED, "Use distinct-value counts, and allow ANALYZE", config.isExtendedEnabled(), false),
                booleanProperty(COLLECT_ON_WRITE, "Count distinct values in INSERT and CREATE TABLE AS", config.isCollectOnWrite(), false));
    }

    static boolean isEnabled(ConnectorSession session)
    {
        return session.getProperty(ENABLED, Boolean.class);
    }

    static boolean isExtendedEnabled(ConnectorSession session)
    {
        return session.getProperty(EXTENDED_ENABLED, Boolean.class);
    }

    static boolean collectsOnWrite(ConnectorSession session)
    {
        return isExtendedEnabled(session) && session.getProperty(COLLECT_ON_WRITE, Boolean.class);
    }
}
