package dev.silt.testing.benchmark;

import dev.silt.testing.server.CommandException;
import picocli.CommandLine.Option;

import java.util.stream.IntStream;

/** The options that shape the generated tables. */
final class Sizes
{
    @Option(names = "--many-files", paramLabel = "N", description = "Files in the table with a checkpoint. Default: ${DEFAULT-VALUE}")
    int manyFiles = 300_000;

    @Option(names = "--rows", paramLabel = "N", description = "Rows in the large table. Default: ${DEFAULT-VALUE}")
    int rows = 8_000_000;

    @Option(names = "--files", paramLabel = "N", description = "Files in the large table. Default: ${DEFAULT-VALUE}")
    int files = 80;

    @Option(names = "--merge-keys", paramLabel = "N", description = "Rows in a MERGE source. Default: ${DEFAULT-VALUE}")
    int mergeKeys = 40_000;

    @Option(names = "--small-files", paramLabel = "N", description = "Files in the table of small files. Default: ${DEFAULT-VALUE}")
    int smallFiles = 2_000;

    @Option(names = "--snapshot-files", paramLabel = "N", description = "Files in the table whose snapshot is weighed. Default: ${DEFAULT-VALUE}")
    int snapshotFiles = 1_000_000;

    @Option(names = "--wide-scale", paramLabel = "N", description = "Multiplies the inputs of the wide workloads. Default: ${DEFAULT-VALUE}")
    int wideScale = 1;

    @Option(names = "--tpch-scale", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}")
    double tpchScale = 1;

    @Option(names = "--columns", paramLabel = "N", description = "Columns in each table, at least 6. Default: ${DEFAULT-VALUE}")
    int columns = RowShape.MINIMUM_WIDTH;

    @Option(names = "--key", paramLabel = "TYPE", description = "bigint, string or uuid. Default: bigint")
    RowShape.KeyType keyType = RowShape.KeyType.BIGINT;

    @Option(names = "--seed", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}")
    long seed = 1;

    void validate()
    {
        if (IntStream.of(manyFiles, files, mergeKeys, smallFiles, snapshotFiles, wideScale).anyMatch(size -> size <= 0) || tpchScale <= 0) {
            throw new CommandException("sizes must be positive");
        }
        if (columns < RowShape.MINIMUM_WIDTH || rows < files) {
            throw new CommandException("a table needs at least %s columns, and a row for each file".formatted(RowShape.MINIMUM_WIDTH));
        }
    }
}
