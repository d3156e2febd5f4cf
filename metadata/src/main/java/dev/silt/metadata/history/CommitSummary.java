package dev.silt.metadata.history;

import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.error.DeltaErrorCode;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.util.Iterator;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static java.util.function.Function.identity;

/**
 * What can be told of a commit, even of a damaged one.
 *
 * @param millis absent when only the damaged part would say
 */
public record CommitSummary(long version, OptionalLong millis, Optional<CommitInfo> info)
{
    public static CommitSummary of(History history, Commit commit)
    {
        Optional<CommitInfo> info = unlessDamaged(commit::info).flatMap(identity());
        return new CommitSummary(commit.version(), unlessDamaged(() -> history.commitMillis(commit.version(), info)).stream().mapToLong(Long::longValue).findFirst(), info);
    }

    /**
     * The commits after the last version that loads, newest first.
     */
    public static CloseableIterator<CommitSummary> after(TableStore store, long version, LongPredicate wanted)
    {
        Iterator<LogFile> files = LogListing.from(store, version).commits().tailMap(version, false).descendingMap().values().stream().filter(file -> wanted.test(file.version())).iterator();
        return ReadAhead.map(files, ReadAhead.REQUESTS, file -> {
            Optional<CommitInfo> info = unlessDamaged(() -> Commit.fetch(store, file).info()).flatMap(identity());
            long millis = info.map(found -> found.number(CommitInfo.IN_COMMIT_TIMESTAMP)).orElse(OptionalLong.empty()).orElse(file.modified().toEpochMilli());
            return new CommitSummary(file.version(), OptionalLong.of(millis), info);
        });
    }

    /**
     * Whether the log's content is at fault, and not storage or the reader.
     */
    public static boolean isDamage(TrinoException failure)
    {
        return failure.getErrorCode().equals(DELTA_LAKE_INVALID_TABLE.toErrorCode()) || failure.getErrorCode().equals(DeltaErrorCode.DELTA_LAKE_INVALID_SCHEMA.toErrorCode());
    }

    /**
     * Empty if the read meets damage.
     */
    public static <T> Optional<T> unlessDamaged(Supplier<T> read)
    {
        try {
            return Optional.of(read.get());
        }
        catch (TrinoException e) {
            if (isDamage(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
