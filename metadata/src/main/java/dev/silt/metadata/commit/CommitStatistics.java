package dev.silt.metadata.commit;

import java.util.concurrent.atomic.LongAdder;

/**
 * Counts since the process began.
 *
 * @param retries attempts that lost the race for their version
 * @param rebases commits whose files were changed to follow a winner's
 * @param conflicts transactions that failed because of a winner
 */
public record CommitStatistics(LongAdder commits, LongAdder retries, LongAdder rebases, LongAdder conflicts)
{
    CommitStatistics()
    {
        this(new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder());
    }
}
