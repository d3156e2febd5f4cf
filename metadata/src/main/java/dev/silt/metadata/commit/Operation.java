package dev.silt.metadata.commit;

import com.google.common.collect.ImmutableMap;

import java.util.Map;
import java.util.Optional;

/**
 * What the table's history says of a commit.
 *
 * @param name as Spark names it, such as WRITE or MERGE
 * @param userMetadata the user's own note
 * @param metrics if there are none, the commit counts the files that it adds and removes
 * @param keepsRowIds whether the rows that it moves to new files take their row ids along
 */
public record Operation(String name, Optional<String> user, Optional<String> userMetadata, Map<String, String> parameters, Map<String, Long> metrics, boolean keepsRowIds)
{
    public static final String WRITE = "WRITE";
    public static final String DELETE = "DELETE";
    public static final String UPDATE = "UPDATE";
    public static final String MERGE = "MERGE";
    public static final String RESTORE = "RESTORE";
    public static final String VACUUM_START = "VACUUM START";

    public Operation(String name)
    {
        this(name, Optional.empty(), Optional.empty(), ImmutableMap.of(), ImmutableMap.of(), false);
    }

    public Operation withParameter(String key, String value)
    {
        return new Operation(name, user, userMetadata, ImmutableMap.<String, String>builder().putAll(parameters).put(key, value).buildKeepingLast(), metrics, keepsRowIds);
    }

    public Operation withMetrics(Map<String, Long> newMetrics)
    {
        return new Operation(name, user, userMetadata, parameters, newMetrics, keepsRowIds);
    }

    public Operation keepingRowIds(boolean keeps)
    {
        return new Operation(name, user, userMetadata, parameters, metrics, keeps);
    }
}
