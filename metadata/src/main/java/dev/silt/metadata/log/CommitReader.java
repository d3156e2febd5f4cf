package dev.silt.metadata.log;

import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.TrinoInputFile;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * Reads the JSON files of the log.
 */
public final class CommitReader
{
    private CommitReader() {}

    /**
     * Passes on all actions in order, while the files that follow are being fetched.
     */
    public static void read(TableStore store, List<LogFile> files, BiConsumer<LogFile, Action> consumer)
    {
        Function<LogFile, Runnable> prefetch = file -> {
            if (!file.isSmall()) {
                return () -> forEach(store, file, action -> consumer.accept(file, action));
            }
            List<Action> actions = new ArrayList<>();
            forEach(store, file, actions::add);
            return () -> {
                try {
                    actions.forEach(action -> consumer.accept(file, action));
                }
                catch (MalformedException e) {
                    throw file.readError(store, e);
                }
            };
        };
        ReadAhead.map(files.iterator(), ReadAhead.REQUESTS, prefetch).drain(Runnable::run);
    }

    public static void forEach(TableStore store, LogFile file, Consumer<Action> consumer)
    {
        readWhile(store, file, action -> {
            consumer.accept(action);
            return true;
        });
    }

    /**
     * Stops reading when the consumer returns false.
     */
    public static void readWhile(TableStore store, LogFile file, Predicate<Action> consumer)
    {
        TrinoInputFile input = file.open(store);
        try (InputStream stream = input.newStream()) {
            ActionJson.read(stream, consumer);
        }
        catch (IOException | MalformedException e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, input.location(), e);
        }
    }
}
