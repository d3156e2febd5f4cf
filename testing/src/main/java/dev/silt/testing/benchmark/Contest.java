package dev.silt.testing.benchmark;

/** One row of the benchmark. */
sealed interface Contest
        permits Workload, Listing
{
    String name();

    Goal goal();

    /** What is timed, in one line. */
    String describe();
}
