package dev.silt.metadata.storage;

import com.google.common.collect.AbstractIterator;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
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
     * The elements of all sources, in no order, of which up to {@code parallelism} are read at once.
     */
    public static <T> CloseableIterator<T> merge(List<Supplier<CloseableIterator<T>>> sources, int parallelism, int bufferSize)
    {
        BlockingQueue<Supplier<Optional<T>>> buffer = new LinkedBlockingQueue<>(bufferSize);
        Queue<Supplier<CloseableIterator<T>>> waiting = new ConcurrentLinkedQueue<>(sources);
        List<Future<?>> producers = new ArrayList<>();
        AtomicBoolean closed = new AtomicBoolean();
        Runnable close = () -> {
            // A storage client may swallow the interrupt
            closed.set(true);
            producers.forEach(producer -> producer.cancel(true));
        };
        while (producers.size() < Math.min(parallelism, sources.size())) {
            producers.add(THREADS.submit(() -> produce(waiting, buffer, closed)));
        }
        return CloseableIterator.of(new AbstractIterator<>()
        {
            private int running = producers.size();

            @Override
            protected T computeNext()
            {
                try {
                    for (; running > 0; running--) {
                        Optional<T> next = buffer.take().get();
                        if (next.isPresent()) {
                            return next.get();
                        }
                    }
                    return endOfData();
                }
                catch (InterruptedException e) {
                    throw interrupted(e);
                }
            }
        }, close);
    }

    /**
     * Runs tasks side by side. None is still running when this ends, even if another has failed or the caller is interrupted.
     */
    public static void runAll(List<Runnable> tasks)
    {
        CompletableFuture<Void> all = CompletableFuture.allOf(tasks.stream().map(task -> CompletableFuture.runAsync(task, THREADS)).toArray(CompletableFuture<?>[]::new));
        all.exceptionally(_ -> null).join();
        await(all);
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

    /**
     * Its last entry is empty, or throws what went wrong.
     */
    private static <T> Void produce(Queue<Supplier<CloseableIterator<T>>> sources, BlockingQueue<Supplier<Optional<T>>> buffer, AtomicBoolean closed)
            throws InterruptedException
    {
        try {
            for (Supplier<CloseableIterator<T>> source = sources.poll(); source != null; source = sources.poll()) {
                try (CloseableIterator<T> elements = source.get()) {
                    while (elements.hasNext()) {
                        Optional<T> element = Optional.of(elements.next());
                        if (closed.get()) {
                            return null;
                        }
                        buffer.put(() -> element);
                    }
                }
            }
        }
        catch (RuntimeException | Error e) {
            // What is buffered is of no use now, and nobody may be left to make room
            sources.clear();
            Supplier<Optional<T>> failure = () -> {
                throw e;
            };
            while (!buffer.offer(failure)) {
                buffer.clear();
            }
            return null;
        }
        if (!closed.get()) {
            buffer.put(Optional::empty);
        }
        return null;
    }
}
