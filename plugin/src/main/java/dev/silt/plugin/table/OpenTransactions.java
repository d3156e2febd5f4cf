package dev.silt.plugin.table;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.trino.spi.connector.ConnectorTransactionHandle;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

import static java.util.Objects.requireNonNull;
import static java.util.UUID.randomUUID;

/**
 * The engine's transactions that have begun and not ended.
 */
public final class OpenTransactions
{
    private final Provider<TransactionTables> factory;
    private final Map<ConnectorTransactionHandle, TransactionTables> transactions = new ConcurrentHashMap<>();

    public record Handle(String id)
            implements ConnectorTransactionHandle {}

    @Inject
    public OpenTransactions(Provider<TransactionTables> factory)
    {
        this.factory = factory;
    }

    public ConnectorTransactionHandle begin()
    {
        Handle handle = new Handle(randomUUID().toString());
        transactions.put(handle, factory.get());
        return handle;
    }

    public TransactionTables get(ConnectorTransactionHandle handle)
    {
        return requireNonNull(transactions.get(handle), "The transaction has ended");
    }

    public void end(ConnectorTransactionHandle handle)
    {
        Optional.ofNullable(transactions.remove(handle)).ifPresent(TransactionTables::end);
    }
}
