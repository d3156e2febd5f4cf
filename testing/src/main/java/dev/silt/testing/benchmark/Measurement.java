package dev.silt.testing.benchmark;

import java.util.List;

/**
 * What one side did on one workload.
 *
 * @param seconds the median time of a run
 * @param requests the median number of storage requests in a run
 * @param answers for each run, the rows that its statements and its check returned
 */
record Measurement(double seconds, long requests, Heap heap, List<List<String>> answers)
{
    /** Megabytes left by a full collection before the runs, by the worst collection during them, and by a full one after them. */
    record Heap(long before, long peak, long after)
    {
        long growth()
        {
            return peak - before;
        }

        long retained()
        {
            return after - before;
        }
    }

    /** Compares the runs that both made: a slow side makes fewer. */
    boolean agreesWith(Measurement other)
    {
        int runs = Math.min(answers.size(), other.answers.size());
        return answers.subList(0, runs).equals(other.answers.subList(0, runs));
    }
}
