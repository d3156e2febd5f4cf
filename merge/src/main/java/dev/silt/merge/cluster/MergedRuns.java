package dev.silt.merge.cluster;

import io.trino.spi.Page;
import jakarta.annotation.Nullable;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Merges runs of rows that are each sorted.
 */
final class MergedRuns
        implements RowCursor
{
    private final List<RowCursor> runs;
    private final Iterator<RowCursor> unstarted;
    private final PriorityQueue<Run> waiting = new PriorityQueue<>((left, right) -> Arrays.compare(left.keys, right.keys));
    @Nullable
    private Run current;

    MergedRuns(List<RowCursor> runs)
    {
        this.runs = runs;
        this.unstarted = runs.iterator();
    }

    @Override
    public boolean advance()
    {
        while (unstarted.hasNext()) {
            enqueue(new Run(unstarted.next()));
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
        return current.rows.page();
    }

    @Override
    public int position()
    {
        return current.rows.position();
    }

    @Override
    public long key(int index)
    {
        return current.keys[index];
    }

    @Override
    public void close()
    {
        runs.forEach(RowCursor::close);
    }

    private void enqueue(Run run)
    {
        if (run.rows.advance()) {
            for (int index = 0; index < KEYS; index++) {
                run.keys[index] = run.rows.key(index);
            }
            waiting.add(run);
        }
    }

    private static final class Run
    {
        private final RowCursor rows;
        private final long[] keys = new long[KEYS];

        Run(RowCursor rows)
        {
            this.rows = rows;
        }
    }
}
