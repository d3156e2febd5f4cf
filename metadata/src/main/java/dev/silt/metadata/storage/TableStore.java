package dev.silt.metadata.storage;

import com.fasterxml.jackson.core.JacksonException;
import dev.silt.metadata.error.DeltaErrorCode;
import dev.silt.metadata.error.MalformedException;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.parquet.ParquetCorruptionException;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;

import java.io.CharConversionException;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Supplier;

import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.base.Throwables.getCausalChain;
import static com.google.common.base.Throwables.getRootCause;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_FILESYSTEM_ERROR;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNullElse;

/**
 * One caller's access to a table: the file system with that caller's credentials, and the name that its errors use.
 *
 * @param owner the catalog that ratifies the commits of a catalog-managed table
 */
public record TableStore(TrinoFileSystem fileSystem, TableRoot root, String name, Optional<LogOwner> owner)
{
    public TableStore(TrinoFileSystem fileSystem, TableRoot root, String name)
    {
        this(fileSystem, root, name, Optional.empty());
    }

    public TableStore(TrinoFileSystem fileSystem, TableRoot root)
    {
        this(fileSystem, root, root.url());
    }

    /**
     * Whether a client may delete the table's files, clean up its log or change the layout of its data.
     */
    public boolean allowsMaintenance()
    {
        return owner.isEmpty();
    }

    public void checkMaintenanceAllowed(String operation)
    {
        if (!allowsMaintenance()) {
            throw error(NOT_SUPPORTED, "%s is not allowed on a catalog-managed table, whose maintenance is left to its catalog".formatted(operation));
        }
    }

    public Location resolve(String logPath)
    {
        try {
            return root.resolve(logPath);
        }
        catch (MalformedException | IllegalArgumentException e) {
            throw error(DELTA_LAKE_INVALID_TABLE, e.getMessage(), e);
        }
    }

    /**
     * Names the table in the error for a log that breaks the protocol.
     */
    public <T> T checked(Supplier<T> work)
    {
        try {
            return work.get();
        }
        catch (MalformedException e) {
            throw error(DELTA_LAKE_INVALID_TABLE, e.getMessage(), e);
        }
    }

    public TrinoException error(ErrorCodeSupplier code, String problem)
    {
        return error(code, problem, null);
    }

    public TrinoException error(ErrorCodeSupplier code, String problem, @Nullable Throwable cause)
    {
        return new TrinoException(code, "Delta table %s: %s".formatted(name, problem), cause);
    }

    /**
     * Says whether the file is missing, corrupt or out of reach.
     *
     * @param corruptCode the code to use when storage answered and the content is at fault
     */
    public TrinoException readError(DeltaErrorCode corruptCode, Location file, Exception failure)
    {
        if (failure instanceof TrinoException named && nullToEmpty(named.getRawMessage()).startsWith("Delta table ")) {
            return named;
        }
        if (failure instanceof TrinoException refusal && refusal.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
            return error(NOT_SUPPORTED, "file %s cannot be read: %s".formatted(file, refusal.getRawMessage()), failure);
        }
        if (getCausalChain(failure).stream().anyMatch(FileNotFoundException.class::isInstance)) {
            String remedy = corruptCode == DeltaErrorCode.DELTA_LAKE_BAD_DATA ? "; if a vacuum deleted it, read a later version, and otherwise put it back from a backup" : "";
            return error(corruptCode, "file %s is missing%s".formatted(file, remedy), failure);
        }
        boolean corrupt = !(failure instanceof IOException || failure instanceof UncheckedIOException)
                || failure instanceof JacksonException
                || failure instanceof CharConversionException
                || failure instanceof ParquetCorruptionException
                || failure instanceof EOFException;
        if (corrupt) {
            return error(corruptCode, "file %s is corrupt: %s".formatted(file, describe(failure)), failure);
        }
        return storageError("read " + file, failure);
    }

    public TrinoException storageError(String action, Exception failure)
    {
        String problem = describe(failure);
        // All that Trino says of a store that is not enabled
        String remedy = problem.contains("No factory for location") ? "; enable its store in the catalog file, as with fs.s3.enabled=true" : "";
        return error(DELTA_LAKE_FILESYSTEM_ERROR, "cannot %s: %s%s".formatted(action, problem, remedy), failure);
    }

    private static String describe(Exception failure)
    {
        if (failure instanceof JacksonException json && json.getLocation() != null) {
            return "line %s: %s".formatted(json.getLocation().getLineNr(), json.getOriginalMessage());
        }
        String message = requireNonNullElse(failure.getMessage(), failure.toString());
        String cause = nullToEmpty(getRootCause(failure).getMessage());
        return failure instanceof MalformedException || message.contains(cause) ? message : message + ": " + cause;
    }
}
