package dev.silt.metadata.storage;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableList;

/**
 * The elements of several iterators, of which one is open at a time.
 */
public final class Concatenation<T>
        extends AbstractIterator<T>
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
    protected T computeNext()
    {
        while (!current.hasNext()) {
            current.close();
            if (!parts.hasNext()) {
                return endOfData();
            }
            current = parts.next();
        }
        return current.next();
    }

    @Override
    public void close()
    {
        current.close();
        parts.close();
    }
}
