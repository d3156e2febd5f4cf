package dev.silt.plugin.procedure;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.maintenance.Vacuum;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.execute.CoordinatorProcedure;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TableAccess;
import dev.silt.plugin.table.TransactionTables;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static java.util.Locale.ENGLISH;

/**
 * {@code ALTER TABLE EXECUTE vacuum} and {@code system.vacuum}.
 */
public final class VacuumProcedure
        implements CoordinatorProcedure<VacuumProcedure.Arguments>
{
    private static final String RETENTION = "retention";
    private static final String DRY_RUN = "dry_run";

    private final MaintainedTables maintained;
    private final Provider<TransactionTables> tables;

    public record Arguments(long retentionMillis, boolean dryRun) {}

    @Inject
    VacuumProcedure(MaintainedTables maintained, Provider<TransactionTables> tables)
    {
        this.maintained = maintained;
        this.tables = tables;
    }

    Procedure procedure()
    {
        return Calls.procedure("vacuum", this, "call", Calls.SCHEMA, Calls.TABLE, Calls.text("RETENTION"));
    }

    public void call(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String table, String retention)
    {
        TableAccess access = new TableAccess(accessControl, Calls.name("", schema, table));
        Map<String, Object> values = ImmutableMap.of(RETENTION, Calls.required(retention, RETENTION));
        access.checkCanInsert();
        access.checkCanDelete();
        Calls.inPlugin(() -> {
            TransactionTables opened = tables.get();
            SiltTableHandle handle = Calls.find(session, opened, access.table());
            OpenTable open = opened.open(session, handle);
            run(session, handle.table(), open, arguments(session, open, values));
        });
    }

    @Override
    public String name()
    {
        return "vacuum";
    }

    @Override
    public List<PropertyMetadata<?>> parameters()
    {
        return ImmutableList.of(
                stringProperty(RETENTION, "How far back versions stay readable; by default the table's own retention", null, false),
                booleanProperty(DRY_RUN, "Only count the files that would be deleted", false, false));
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
        return arguments(session, table, values);
    }

    @Override
    public Map<String, Long> run(ConnectorSession session, CatalogTable entry, OpenTable table, Arguments arguments)
    {
        Vacuum.Result result = new Vacuum(maintained.of(session, table.store())).run(Duration.ofMillis(arguments.retentionMillis()), arguments.dryRun());
        return ImmutableMap.of(
                "obsolete_files", result.obsolete().files(),
                "obsolete_bytes", result.obsolete().bytes(),
                "deleted_files", result.deleted().files(),
                "deleted_bytes", result.deleted().bytes(),
                "oldest_retained_version", result.oldestRetainedVersion());
    }

    private static Arguments arguments(ConnectorSession session, OpenTable table, Map<String, Object> values)
    {
        TableStore store = table.store();
        io.airlift.units.Duration minimum = SessionProperties.vacuumMinRetention(session);
        Optional<String> given = Optional.ofNullable((String) values.get(RETENTION));
        Duration retention = given.map(text -> parse(store, text))
                .orElseGet(() -> Comparators.max(minimum.toJavaTime(), Vacuum.tableRetention(store, table.definition()).orElse(TableConfiguration.DEFAULT_FILE_RETENTION)));
        if (retention.compareTo(minimum.toJavaTime()) < 0) {
            throw store.error(INVALID_PROCEDURE_ARGUMENT, ("Retention specified (%s) is shorter than the minimum retention configured in the system (%s). "
                    + "Minimum retention can be changed with the catalog property delta.vacuum.min-retention or the session property vacuum_min_retention").formatted(given.orElseThrow(), minimum));
        }
        Vacuum.check(store, table.definition(), retention);
        return new Arguments(retention.toMillis(), Boolean.TRUE.equals(values.get(DRY_RUN)));
    }

    // Trino's spelling, or Spark's. A capital M could mean months.
    private static Duration parse(TableStore store, String text)
    {
        try {
            return Duration.ofMillis(text.matches("\\s*[\\d.]+\\s*([dhsDHS]|m|ms)\\s*")
                    ? io.airlift.units.Duration.valueOf(text.toLowerCase(ENGLISH)).toMillis()
                    : new TableConfiguration(ImmutableMap.of(RETENTION, text)).interval(RETENTION).orElseThrow().toMillis());
        }
        catch (IllegalArgumentException | ArithmeticException | MalformedException e) {
            throw store.error(INVALID_PROCEDURE_ARGUMENT, "retention must be a duration such as '7d', '36h' or '2 weeks', not '%s'".formatted(text), e);
        }
    }
}
