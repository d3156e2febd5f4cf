package dev.silt.testing.benchmark;

import dev.silt.testing.server.CommandException;
import picocli.CommandLine.Option;

import java.time.Duration;

/** The options that say how a workload is measured. */
final class Method
{
    @Option(names = "--repetitions", paramLabel = "N", description = "Timed runs on each side. Default: ${DEFAULT-VALUE}")
    int repetitions = 5;

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "Untimed runs on each side, at least one, for this long. Default: ${DEFAULT-VALUE}")
    int warmUpSeconds = 12;

    @Option(names = "--time-limit", paramLabel = "SECONDS", description = "A side stops repeating when its timed runs add up to this. Default: ${DEFAULT-VALUE}")
    int timeLimitSeconds = 20;

    @Option(names = "--jfr", description = "Record Silt's timed runs with Flight Recorder, one file for each workload")
    boolean record;

    Duration warmUp(Goal goal)
    {
        return Duration.ofSeconds(warmUpSeconds).dividedBy(goal.setup().warmsUpFully() ? 1 : 6);
    }

    void validate()
    {
        if (repetitions <= 0 || timeLimitSeconds <= 0) {
            throw new CommandException("--repetitions and --time-limit must be positive");
        }
    }
}
