package dev.silt.merge.file;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the parts of one sink share: the table, the options, and the files made so far.
 */
public final class WriteContext
{
    private final TableStore store;
    private final TableDefinition definition;
    private final List<DomainMetadata> domains;
    private final WriteOptions options;
    private final Queue<String> createdFiles = new ConcurrentLinkedQueue<>();
    private final AtomicLong writtenBytes = new AtomicLong();

    public WriteContext(TableStore store, TableDefinition definition, List<DomainMetadata> domains, WriteOptions options)
    {
        this.domains = ImmutableList.copyOf(domains);
        this.store = store;
        this.definition = definition;
        this.options = options;
    }

    /**
     * For files that are accounted for apart from these.
     */
    public WriteContext withOptions(WriteOptions newOptions)
    {
        return new WriteContext(store, definition, domains, newOptions);
    }

    public TableStore store()
    {
        return store;
    }

    public TableDefinition definition()
    {
        return definition;
    }

    /**
     * The layout of data files that store some extra columns after the table's own.
     */
    public FileLayout dataLayout(List<Column> extraColumns)
    {
        return FileLayout.forData(definition, domains, extraColumns);
    }

    public WriteOptions options()
    {
        return options;
    }

    public void onCreate(Location file)
    {
        createdFiles.add(file.toString());
    }

    public List<String> createdFiles()
    {
        return ImmutableList.copyOf(createdFiles);
    }

    public AtomicLong writtenBytes()
    {
        return writtenBytes;
    }
}
