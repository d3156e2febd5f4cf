package dev.silt.metadata.storage;

import com.google.common.collect.ImmutableList;

import java.util.NoSuchElementException;
import java.util.function.Consumer;

/**
 * The elements of several iterators, of which one is open at a time.
 */
public final class Concatenation<T>
        implements CloseableIterator<T>
{
    private final CloseableIterator<CloseableIterator<T>> parts;
    private CloseableIterator<T> current = CloseableIterator.of(ImmutableList.of());

    /**
     * @param parts must open each part only when asked for it
     */
    public Concatenation(CloseableIterator<CloseableIterator<T>> parts)
    {
        this.parts = parts;
    }

    @Override
    public boolean hasNext()
    {
        while (!current.hasNext()) {
            current.close();
            current = CloseableIterator.of(ImmutableList.of());
            if (!parts.hasNext()) {
                return false;
            }
            current = parts.next();
        }
        return true;
    }

    @Override
    public T next()
    {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return current.next();
    }

    @Override
    public void forEachRemaining(Consumer<? super T> consumer)
    {
        while (hasNext()) {
            current.forEachRemaining(consumer);
        }
    }

    @Override
    public void close()
    {
        current.close();
        parts.close();
    }
}
