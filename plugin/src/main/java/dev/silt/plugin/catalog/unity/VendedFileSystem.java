package dev.silt.plugin.catalog.unity;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Multimaps;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.spi.security.ConnectorIdentity;

import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Sends every request with credentials that are fresh at that moment, and asks for the right to write only to write.
 */
final class VendedFileSystem
        implements TrinoFileSystem
{
    private final Grants grants;
    private final LoadingCache<Grant, TrinoFileSystem> delegates;

    interface Grants
    {
        Grant get(Location location, boolean write);
    }

    VendedFileSystem(TrinoFileSystemFactory factory, ConnectorIdentity identity, Grants grants)
    {
        this.grants = grants;
        this.delegates = CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(grant -> factory.create(ConnectorIdentity.forUser(identity.getUser())
                .withGroups(identity.getGroups())
                .withPrincipal(identity.getPrincipal())
                .withExtraCredentials(grant.secrets())
                .build())));
    }

    @Override
    public TrinoInputFile newInputFile(Location location)
    {
        return new RenewingInputFile(location, () -> reader(location), fileSystem -> fileSystem.newInputFile(location));
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length)
    {
        return new RenewingInputFile(location, () -> reader(location), fileSystem -> fileSystem.newInputFile(location, length));
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length, Instant lastModified)
    {
        return new RenewingInputFile(location, () -> reader(location), fileSystem -> fileSystem.newInputFile(location, length, lastModified));
    }

    @Override
    public TrinoOutputFile newOutputFile(Location location)
    {
        // A writer without the right learns of it now, and not after it has written its file
        var _ = writer(location);
        return new SpooledOutputFile(location, () -> writer(location).newOutputFile(location));
    }

    @Override
    public void deleteFile(Location location)
            throws IOException
    {
        writer(location).deleteFile(location);
    }

    @Override
    public void deleteFiles(Collection<Location> locations)
            throws IOException
    {
        for (Map.Entry<TrinoFileSystem, Collection<Location>> group : Multimaps.index(locations, this::writer).asMap().entrySet()) {
            group.getKey().deleteFiles(group.getValue());
        }
    }

    @Override
    public void deleteDirectory(Location location)
            throws IOException
    {
        writer(location).deleteDirectory(location);
    }

    @Override
    public void renameFile(Location source, Location target)
            throws IOException
    {
        writer(source).renameFile(source, target);
    }

    @Override
    public FileIterator listFiles(Location location)
            throws IOException
    {
        return reader(location).listFiles(location);
    }

    @Override
    public FileIterator listFilesStartingFrom(Location location, String startingFrom)
            throws IOException
    {
        return reader(location).listFilesStartingFrom(location, startingFrom);
    }

    @Override
    public Optional<Boolean> directoryExists(Location location)
            throws IOException
    {
        return reader(location).directoryExists(location);
    }

    @Override
    public void createDirectory(Location location)
            throws IOException
    {
        writer(location).createDirectory(location);
    }

    @Override
    public void renameDirectory(Location source, Location target)
            throws IOException
    {
        writer(source).renameDirectory(source, target);
    }

    @Override
    public Set<Location> listDirectories(Location location)
            throws IOException
    {
        return reader(location).listDirectories(location);
    }

    @Override
    public Optional<Location> createTemporaryDirectory(Location targetPath, String temporaryPrefix, String relativePrefix)
            throws IOException
    {
        return writer(targetPath).createTemporaryDirectory(targetPath, temporaryPrefix, relativePrefix);
    }

    private TrinoFileSystem reader(Location location)
    {
        return delegates.getUnchecked(grants.get(location, false));
    }

    private TrinoFileSystem writer(Location location)
    {
        return delegates.getUnchecked(grants.get(location, true));
    }
}
