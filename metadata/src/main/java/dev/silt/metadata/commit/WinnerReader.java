package dev.silt.metadata.commit;

import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.storage.TableStore;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sifts the actions of one commit down to a {@link Winner}, a batch at a time, so that a large commit is never held whole.
 */
final class WinnerReader
{
    private static final int BATCH_SIZE = 16 * FileChunk.MAX_SIZE;

    private final TableStore store;
    private final long version;
    private final ReadChecker reads;
    private final FileChanges changes;
    private final List<RemoveFile> waitingRemoves = new ArrayList<>();
    private final List<AddFile> waitingAdds = new ArrayList<>();
    private final Map<String, RemoveFile> removes = new LinkedHashMap<>();
    private final Map<String, AddFile> adds = new LinkedHashMap<>();
    private final List<Action> others = new ArrayList<>();
    private boolean ignoresNewFiles;

    WinnerReader(TableStore store, long version, ReadChecker reads, FileChanges changes)
    {
        this.store = store;
        this.version = version;
        this.reads = reads;
        this.changes = changes;
    }

    long version()
    {
        return version;
    }

    void add(Action action)
    {
        switch (action) {
            case AddFile add when changes.concerns(key(add.file())) -> adds.put(key(add.file()), add);
            case RemoveFile remove when changes.concerns(key(remove.file())) -> removes.put(key(remove.file()), remove);
            case AddFile add -> waitingAdds.add(add);
            case RemoveFile remove -> waitingRemoves.add(remove);
            case ChangeFile _ -> {}
            default -> {
                others.add(action);
                ignoresNewFiles |= action instanceof CommitInfo info && reads.mayPrecede(info);
            }
        }
        if (waitingAdds.size() + waitingRemoves.size() >= BATCH_SIZE) {
            sift();
        }
    }

    Winner finish()
    {
        sift();
        List<Winner.Change> changed = new ArrayList<>();
        removes.forEach((key, remove) -> changed.add(new Winner.Change(key, Optional.of(remove), Optional.ofNullable(adds.remove(key)))));
        adds.forEach((key, add) -> {
            if (changes.concerns(key)) {
                changed.add(new Winner.Change(key, Optional.empty(), Optional.of(add)));
            }
        });
        return new Winner(store, version, changed, adds.values().stream().filter(add -> add.dataChange() && !ignoresNewFiles).toList(), others);
    }

    private void sift()
    {
        reads.mayHaveRead(waitingRemoves).forEach(remove -> removes.put(key(remove.file()), remove));
        if (!ignoresNewFiles) {
            reads.mayMatch(waitingAdds).forEach(add -> adds.put(key(add.file()), add));
        }
        waitingRemoves.clear();
        waitingAdds.clear();
    }

    private String key(DataFile file)
    {
        return store.root().key(file.path());
    }
}
