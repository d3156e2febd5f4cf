package dev.silt.metadata.log;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.storage.LogOwner;
import dev.silt.metadata.storage.SizedInputFile;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * A file in {@code _delta_log}, as a listing showed it.
 *
 * @param firstVersion differs from {@code version} for a compaction file only
 * @param parts how many files make up the checkpoint that this one belongs to
 * @param tags what else the store says of the file's identity
 */
public record LogFile(Kind kind, long firstVersion, long version, int parts, String name, long length, Instant modified, Set<String> tags)
{
    public static final String FOLDER = "_delta_log";

    private static final long MAX_SMALL_BYTES = 1024 * 1024;
    private static final String STAGED_FOLDER = "_staged_commits";
    private static final Pattern NAME = Pattern.compile("(0[0-8]\\d{18})\\.(?:"
            + "(?<commit>json)"
            + "|(?<checksum>crc)"
            + "|(?<last>0[0-8]\\d{18})\\.compacted\\.json"
            + "|checkpoint\\.(?:parquet|0\\d{9}\\.(?<parts>0\\d{9})\\.parquet|[^.]+\\.(?:json|parquet)))");

    public enum Kind
    {
        COMMIT, COMPACTION, CHECKPOINT, CHECKSUM,
    }

    /**
     * Empty for a file that is no part of the log.
     */
    static Optional<LogFile> of(FileEntry entry)
    {
        String path = entry.location().path();
        String name = path.substring(path.lastIndexOf('/') + 1);
        Matcher matcher = NAME.matcher(name);
        if (!matcher.matches() || !path.endsWith(FOLDER + "/" + name)) {
            return Optional.empty();
        }
        long first = Long.parseLong(matcher.group(1));
        long last = matcher.group("last") == null ? first : Long.parseLong(matcher.group("last"));
        int parts = matcher.group("parts") == null ? 1 : Integer.parseInt(matcher.group("parts"));
        Kind kind = Kind.CHECKPOINT;
        if (matcher.group("commit") != null) {
            kind = Kind.COMMIT;
        }
        else if (matcher.group("checksum") != null) {
            kind = Kind.CHECKSUM;
        }
        else if (matcher.group("last") != null) {
            kind = Kind.COMPACTION;
        }
        // Only a commit is needed; an empty file of another kind is a write that failed
        if (last < first || (kind != Kind.COMMIT && entry.length() == 0)) {
            return Optional.empty();
        }
        return Optional.of(new LogFile(kind, first, last, parts, name, entry.length(), entry.lastModified(), entry.tags()));
    }

    public static LogFile of(LogOwner.StagedCommit commit)
    {
        return new LogFile(Kind.COMMIT, commit.version(), commit.version(), 1, STAGED_FOLDER + "/" + commit.fileName(), commit.length(), commit.modified(), ImmutableSet.of());
    }

    public static String prefix(long version)
    {
        return Strings.padStart(Long.toString(version), 20, '0');
    }

    public static Location location(TableRoot root, String name)
    {
        return root.child(FOLDER + "/" + name);
    }

    public static Location commitLocation(TableRoot root, long version)
    {
        return location(root, prefix(version) + ".json");
    }

    /**
     * Where to read a commit, which a catalog may have ratified and nobody published yet.
     */
    public static Location findCommit(TableStore store, long version)
    {
        return store.owner().flatMap(owner -> owner.ratified().unpublished(version))
                .map(commit -> location(store.root(), of(commit).name()))
                .orElseGet(() -> commitLocation(store.root(), version));
    }

    /**
     * Whether it may be read ahead in one piece. Larger files are streamed, so that each request holds at most a megabyte.
     */
    public boolean isSmall()
    {
        return length <= MAX_SMALL_BYTES;
    }

    public TrinoException readError(TableStore store, Exception failure)
    {
        return store.readError(DELTA_LAKE_INVALID_TABLE, location(store.root(), name), failure);
    }

    public TrinoInputFile open(TableStore store)
    {
        return new SizedInputFile(store.fileSystem().newInputFile(location(store.root(), name), length, modified));
    }

    /**
     * Whether two listings show the same file, and not another by the same name.
     */
    public boolean looksLike(LogFile other)
    {
        return name.equals(other.name)
                && length == other.length
                && modified.equals(other.modified)
                && (tags.isEmpty() || other.tags.isEmpty() || tags.equals(other.tags));
    }
}
