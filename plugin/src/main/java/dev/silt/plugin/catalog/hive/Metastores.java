package dev.silt.plugin.catalog.hive;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.inject.Inject;
import dev.silt.metadata.storage.ReadAhead;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.Table;
import io.trino.metastore.TableAlreadyExistsException;
import io.trino.metastore.TableInfo;
import io.trino.metastore.cache.CachingHiveMetastore;
import io.trino.metastore.cache.SharedHiveMetastoreCache.ImpersonationCachingHiveMetastoreFactory;
import io.trino.plugin.hive.HiveMetadata;
import io.trino.plugin.hive.metastore.MetastoreTypeConfig.MetastoreType;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import io.trino.plugin.hive.util.HiveUtil;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import software.amazon.awssdk.services.glue.GlueClient;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reaches the metastore as a session's user, and hides how its three kinds differ.
 */
record Metastores(HiveMetastoreFactory factory, MetastoreType type, Optional<CachingHiveMetastore> cache, Optional<GlueCache> glueCache, Optional<GlueClient> glueClient)
{
    @Inject
    Metastores {}

    HiveMetastore of(ConnectorSession session)
    {
        return factory.createMetastore(Optional.of(session.getIdentity()));
    }

    Optional<Table> entry(ConnectorSession session, SchemaTableName name)
    {
        if (!isVisible(name.getSchemaName()) || !Entries.isName(name.getTableName())) {
            return Optional.empty();
        }
        // Hive finds a table under other spellings too, which access rules would not know
        return of(session).getTable(name.getSchemaName(), name.getTableName()).filter(entry -> entry.getSchemaTableName().equals(name));
    }

    /**
     * Past any cache, for a decision that cannot be undone.
     */
    Optional<Table> currentEntry(ConnectorSession session, SchemaTableName name)
    {
        forget(name);
        return entry(session, name);
    }

    /**
     * Those of a schema's names that are Delta tables. Only Glue's listing tells.
     */
    Set<String> deltaTables(ConnectorSession session, String schema, List<SchemaTableName> names)
    {
        if (type == MetastoreType.GLUE) {
            // Spark stores the provider as its user typed it
            Set<String> providers = ImmutableSortedSet.orderedBy(String.CASE_INSENSITIVE_ORDER).add(HiveUtil.DELTA_LAKE_PROVIDER).build();
            return ImmutableSet.copyOf(of(session).getTableNamesWithParameters(schema, HiveUtil.SPARK_TABLE_PROVIDER_KEY, providers));
        }
        return ImmutableSet.copyOf(ReadAhead.map(names.iterator(), ReadAhead.REQUESTS, name -> entry(session, name).filter(HiveUtil::isDeltaLakeTable))
                .flatMap(entry -> entry.stream().map(Table::getTableName).toList())
                .toList());
    }

    static boolean isVisible(String schema)
    {
        return Entries.isName(schema) && !HiveUtil.isHiveSystemSchema(schema);
    }

    /**
     * Fails if the name is taken.
     */
    void create(ConnectorSession session, Table entry)
    {
        try {
            of(session).createTable(entry, Entries.privileges(entry));
        }
        catch (TableAlreadyExistsException e) {
            throw Entries.taken(entry.getSchemaTableName(), e);
        }
        catch (TrinoException e) {
            // The file metastore has no code for a race that it lost
            if (type == MetastoreType.FILE && currentEntry(session, entry.getSchemaTableName()).isPresent()) {
                throw Entries.taken(entry.getSchemaTableName(), e);
            }
            throw e;
        }
    }

    /**
     * The metastore deletes no files: it knows neither the session's credentials nor what else a folder holds.
     */
    void drop(ConnectorSession session, SchemaTableName name)
    {
        try {
            glue().ifPresentOrElse(glue -> glue.drop(name), () -> of(session).dropTable(name.getSchemaName(), name.getTableName(), false));
        }
        finally {
            forget(name);
        }
    }

    /**
     * Past any cache.     */
    boolean holdsTables(ConnectorSession session, String schema)
    {
        forgetAll();
        return glue().map(glue -> glue.holdsTables(schema)).orElseGet(() -> !relations(session, schema).isEmpty());
    }

    List<TableInfo> relations(ConnectorSession session, String schema)
    {
        // A Hive metastore takes the schema's name for a pattern
        return of(session).getTables(schema).stream().filter(table -> table.tableName().getSchemaName().equals(schema)).toList();
    }

    /**
     * Moves no files. A Hive metastore's own rename may move a managed table's, and the file metastore's any table's.
     */
    void rename(ConnectorSession session, Table entry, SchemaTableName target)
    {
        Entries.checkName(target.getTableName());
        if (type == MetastoreType.THRIFT && !Entries.wasCreatedAsManaged(entry)) {
            of(session).renameTable(entry.getDatabaseName(), entry.getTableName(), target.getSchemaName(), target.getTableName());
            return;
        }
        copy(session, entry, target);
        try {
            drop(session, entry.getSchemaTableName());
        }
        catch (TrinoException e) {
            // The files must have one owner: the old name, or whoever took it first. After a lost reply that is the copy.
            if (e instanceof TableNotFoundException || currentEntry(session, entry.getSchemaTableName()).isPresent()) {
                drop(session, target);
                throw e;
            }
        }
    }

    private void copy(ConnectorSession session, Table entry, SchemaTableName target)
    {
        Table copy = Entries.copy(session, entry, target);
        if (glue().isEmpty()) {
            create(session, copy);
            return;
        }
        boolean created = glue().orElseThrow().copy(entry.getSchemaTableName(), target, copy.getParameters());
        forget(target);
        // A retry may have met its own first attempt
        if (!created && entry(session, target).filter(found -> session.getQueryId().equals(found.getParameters().get(HiveMetadata.TRINO_QUERY_ID_NAME))).isEmpty()) {
            throw Entries.taken(target, null);
        }
    }

    private Optional<GlueCalls> glue()
    {
        return glueClient.map(GlueCalls::new);
    }

    void forget(SchemaTableName name)
    {
        cache.ifPresent(metastore -> metastore.invalidateTable(name.getSchemaName(), name.getTableName()));
        glueCache.ifPresent(glue -> {
            glue.invalidateTable(name.getSchemaName(), name.getTableName(), true);
            glue.invalidateTables(name.getSchemaName());
        });
        forgetUsers();
    }

    void forgetAll()
    {
        cache.ifPresent(CachingHiveMetastore::flushCache);
        glueCache.ifPresent(GlueCache::flushCache);
        forgetUsers();
    }

    private void forgetUsers()
    {
        if (factory instanceof ImpersonationCachingHiveMetastoreFactory users) {
            users.flushCache();
        }
    }
}
