package dev.silt.plugin.catalog.hive;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.NotDeltaTableException;
import io.trino.metastore.Column;
import io.trino.metastore.HiveType;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.StorageFormat;
import io.trino.metastore.Table;
import io.trino.plugin.hive.HiveMetadata;
import io.trino.plugin.hive.TableType;
import io.trino.plugin.hive.TrinoViewUtil;
import io.trino.plugin.hive.ViewReaderUtil;
import io.trino.plugin.hive.metastore.MetastoreUtil;
import io.trino.plugin.hive.util.HiveUtil;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.TypeId;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

import static com.google.common.base.Strings.emptyToNull;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_SCHEMA;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;

/**
 * A metastore's entries for Delta tables and Trino's views, in the form that Spark and Trino's own connectors use.
 */
final class Entries
{
    private static final String PATH = "path";
    private static final String CREATOR = "Silt";
    // Outside the quoted name of a row's field
    private static final Pattern MILLISECONDS_TYPE = Pattern.compile("(\"[^\"]*\")|timestamp\\(3\\) with time zone");
    private static final int MAX_NAME_LENGTH = 128;
    // Hive cannot read a Delta table, so its columns and format are placeholders
    private static final Column PLACEHOLDER_COLUMN = new Column("col", HiveType.valueOf("array<string>"), Optional.empty(), ImmutableMap.of());
    private static final StorageFormat PLACEHOLDER_FORMAT = StorageFormat.create(
            "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
            "org.apache.hadoop.mapred.SequenceFileInputFormat",
            "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat");

    private Entries() {}

    static Table of(ConnectorSession session, CatalogTable table)
    {
        boolean external = table.ownership() == CatalogTable.Ownership.EXTERNAL;
        String url = table.root().url();
        Table.Builder entry = named(Table.builder(), session, table.name())
                .setOwner(Optional.of(session.getUser()))
                .setTableType((external ? TableType.EXTERNAL_TABLE : TableType.MANAGED_TABLE).name())
                .setDataColumns(ImmutableList.of(PLACEHOLDER_COLUMN))
                .setParameter(HiveUtil.SPARK_TABLE_PROVIDER_KEY, "DELTA")
                // Without these, Hive lists the table's files to count them
                .setParameter("numFiles", "-1")
                .setParameter("totalSize", "-1")
                .withStorage(storage -> storage.setStorageFormat(PLACEHOLDER_FORMAT).setLocation(url).setSerdeParameters(ImmutableMap.of(PATH, url)));
        return (external ? entry.setParameter("EXTERNAL", "TRUE") : entry).build();
    }

    /**
     * Readers take the entry's owner for the view's definer.
     */
    static Table of(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view, Optional<String> owner, String trinoVersion)
    {
        return named(Table.builder().setParameters(TrinoViewUtil.createViewProperties(session, trinoVersion, CREATOR)), session, name)
                .setOwner(owner)
                .setTableType(TableType.VIRTUAL_VIEW.name())
                .setDataColumns(ImmutableList.of(PLACEHOLDER_COLUMN))
                .setViewOriginalText(Optional.of(ViewReaderUtil.encodeViewData(view)))
                .setViewExpandedText(Optional.of(HiveMetadata.PRESTO_VIEW_EXPANDED_TEXT_MARKER))
                .withStorage(storage -> storage.setStorageFormat(StorageFormat.VIEW_STORAGE_FORMAT).setLocation(""))
                .build();
    }

    static Table copy(ConnectorSession session, Table entry, SchemaTableName name)
    {
        // The file metastore gives a view a location, which it then refuses
        return named(Table.builder(entry), session, name)
                .withStorage(storage -> storage.setLocation(ViewReaderUtil.isTrinoView(entry) ? "" : root(entry).url()))
                .build();
    }

    // By the query's id, a client that retries tells its own first attempt from a rival's
    private static Table.Builder named(Table.Builder entry, ConnectorSession session, SchemaTableName name)
    {
        return entry.setDatabaseName(name.getSchemaName()).setTableName(name.getTableName()).setParameter(HiveMetadata.TRINO_QUERY_ID_NAME, session.getQueryId());
    }

    /**
     * Empty for one of Trino's views.
     */
    static Optional<CatalogTable> table(Table entry)
    {
        if (ViewReaderUtil.isTrinoView(entry)) {
            return Optional.empty();
        }
        if (!HiveUtil.isDeltaLakeTable(entry)) {
            throw new NotDeltaTableException(entry.getSchemaTableName());
        }
        return Optional.of(new CatalogTable(entry.getSchemaTableName(), root(entry), isManaged(entry) ? CatalogTable.Ownership.MANAGED : CatalogTable.Ownership.EXTERNAL));
    }

    static Optional<ConnectorViewDefinition> view(Table entry)
    {
        try {
            return TrinoViewUtil.getView(entry.getViewOriginalText(), entry.getTableType(), entry.getParameters(), entry.getOwner())
                    .map(view -> CREATOR.equals(entry.getParameters().get(HiveMetadata.TRINO_CREATED_BY)) ? view : withMicroseconds(view));
        }
        catch (IllegalArgumentException | TrinoException e) {
            throw new TrinoException(StandardErrorCode.INVALID_VIEW, "The metastore's entry for view %s is damaged".formatted(entry.getSchemaTableName()), e);
        }
    }

    /**
     * Trino's own connector shows a table's timestamps in milliseconds, and the engine calls a view stale if its query has since become more precise.
     */
    private static ConnectorViewDefinition withMicroseconds(ConnectorViewDefinition view)
    {
        List<ConnectorViewDefinition.ViewColumn> columns = view.getColumns().stream().map(column -> {
            String type = MILLISECONDS_TYPE.matcher(column.getType().getId()).replaceAll(match -> match.group(1) == null ? TIMESTAMP_TZ_MICROS.getTypeId().getId() : "$1");
            return new ConnectorViewDefinition.ViewColumn(column.getName(), TypeId.of(type), column.getComment());
        }).toList();
        return new ConnectorViewDefinition(view.getOriginalSql(), view.getCatalog(), view.getSchema(), columns, view.getComment(), view.getOwner(), view.isRunAsInvoker(), view.getPath());
    }

    /**
     * Hive 4 stores a managed table that is not transactional as an external one, and marks it so.
     */
    static boolean isManaged(Table entry)
    {
        return (entry.getTableType().equals(TableType.MANAGED_TABLE.name()) && !isSet(entry, "EXTERNAL"))
                || (isSet(entry, "TRANSLATED_TO_EXTERNAL") && isSet(entry, "external.table.purge"));
    }

    static boolean wasCreatedAsManaged(Table entry)
    {
        return isManaged(entry) || isSet(entry, "TRANSLATED_TO_EXTERNAL");
    }

    static PrincipalPrivileges privileges(Table entry)
    {
        return entry.getOwner().map(MetastoreUtil::buildInitialPrivilegeSet).orElse(PrincipalPrivileges.NO_PRIVILEGES);
    }

    /**
     * A location as Hadoop writes it, which leaves out an empty host.
     */
    static TableRoot parseLocation(String location, Object owner)
    {
        try {
            return new TableRoot(location.replaceFirst("^(\\w+):/(?!/)", "$1:///"));
        }
        catch (IllegalArgumentException e) {
            throw new TrinoException(DELTA_LAKE_INVALID_SCHEMA, "The metastore's entry for %s has no usable location: '%s'".formatted(owner, location), e);
        }
    }

    /**
     * Whether every kind of metastore can look the name up without taking it for a path.
     */
    static boolean isName(String name)
    {
        return !CharMatcher.is('.').matchesAllOf(name) && name.length() <= 255;
    }

    static void checkName(String name)
    {
        if (!isName(name) || name.contains("/") || name.length() > MAX_NAME_LENGTH || !name.equals(name.trim())) {
            throw new TrinoException(NOT_SUPPORTED,
                    "A name in a metastore has at most %s characters, no slash, no space at an end, and not only dots: '%s'".formatted(MAX_NAME_LENGTH, name));
        }
    }

    static TrinoException taken(SchemaTableName name, @Nullable Exception cause)
    {
        return new TrinoException(TABLE_ALREADY_EXISTS, "Table or view already exists: " + name, cause);
    }

    // Spark may put a placeholder in the storage's own location
    private static TableRoot root(Table entry)
    {
        String location = Optional.ofNullable(emptyToNull(entry.getStorage().getSerdeParameters().get(PATH))).or(entry.getStorage()::getOptionalLocation).orElse("");
        return parseLocation(location, entry.getSchemaTableName());
    }

    private static boolean isSet(Table entry, String parameter)
    {
        return Boolean.parseBoolean(entry.getParameters().get(parameter));
    }
}
