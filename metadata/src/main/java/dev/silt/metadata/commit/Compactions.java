package dev.silt.metadata.commit;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.silt.metadata.action.AddFile;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * Where this process's recent compactions put their rows, for the statements that were running meanwhile.
 */
final class Compactions
{
    private static final long MAX_BYTES = 256 * 1024 * 1024;
    private static final int BYTES_PER_OUTPUT = 1024;

    private final Cache<String, Result> byTransactionId = CacheBuilder.newBuilder()
            // More segments would each get only a share of the bound
            .concurrencyLevel(1)
            .maximumWeight(MAX_BYTES)
            .weigher((String _, Result result) -> Ints.saturatedCast(result.moves().retainedBytes() + (long) BYTES_PER_OUTPUT * result.outputs().size()))
            .expireAfterWrite(Duration.ofHours(6))
            .build();

    /**
     * @param outputs as committed, by path
     */
    record Result(RowMoves moves, Map<String, AddFile> outputs) {}

    /**
     * Called before the commit is made, since its outcome may stay unknown. The id is that of this attempt alone.
     */
    void remember(CommitContent commit, RowMoves moves)
    {
        byTransactionId.put(commit.transactionId(), new Result(moves, Maps.uniqueIndex(Iterables.filter(commit.actions(), AddFile.class), add -> add.file().path())));
    }

    void forget(CommitContent commit)
    {
        byTransactionId.invalidate(commit.transactionId());
    }

    Optional<Result> find(String transactionId)
    {
        return Optional.ofNullable(byTransactionId.getIfPresent(transactionId));
    }
}
