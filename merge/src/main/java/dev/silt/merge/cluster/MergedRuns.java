package dev.silt.merge.cluster;

import dev.silt.metadata.action.DataFile;
import dev.silt.split.FilePages;
import io.trino.spi.Page;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Function;

import static io.trino.spi.type.BigintType.BIGINT;

/**
 * Merges files whose rows are each sorted.
 */
final class MergedRuns
        implements RowCursor
{
    private final List<Run> runs = new ArrayList<>();
    private final PriorityQueue<Run> waiting = new PriorityQueue<>((left, right) -> Arrays.compare(left.keys, right.keys));
    private final Deque<DataFile> unopened;
    private final Function<DataFile, FilePages> opener;
    @Nullable
    private Run current;

    MergedRuns(List<DataFile> files, Function<DataFile, FilePages> opener)
    {
        this.unopened = new ArrayDeque<>(files);
        this.opener = opener;
    }

    @Override
    public boolean advance()
    {
        while (!unopened.isEmpty()) {
            runs.add(new Run(opener.apply(unopened.remove())));
            enqueue(runs.getLast());
        }
        if (current != null) {
            enqueue(current);
        }
        current = waiting.poll();
        return current != null;
    }

    @Override
    public Page page()
    {
        return current.page;
    }

    @Override
    public int position()
    {
        return current.position;
    }

    @Override
    public void close()
    {
        runs.forEach(run -> run.pages.close());
    }

    private void enqueue(Run run)
    {
        run.position++;
        while (run.position >= run.page.getPositionCount()) {
            SourcePage next = run.pages.next();
            if (next == null) {
                return;
            }
            run.page = next.getPage();
            run.position = 0;
        }
        for (int index = 0; index < KEYS; index++) {
            run.keys[index] = BIGINT.getLong(run.page.getBlock(run.page.getChannelCount() - KEYS + index), run.position);
        }
        waiting.add(run);
    }

    private static final class Run
    {
        private final FilePages pages;
        private final long[] keys = new long[KEYS];
        private Page page = new Page(0);
        private int position;

        Run(FilePages pages)
        {
            this.pages = pages;
        }
    }
}
