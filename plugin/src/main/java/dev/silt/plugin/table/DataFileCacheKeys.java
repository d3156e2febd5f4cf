package dev.silt.plugin.table;

import dev.silt.metadata.log.LogFile;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.cache.CacheKeyProvider;

import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Lets Trino's file-system cache keep only what never changes: data, change and deletion vector files.
 * A table that is replaced in place uses the names in its log again, and a catalog's own files are rewritten.
 */
public final class DataFileCacheKeys
        implements CacheKeyProvider
{
    private static final Pattern VECTOR_FILE = Pattern.compile("deletion_vector_[0-9a-f-]{36}\\.bin");

    @Override
    public Optional<String> getCacheKey(TrinoInputFile file)
            throws IOException
    {
        Location location = file.location();
        if (VECTOR_FILE.matcher(location.fileName()).matches()) {
            return Optional.of(location.toString());
        }
        if (!location.path().endsWith(".parquet") || ("/" + location.path()).contains("/" + LogFile.FOLDER + "/")) {
            return Optional.empty();
        }
        // A converted table's files need not have random names. A scan knows both values from the log, so they cost no request.
        return Optional.of("%s#%s#%s".formatted(location, file.length(), file.lastModified().toEpochMilli()));
    }
}
