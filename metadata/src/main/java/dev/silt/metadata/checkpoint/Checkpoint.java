package dev.silt.metadata.checkpoint;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.action.Sidecar;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.index.FileIndex;
import dev.silt.metadata.index.FileIndexBuilder;
import dev.silt.metadata.log.CommitReader;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.Concatenation;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.TrinoInputFile;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads a checkpoint of any kind: classic, in parts, or V2 with or without sidecars.
 *
 * @param tableActions all actions but those on files
 */
public record Checkpoint(List<LogFile> files, List<Action> tableActions)
{
    private static final List<Field> TABLE_ACTIONS = ImmutableList.of(
            CheckpointSchema.PROTOCOL,
            CheckpointSchema.METADATA,
            CheckpointSchema.TRANSACTION,
            CheckpointSchema.DOMAIN,
            CheckpointSchema.SIDECAR);
    private static final int BUFFERED_CHUNKS = 8;
    private static final long BYTES_PER_READER = 24 * 1024 * 1024;

    /**
     * Reads everything but the file list.
     */
    public static Checkpoint open(TableStore store, List<LogFile> files)
    {
        List<Action> tableActions = ReadAhead.map(files.iterator(), ReadAhead.REQUESTS, file -> {
            List<Action> actions = new ArrayList<>();
            if (isJson(file)) {
                CommitReader.forEach(store, file, action -> {
                    if (!(action instanceof AddFile || action instanceof RemoveFile)) {
                        actions.add(action);
                    }
                });
            }
            else {
                new CheckpointPart(store, file.open(store)).forEach(TABLE_ACTIONS, actions::add);
            }
            return actions;
        }).flatMap(actions -> actions).toList();
        return new Checkpoint(files, tableActions);
    }

    /**
     * In no order.
     *
     * @param readerBytes the memory for reading ahead, which decides how many row groups are decoded at once
     */
    public CloseableIterator<FileChunk> chunks(TableStore store, boolean withStatistics, long readerBytes)
    {
        if (isInlineJson()) {
            FileIndexBuilder builder = new FileIndexBuilder(store.root(), FileIndex.of(store.root(), Optional.empty()));
            forEachInline(store, AddFile.class, builder::add);
            return builder.build().groups(store).map(FileGroup::chunk);
        }
        // Footers are fetched a window at a time, since thousands of wide ones would not fit
        int readers = Math.clamp(readerBytes / BYTES_PER_READER, 1, ReadAhead.PROCESSORS);
        return new Concatenation<>(CloseableIterator.of(Lists.partition(parquetFiles(store), ReadAhead.REQUESTS))
                .map(window -> ReadAhead.merge(parts(store, window).flatMap(part -> part.chunkSources(withStatistics)).toList(), readers, BUFFERED_CHUNKS)));
    }

    public void forEachTombstone(TableStore store, Consumer<RemoveFile> consumer)
    {
        if (isInlineJson()) {
            forEachInline(store, RemoveFile.class, consumer);
            return;
        }
        parts(store, parquetFiles(store)).drain(part -> part.forEach(ImmutableList.of(CheckpointSchema.REMOVE), action -> consumer.accept((RemoveFile) action)));
    }

    private <T extends Action> void forEachInline(TableStore store, Class<T> kind, Consumer<T> consumer)
    {
        CommitReader.forEach(store, files.getFirst(), action -> Optional.of(action).filter(kind::isInstance).map(kind::cast).ifPresent(consumer));
    }

    private boolean isInlineJson()
    {
        return files.stream().anyMatch(Checkpoint::isJson) && tableActions.stream().noneMatch(Sidecar.class::isInstance);
    }

    private List<TrinoInputFile> parquetFiles(TableStore store)
    {
        List<TrinoInputFile> inputs = new ArrayList<>();
        files.stream().filter(file -> !isJson(file)).forEach(file -> inputs.add(file.open(store)));
        for (Sidecar sidecar : Iterables.filter(tableActions, Sidecar.class)) {
            inputs.add(store.fileSystem().newInputFile(store.resolve(sidecar.logPath()), sidecar.sizeInBytes()));
        }
        return inputs;
    }

    private static CloseableIterator<CheckpointPart> parts(TableStore store, List<TrinoInputFile> inputs)
    {
        return ReadAhead.map(inputs.iterator(), ReadAhead.REQUESTS, input -> new CheckpointPart(store, input));
    }

    private static boolean isJson(LogFile file)
    {
        return file.name().endsWith(".json");
    }
}
