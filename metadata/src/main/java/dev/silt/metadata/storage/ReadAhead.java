package dev.silt.metadata.storage;

import com.google.common.collect.AbstractIterator;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

import static com.google.common.base.Throwables.throwIfUnchecked;

/**
 * Works ahead of a synchronous iterator on other threads. Order is kept, and a window bounds the results held.
 */
public final class ReadAhead
{
    /**
     * A window for work that waits on storage.
     */
    public static final int REQUESTS = 32;
    /**
     * A window for work that keeps a processor busy.
     */
    public static final int PROCESSORS = Math.min(2 * Runtime.getRuntime().availableProcessors(), 32);

    // Callers bound the threads by their windows, and idle ones end by themselves
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(Thread.ofPlatform().name("silt-", 0).daemon().factory());

    private ReadAhead() {}

    public static Executor executor()
    {
        return THREADS;
    }

    public static <I, O> CloseableIterator<O> map(Iterator<I> inputs, int window, Function<I, O> function)
    {
        return map(inputs, window, function, _ -> false);
    }

    /**
     * Applies a function to up to a window of inputs at once.
     *
     * @param isCheap inputs that are not worth handing to another thread
     */
    public static <I, O> CloseableIterator<O> map(Iterator<I> inputs, int window, Function<I, O> function, Predicate<I> isCheap)
    {
        Deque<FutureTask<O>> started = new ArrayDeque<>();
        Iterator<O> results = new AbstractIterator<>()
        {
            @Override
            protected O computeNext()
            {
                while (started.size() < window && inputs.hasNext()) {
                    I input = inputs.next();
                    FutureTask<O> task = new FutureTask<>(() -> function.apply(input));
                    if (isCheap.test(input) || (started.isEmpty() && !inputs.hasNext())) {
                        task.run();
                    }
                    else {
                        THREADS.execute(task);
                    }
                    started.add(task);
                }
                return started.isEmpty() ? endOfData() : await(started.remove());
            }
        };
        return CloseableIterator.of(results, () -> started.forEach(task -> task.cancel(false)));
    }

    /**
     * Joins the sources in order, while up to {@code parallelism} of them each fill a buffer of their own.
     */
    public static <T> CloseableIterator<T> concat(List<Supplier<CloseableIterator<T>>> sources, int parallelism, int bufferSize)
    {
        if (sources.size() == 1) {
            return sources.getFirst().get();
        }
        Iterator<Supplier<CloseableIterator<T>>> waiting = sources.iterator();
        Deque<Producer<T>> running = new ArrayDeque<>();
        Iterator<T> elements = new AbstractIterator<>()
        {
            @Override
            protected T computeNext()
            {
                while (true) {
                    while (running.size() < parallelism && waiting.hasNext()) {
                        running.add(Producer.start(waiting.next(), bufferSize));
                    }
                    if (running.isEmpty()) {
                        return endOfData();
                    }
                    Optional<T> next = running.element().take();
                    if (next.isPresent()) {
                        return next.get();
                    }
                    running.remove();
                }
            }
        };
        return CloseableIterator.of(elements, () -> running.forEach(producer -> producer.task().cancel(true)));
    }

    /**
     * A future for the engine: cancelling it does not complete {@code work}, and a failure arrives unwrapped, with its own message.
     */
    public static <T> CompletableFuture<T> detached(CompletableFuture<T> work)
    {
        CompletableFuture<T> result = new CompletableFuture<>();
        var _ = work.handle((value, failure) -> failure == null
                ? result.complete(value)
                : result.completeExceptionally(failure instanceof CompletionException ? failure.getCause() : failure));
        return result;
    }

    public static <T> T await(Future<T> future)
    {
        try {
            return future.get();
        }
        catch (ExecutionException e) {
            throwIfUnchecked(e.getCause());
            throw new UncheckedExecutionException(e.getCause());
        }
        catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    public static RuntimeException interrupted(InterruptedException cause)
    {
        Thread.currentThread().interrupt();
        return new TrinoException(StandardErrorCode.USER_CANCELED, "Interrupted", cause);
    }

    private record Producer<T>(BlockingQueue<Optional<T>> buffer, Future<?> task)
    {
        static <T> Producer<T> start(Supplier<CloseableIterator<T>> source, int bufferSize)
        {
            BlockingQueue<Optional<T>> buffer = new LinkedBlockingQueue<>(bufferSize);
            return new Producer<>(buffer, THREADS.submit(() -> {
                try (CloseableIterator<T> elements = source.get()) {
                    while (elements.hasNext()) {
                        buffer.put(Optional.of(elements.next()));
                    }
                }
                catch (RuntimeException | Error e) {
                    // What is buffered is of no use now, and nobody may be left to make room for the end mark
                    buffer.clear();
                    buffer.add(Optional.empty());
                    throw e;
                }
                buffer.put(Optional.empty());
                return null;
            }));
        }

        Optional<T> take()
        {
            try {
                Optional<T> next = buffer.take();
                if (next.isEmpty()) {
                    await(task);
                }
                return next;
            }
            catch (InterruptedException e) {
                throw interrupted(e);
            }
        }
    }
}
