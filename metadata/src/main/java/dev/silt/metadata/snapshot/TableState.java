package dev.silt.metadata.snapshot;

import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.index.FileIndex;

import java.util.Map;

/**
 * The result of replaying a log.
 *
 * @param transactions by application
 * @param domains by name, without the removed ones
 */
public record TableState(Protocol protocol, Metadata metadata, Map<String, SetTransaction> transactions, Map<String, DomainMetadata> domains, FileIndex files)
{
    /**
     * Whether this batch of its application, or a later one, is committed.
     */
    public boolean holds(SetTransaction batch)
    {
        SetTransaction last = transactions.get(batch.appId());
        return last != null && last.version() >= batch.version();
    }
}
