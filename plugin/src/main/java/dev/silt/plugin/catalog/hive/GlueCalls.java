package dev.silt.plugin.catalog.hive;

import io.trino.plugin.hive.HiveErrorCode;
import io.trino.plugin.hive.metastore.glue.GlueHiveMetastore;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.TableInput;

import java.util.Map;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNullElse;

/**
 * Calls for which Trino's client would hide too much.
 */
record GlueCalls(GlueClient client)
{
    /**
     * Trino's client answers a refused listing with an empty one, and Glue drops a database with all that it holds.
     */
    boolean holdsTables(String schema)
    {
        return call(() -> client.getTablesPaginator(request -> request.databaseName(schema)).stream().anyMatch(page -> !page.tableList().isEmpty()));
    }

    /**
     * Keeps the columns that Athena reads, which Trino's client replaces by a placeholder. Returns false if the target exists.
     */
    boolean copy(SchemaTableName name, SchemaTableName target, Map<String, String> parameters)
    {
        return call(() -> {
            try {
                TableInput input = GlueHiveMetastore.asTableInputBuilder(client.getTable(request -> request.databaseName(name.getSchemaName()).name(name.getTableName())).table())
                        .name(target.getTableName())
                        .parameters(parameters)
                        .build();
                client.createTable(request -> request.databaseName(target.getSchemaName()).tableInput(input));
                return true;
            }
            catch (AlreadyExistsException _) {
                return false;
            }
        });
    }

    /**
     * A retry that finds nothing follows an attempt whose reply was lost, and is no failure.
     */
    void drop(SchemaTableName name)
    {
        call(() -> {
            try {
                client.deleteTable(request -> request.databaseName(name.getSchemaName()).name(name.getTableName()));
            }
            catch (EntityNotFoundException e) {
                if (requireNonNullElse(e.numAttempts(), 1) == 1) {
                    throw new TableNotFoundException(name, e);
                }
            }
            return null;
        });
    }

    private static <T> T call(Supplier<T> call)
    {
        try {
            return call.get();
        }
        catch (SdkException e) {
            throw new TrinoException(HiveErrorCode.HIVE_METASTORE_ERROR, e);
        }
    }
}
