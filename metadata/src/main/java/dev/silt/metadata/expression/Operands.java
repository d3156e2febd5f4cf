package dev.silt.metadata.expression;

import dev.silt.metadata.schema.Micros;
import io.airlift.slice.Slice;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;

/**
 * The values, none of them NULL, that a function is called with.
 */
final class Operands
{
    private final Object[] values;

    Operands(Object[] values)
    {
        this.values = values;
    }

    int size()
    {
        return values.length;
    }

    Object get(int index)
    {
        return values[index];
    }

    long whole(int index)
    {
        return (long) values[index];
    }

    double real(int index)
    {
        return (double) values[index];
    }

    Slice bytes(int index)
    {
        return (Slice) values[index];
    }

    String text(int index)
    {
        return bytes(index).toStringUtf8();
    }

    List<?> list(int index)
    {
        return (List<?>) values[index];
    }

    LocalDate date(int index)
    {
        return LocalDate.ofEpochDay(whole(index));
    }

    LocalDateTime time(int index)
    {
        return Micros.toDateTime(whole(index));
    }
}
