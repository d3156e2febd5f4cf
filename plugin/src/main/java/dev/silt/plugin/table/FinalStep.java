package dev.silt.plugin.table;

import dev.silt.metadata.storage.ReadAhead;
import io.trino.spi.ErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

/**
 * The step of a statement that commits. Under {@code retry_policy=TASK} the engine may run it again with the same files,
 * which the first run has committed or deleted, so every later run gets the first one's outcome.
 */
public final class FinalStep
{
    private final Map<String, FutureTask<?>> byQuery = new ConcurrentHashMap<>();

    @SuppressWarnings("unchecked")
    public <T> T once(ConnectorSession session, Callable<T> step)
    {
        FutureTask<?> task = byQuery.computeIfAbsent(session.getQueryId(), _ -> new FutureTask<>(step));
        task.run();
        try {
            return (T) ReadAhead.await(task);
        }
        catch (TrinoException e) {
            // The engine does not retry a fatal error
            ErrorCode code = e.getErrorCode();
            throw new TrinoException(() -> new ErrorCode(code.getCode(), code.getName(), code.getType(), true), e.getRawMessage(), e);
        }
    }

    public void once(ConnectorSession session, Runnable step)
    {
        var _ = once(session, Executors.callable(step));
    }
}
