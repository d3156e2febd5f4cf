package dev.silt.metadata.commit;

import com.google.common.collect.ImmutableMap;

import java.util.Map;
import java.util.Optional;

/**
 * What the table's history says of a commit.
 *
 * @param name as Spark names it, such as WRITE or MERGE
 */
public record Operation(String name, Optional<String> user, Map<String, String> parameters, Map<String, Long> metrics)
{
    public static final String WRITE = "WRITE";

    public Operation(String name)
    {
        this(name, Optional.empty(), ImmutableMap.of(), ImmutableMap.of());
    }

    public Operation withParameter(String key, String value)
    {
        return new Operation(name, user, ImmutableMap.<String, String>builder().putAll(parameters).put(key, value).buildKeepingLast(), metrics);
    }

    public Operation withMetrics(Map<String, Long> newMetrics)
    {
        return new Operation(name, user, parameters, newMetrics);
    }
}
