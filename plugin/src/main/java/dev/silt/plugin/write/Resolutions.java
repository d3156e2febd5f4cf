package dev.silt.plugin.write;

import com.google.inject.Inject;
import dev.silt.merge.file.WriteContext;
import dev.silt.merge.sink.FileCopies;
import dev.silt.metadata.commit.FileCopier;
import dev.silt.metadata.commit.Resolution;
import dev.silt.metadata.commit.RowMoves;
import dev.silt.metadata.commit.RowReads;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.table.OpenTable;
import dev.silt.split.ScanRead;
import dev.silt.split.SelectedRows;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;

/**
 * Gives conflict checks their way to a table's rows.
 */
public record Resolutions(SessionProperties properties)
{
    @Inject
    public Resolutions {}

    public Resolution compaction(ConnectorSession session, OpenTable table, RowMoves moves)
    {
        return new Resolution.Compaction(moves, copier(session, table));
    }

    Resolution byRow(ConnectorSession session, OpenTable table, List<ScanRead> reads, boolean onlyDeletes, long identityVersion)
    {
        RowReads rows = new SelectedRows(table.store(), table.snapshot().schema().mapping(), reads, properties.readerOptions(session));
        return new Resolution.ByRow(rows, copier(session, table), onlyDeletes, identityVersion);
    }

    private FileCopier copier(ConnectorSession session, OpenTable table)
    {
        return (file, positions) -> new FileCopies(new WriteContext(table.store(), table.definition(), table.layoutDomains(), properties.writeOptions(session, table.definition())))
                .copy(file, positions);
    }
}
