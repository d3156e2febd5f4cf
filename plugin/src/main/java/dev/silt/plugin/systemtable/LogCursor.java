package dev.silt.plugin.systemtable;

import com.google.common.collect.Iterators;
import dev.silt.metadata.storage.CloseableIterator;
import io.airlift.slice.Slice;
import io.trino.spi.connector.RecordCursor;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.util.List;

/**
 * Streams the rows of a metadata table, and computes only the values that the engine asks for.
 */
final class LogCursor<T>
        implements RecordCursor
{
    private final List<LogColumn<T>> columns;
    private final CloseableIterator<T> rows;

    @Nullable
    private T row;
    // The engine asks whether a value is null, and then for the value
    private int lastField;
    @Nullable
    private Object lastValue;

    LogCursor(List<LogColumn<T>> columns, CloseableIterator<T> rows)
    {
        this.columns = columns;
        this.rows = rows;
    }

    @Override
    public boolean advanceNextPosition()
    {
        lastField = -1;
        row = Iterators.getNext(rows, null);
        return row != null;
    }

    @Override
    public Type getType(int field)
    {
        return columns.get(field).type();
    }

    @Nullable
    @Override
    public Object getObject(int field)
    {
        if (field != lastField) {
            lastValue = columns.get(field).read(row);
            lastField = field;
        }
        return lastValue;
    }

    @Override
    public boolean isNull(int field)
    {
        return getObject(field) == null;
    }

    @Override
    public boolean getBoolean(int field)
    {
        return (boolean) getObject(field);
    }

    @Override
    public long getLong(int field)
    {
        return (long) getObject(field);
    }

    @Override
    public double getDouble(int field)
    {
        return (double) getObject(field);
    }

    @Override
    public Slice getSlice(int field)
    {
        return (Slice) getObject(field);
    }

    @Override
    public long getCompletedBytes()
    {
        return 0;
    }

    @Override
    public long getReadTimeNanos()
    {
        return 0;
    }

    @Override
    public void close()
    {
        rows.close();
    }
}
