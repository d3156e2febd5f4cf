package dev.silt.metadata.storage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;

import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * An iterator that may hold files or threads until it is closed or exhausted.
 */
public interface CloseableIterator<T>
        extends Iterator<T>, AutoCloseable
{
    @Override
    void close();

    default <R> CloseableIterator<R> pipe(Function<Iterator<T>, Iterator<R>> stage)
    {
        Iterator<R> output = stage.apply(this);
        return of(output, () -> {
            if (output instanceof CloseableIterator<R> closeable) {
                closeable.close();
            }
            close();
        });
    }

    default <R> CloseableIterator<R> map(Function<T, R> function)
    {
        return pipe(input -> Iterators.transform(input, function::apply));
    }

    default CloseableIterator<T> filter(Predicate<T> predicate)
    {
        return pipe(input -> Iterators.filter(input, predicate::test));
    }

    default <R> CloseableIterator<R> flatMap(Function<T, Iterable<R>> function)
    {
        return new Concatenation<>(map(element -> of(function.apply(element))));
    }

    /**
     * Passes on every remaining element, then closes.
     */
    default void drain(Consumer<T> consumer)
    {
        try {
            forEachRemaining(consumer);
        }
        finally {
            close();
        }
    }

    default List<T> toList()
    {
        ImmutableList.Builder<T> elements = ImmutableList.builder();
        drain(elements::add);
        return elements.build();
    }

    static <T> CloseableIterator<T> of(Iterable<T> elements)
    {
        return of(elements.iterator(), () -> {});
    }

    static <T> CloseableIterator<T> of(Iterator<T> elements, Runnable onClose)
    {
        return new CloseableIterator<>()
        {
            @Override
            public boolean hasNext()
            {
                return elements.hasNext();
            }

            @Override
            public T next()
            {
                return elements.next();
            }

            @Override
            public void forEachRemaining(Consumer<? super T> consumer)
            {
                elements.forEachRemaining(consumer);
            }

            @Override
            public void close()
            {
                onClose.run();
            }
        };
    }
}
