package dev.silt.merge.sink;

import dev.silt.merge.file.CreatedFiles;
import dev.silt.merge.file.RowWriter;
import dev.silt.merge.file.WriteContext;
import dev.silt.metadata.storage.ReadAhead;

import java.lang.ref.Cleaner;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Undoes a sink's work. When a statement fails upstream, the engine drops a merge sink without a word,
 * so this also runs once a sink is unreachable that was never told to finish.
 */
final class Rollback
{
    private static final Cleaner CLEANER = Cleaner.create();

    private final WriteContext context;
    private final RowWriter rows;
    private final Optional<ChangeWriter> changeFeed;
    private final AtomicBoolean armed = new AtomicBoolean(true);
    private final Cleaner.Cleanable registration;

    Rollback(Object sink, WriteContext context, RowWriter rows, Optional<ChangeWriter> changeFeed)
    {
        this.context = context;
        this.rows = rows;
        this.changeFeed = changeFeed;
        this.registration = CLEANER.register(sink, () -> {
            if (armed.get()) {
                ReadAhead.executor().execute(this::run);
            }
        });
    }

    /**
     * From here on the files may come to be committed, so only a call of {@link #run} deletes them.
     */
    void disarm()
    {
        armed.set(false);
        registration.clean();
    }

    void run()
    {
        disarm();
        rows.abort();
        changeFeed.ifPresent(ChangeWriter::abort);
        CreatedFiles.deleteQuietly(context.store(), context.createdFiles());
    }
}
