package dev.silt.metadata.log;

import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.util.ArrayList;
import java.util.List;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_SCHEMA;

/**
 * Names the file of the log that a bad schema came from. A snapshot does not keep that, so it is looked for when an error needs it.
 */
public final class MetadataSource
{
    private MetadataSource() {}

    /**
     * Returns any other failure as it is.
     *
     * @param checkpoint where the metadata is if no commit after it has any
     */
    public static TrinoException name(TableStore store, TrinoException failure, List<LogFile> checkpoint, List<LogFile> deltas)
    {
        if (!failure.getErrorCode().equals(DELTA_LAKE_INVALID_SCHEMA.toErrorCode())) {
            return failure;
        }
        List<LogFile> sources = new ArrayList<>(checkpoint.reversed());
        CommitReader.read(store, deltas, (file, action) -> {
            if (action instanceof Metadata) {
                sources.add(file);
            }
        });
        return sources.isEmpty() ? failure : new TrinoException(
                DELTA_LAKE_INVALID_SCHEMA,
                "%s, in file %s".formatted(failure.getRawMessage(), LogFile.location(store.root(), sources.getLast().name())),
                failure);
    }
}
