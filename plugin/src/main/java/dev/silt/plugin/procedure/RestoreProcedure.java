package dev.silt.plugin.procedure;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import dev.silt.metadata.evolution.RestoredDefinition;
import dev.silt.metadata.history.History;
import dev.silt.metadata.maintenance.Restore;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.execute.CoordinatorProcedure;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.TableAccess;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.SqlTimestampWithTimeZone;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.session.PropertyMetadata.longProperty;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_PICOS;

/**
 * {@code ALTER TABLE EXECUTE restore}.
 */
final class RestoreProcedure
        implements CoordinatorProcedure<RestoreProcedure.Arguments>
{
    private static final String VERSION = "version";
    private static final String TIMESTAMP = "timestamp";

    private final MaintainedTables maintained;

    public record Arguments(long version, Optional<Long> epochMillis) {}

    @Inject
    RestoreProcedure(MaintainedTables maintained)
    {
        this.maintained = maintained;
    }

    @Override
    public String name()
    {
        return "restore";
    }

    @Override
    public List<PropertyMetadata<?>> parameters()
    {
        return ImmutableList.of(
                longProperty(VERSION, "The version to go back to", null, false),
                new PropertyMetadata<>(TIMESTAMP, "The time to go back to", TIMESTAMP_TZ_PICOS, SqlTimestampWithTimeZone.class, null, false, SqlTimestampWithTimeZone.class::cast, time -> time));
    }

    @Override
    public Class<Arguments> argumentType()
    {
        return Arguments.class;
    }

    @Override
    public Arguments prepare(ConnectorSession session, TableAccess access, OpenTable table, Map<String, Object> values)
    {
        access.checkCanInsert();
        access.checkCanDelete();
        TableStore store = table.store();
        if (values.containsKey(VERSION) == values.containsKey(TIMESTAMP)) {
            throw store.error(INVALID_PROCEDURE_ARGUMENT, "restore takes either a version or a timestamp, as in restore(version => 12); $history lists both");
        }
        Optional<Long> millis = Optional.ofNullable((SqlTimestampWithTimeZone) values.get(TIMESTAMP)).map(SqlTimestampWithTimeZone::getEpochMillis);
        millis.filter(time -> time > System.currentTimeMillis()).ifPresent(time -> {
            throw store.error(INVALID_PROCEDURE_ARGUMENT, "cannot restore it as of %s, which is in the future".formatted(Instant.ofEpochMilli(time)));
        });
        long version = millis.map(time -> new History(store, table.snapshot()).versionAt(Instant.ofEpochMilli(time))).orElseGet(() -> (Long) values.get(VERSION));
        if (version < 0 || version > table.snapshot().version()) {
            throw new History(store, table.snapshot()).unavailable("version %s does not exist".formatted(version));
        }
        // It can do all that ALTER TABLE can
        if (new RestoredDefinition(store, table.snapshot(), maintained.snapshots().at(store, version)).altersTable()) {
            access.accessControl().checkCanSetTableProperties(null, access.table(), ImmutableMap.of());
        }
        return new Arguments(version, millis);
    }

    @Override
    public Map<String, Long> run(ConnectorSession session, CatalogTable entry, OpenTable table, Arguments arguments)
    {
        Restore.Result result = new Restore(maintained.of(session, table.store())).run(table.snapshot(), arguments.version(), arguments.epochMillis().map(Instant::ofEpochMilli));
        return ImmutableMap.of(
                "restored_version", arguments.version(),
                "restored_files", result.restored().files(),
                "restored_bytes", result.restored().bytes(),
                "removed_files", result.removed().files(),
                "removed_bytes", result.removed().bytes(),
                "table_files", result.after().files(),
                "table_bytes", result.after().bytes());
    }
}
