package dev.silt.plugin.table;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.commit.Operation;
import dev.silt.plugin.config.SessionProperties;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;

public final class Operations
{
    private Operations() {}

    /**
     * A history entry that leads back to the user and the query.
     */
    public static Operation of(ConnectorSession session, String name)
    {
        return new Operation(name, Optional.of(session.getUser()), SessionProperties.commitUserMetadata(session), ImmutableMap.of("queryId", session.getQueryId()), ImmutableMap.of(), false);
    }
}
