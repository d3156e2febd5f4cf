package dev.silt.plugin.function;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.silt.metadata.changes.ChangeRange;
import dev.silt.metadata.history.History;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.OpenTransactions;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TableAccess;
import dev.silt.plugin.table.TimeTravel;
import dev.silt.plugin.table.TransactionTables;
import dev.silt.split.Scan;
import dev.silt.split.changes.ChangeReader;
import io.airlift.slice.Slice;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * The arguments and the columns of {@code system.table_changes}.
 */
public final class TableChangesFunction
        extends AbstractConnectorTableFunction
{
    private static final String SCHEMA_NAME = "SCHEMA_NAME";
    private static final String TABLE_NAME = "TABLE_NAME";
    private static final String SINCE_VERSION = "SINCE_VERSION";
    private static final String END_VERSION = "END_VERSION";
    private static final String SINCE_TIMESTAMP = "SINCE_TIMESTAMP";
    private static final String END_TIMESTAMP = "END_TIMESTAMP";

    private final OpenTransactions transactions;

    @Inject
    public TableChangesFunction(OpenTransactions transactions)
    {
        super("system",
                "table_changes",
                ImmutableList.of(
                        ScalarArgumentSpecification.builder().name(SCHEMA_NAME).type(VARCHAR).build(),
                        ScalarArgumentSpecification.builder().name(TABLE_NAME).type(VARCHAR).build(),
                        optional(SINCE_VERSION, BIGINT),
                        optional(END_VERSION, BIGINT),
                        // The engine coerces every date and timestamp to this type
                        optional(SINCE_TIMESTAMP, TimestampWithTimeZoneType.TIMESTAMP_TZ_PICOS),
                        optional(END_TIMESTAMP, TimestampWithTimeZoneType.TIMESTAMP_TZ_PICOS)),
                ReturnTypeSpecification.GenericTable.GENERIC_TABLE,
                "The rows that a range of commits inserted, updated and deleted");
        this.transactions = transactions;
    }

    @Override
    public TableFunctionAnalysis analyze(ConnectorSession session, ConnectorTransactionHandle transaction, Map<String, Argument> arguments, ConnectorAccessControl accessControl)
    {
        Call call = new Call(session, arguments);
        SchemaTableName name = new SchemaTableName(call.name(SCHEMA_NAME), call.name(TABLE_NAME));
        TableAccess access = new TableAccess(accessControl, name);
        access.checkCanSelect();

        TransactionTables tables = transactions.get(transaction);
        SiltTableHandle handle = SiltTableHandle.from(tables.find(session, name)
                .orElseThrow(() -> new TrinoException(StandardErrorCode.TABLE_NOT_FOUND, "Table '%s' does not exist".formatted(name))));
        OpenTable latest = tables.open(session, handle);
        access.checkCanSelectEverything(latest.snapshot().schema());

        ChangeRange range = call.range(new History(latest.store(), latest.snapshot()));
        TableSchema schema = tables.open(session, tables.atVersion(session, handle, range.end())).snapshot().schema();
        if (range.end() != handle.version()) {
            access.checkCanSelectEverything(schema);
        }
        for (Column column : ChangeReader.CHANGE_COLUMNS) {
            if (schema.column(column.name()).isPresent()) {
                throw latest.store().error(NOT_SUPPORTED, "its changes cannot be read, since the change feed needs the name of its column " + column.name());
            }
        }
        List<Column> columns = ImmutableList.<Column>builder().addAll(schema.columns()).addAll(ChangeReader.CHANGE_COLUMNS).build();
        return new ScanFunctionHandle(handle.withScan(Scan.all(schema.mapping())).withChanges(range), columns).toAnalysis();
    }

    private static ScalarArgumentSpecification optional(String name, Type type)
    {
        return ScalarArgumentSpecification.builder().name(name).type(type).defaultValue(null).build();
    }

    private record Call(ConnectorSession session, Map<String, Argument> arguments)
    {
        String name(String argument)
        {
            return value(argument).map(text -> ((Slice) text).toStringUtf8()).filter(text -> !text.isEmpty())
                    .orElseThrow(() -> invalid("%s must not be null or empty".formatted(argument)));
        }

        ChangeRange range(History history)
        {
            long since = version(SINCE_VERSION, SINCE_TIMESTAMP).or(() -> instant(history, SINCE_TIMESTAMP).map(time -> history.lastCommitAt(time).orElse(-1))).orElse(-1L);
            long end = version(END_VERSION, END_TIMESTAMP).or(() -> instant(history, END_TIMESTAMP).map(history::versionAt)).orElse(history.latestVersion());
            return ChangeRange.of(history, since, end);
        }

        private Optional<Long> version(String argument, String alternative)
        {
            Optional<Long> version = value(argument).map(Long.class::cast);
            if (version.isPresent() && value(alternative).isPresent()) {
                throw invalid("give either %s or %s, not both".formatted(argument, alternative));
            }
            if (version.isPresent() && version.get() < 0) {
                throw invalid("%s must not be negative".formatted(argument));
            }
            return version;
        }

        private Optional<Instant> instant(History history, String argument)
        {
            Optional<Instant> instant = value(argument).map(time -> TimeTravel.instant(session, TimestampWithTimeZoneType.TIMESTAMP_TZ_PICOS, time));
            if (instant.isPresent() && instant.get().isAfter(session.getStart())) {
                throw history.unavailable("%s is in the future".formatted(instant.get()));
            }
            return instant;
        }

        private Optional<Object> value(String argument)
        {
            return Optional.ofNullable(((ScalarArgument) arguments.get(argument)).getValue());
        }

        private static TrinoException invalid(String problem)
        {
            return new TrinoException(StandardErrorCode.INVALID_FUNCTION_ARGUMENT, "table_changes: " + problem.toLowerCase(ENGLISH));
        }
    }
}
