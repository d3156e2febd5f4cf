package dev.silt.plugin.systemtable;

import dev.silt.metadata.history.CommitSummary;
import dev.silt.metadata.log.LogListing;
import dev.silt.plugin.table.BrokenTableHandle;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.TableAccess;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.TransactionTables;
import io.trino.plugin.base.classloader.ClassLoaderSafeSystemTable;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.PointerType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.TypeManager;

import java.util.Optional;
import java.util.function.Function;

import static io.trino.spi.type.BigintType.BIGINT;

/**
 * Finds the tables that show a table's log, for one transaction.
 */
public record MetadataTables(TransactionTables tables, TableStores stores, TypeManager types)
{
    private static final String HISTORY = "history";

    public Optional<SystemTable> find(ConnectorSession session, SchemaTableName name)
    {
        int separator = name.getTableName().lastIndexOf('$');
        if (separator <= 0) {
            return Optional.empty();
        }
        SchemaTableName base = new SchemaTableName(name.getSchemaName(), name.getTableName().substring(0, separator));
        String suffix = name.getTableName().substring(separator + 1);
        return kind(session, suffix).flatMap(kind -> tables.find(session, base).map(handle -> {
            Optional<ConnectorTableHandle> sound = handle instanceof BrokenTableHandle broken && suffix.equals(HISTORY) ? lastSoundVersion(session, broken) : Optional.empty();
            OpenTable table = tables.open(session, sound.orElse(handle));
            LogTable<?> rows = sound.isPresent() ? new CommitTables(table.store(), table.snapshot()).history(session.getTimeZoneKey(), true) : kind.apply(table);
            SystemTable adapted = rows.adapt(name, table.snapshot().schema(), accessControl -> new TableAccess(accessControl, base));
            return new ClassLoaderSafeSystemTable(adapted, getClass().getClassLoader());
        }));
    }

    /**
     * Its columns are those that rights are checked on.
     */
    private Optional<ConnectorTableHandle> lastSoundVersion(ConnectorSession session, BrokenTableHandle broken)
    {
        if (!CommitSummary.isDamage(broken.failure())) {
            return Optional.empty();
        }
        LogListing listing = LogListing.from(stores.open(session, broken.table()), 0);
        Optional<ConnectorTableHandle> found = Optional.empty();
        for (long low = listing.earliestVersion(), high = listing.latestVersion() - 1; low <= high; ) {
            long middle = low + (high - low + 1) / 2;
            Optional<ConnectorTableHandle> loaded = CommitSummary.unlessDamaged(() -> tables.asOf(session, broken, new ConnectorTableVersion(PointerType.TARGET_ID, BIGINT, middle)));
            if (loaded.isPresent()) {
                found = loaded;
                low = middle + 1;
            }
            else {
                high = middle - 1;
            }
        }
        return found;
    }

    private Optional<Function<OpenTable, LogTable<?>>> kind(ConnectorSession session, String suffix)
    {
        return Optional.ofNullable(switch (suffix) {
            case HISTORY -> table -> new CommitTables(table.store(), table.snapshot()).history(session.getTimeZoneKey(), false);
            case "transactions" -> table -> new CommitTables(table.store(), table.snapshot()).transactions(types.fromSqlType(StandardTypes.JSON));
            case "actions" -> table -> new CommitTables(table.store(), table.snapshot()).actions(types.fromSqlType(StandardTypes.JSON));
            case "files" -> table -> new FileTables(table.store(), table.snapshot()).files();
            case "partitions" -> table -> new FileTables(table.store(), table.snapshot()).partitions();
            case "properties" -> table -> new DefinitionTables(table.store(), table.snapshot()).properties();
            case "detail" -> table -> new DefinitionTables(table.store(), table.snapshot()).detail();
            default -> null;
        });
    }
}
