package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.Striped;
import com.google.inject.Inject;
import dev.silt.metadata.evolution.PropertyRules;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.table.TableStores;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * Gives a new table its place, and its name once its log exists.
 */
final class UnityCreation
{
    private final UnityClient client;
    private final DeltaApi api;
    private final UnityDirectory directory;
    private final TableStores stores;
    private final SnapshotCache snapshots;
    private final Striped<Lock> claims = Striped.lazyWeakLock(1024);

    @Inject
    UnityCreation(UnityClient client, DeltaApi api, UnityDirectory directory, TableStores stores, SnapshotCache snapshots)
    {
        this.client = client;
        this.api = api;
        this.directory = directory;
        this.stores = stores;
        this.snapshots = snapshots;
    }

    CatalogTable plan(SchemaTableName trinoName, Optional<TableRoot> location)
    {
        UnityName name = new UnityName(directory.catalog(), directory.requireSchema(trinoName.getSchemaName()), UnityName.checkLegal(trinoName.getTableName()));
        api.checkAvailable();
        if (location.isPresent()) {
            return new UnityTable(UnityTable.Kind.PLANNED, name, "", ImmutableMap.of()).toEntry(trinoName, location.get(), CatalogTable.Ownership.EXTERNAL);
        }
        String action = "create table " + name;
        Reply reply = client.call("POST", name.deltaSchemaPath() + "/staging-tables", Optional.of(UnityClient.object().put("name", name.table())), true, action);
        if (reply.isAlreadyExists()) {
            throw UnityCatalog.alreadyExists(trinoName);
        }
        JsonNode staged = UnityClient.expect(reply, action);
        return new UnityTable(UnityTable.Kind.STAGED, name, UnityClient.field(staged, "table-id", action).asText(), required(staged))
                .toEntry(trinoName, UnityLocations.fromUri(UnityClient.field(staged, "location", action).asText(), action), CatalogTable.Ownership.MANAGED);
    }

    void publish(ConnectorSession session, CatalogTable entry)
    {
        UnityTable table = UnityTable.of(entry).orElseThrow();
        TableStore store = stores.open(session, entry);
        boolean managed = table.kind() == UnityTable.Kind.STAGED;
        ObjectNode request = (managed ? firstCommit(store) : latestState(store)).toTable()
                .put("name", table.name().table())
                .put("table-type", managed ? "MANAGED" : "EXTERNAL")
                .put("location", UnityLocations.toUri(entry.root()));
        String action = "create table " + table.name();
        // A repeat is refused if the first try got through, so it is the name's holder that tells the outcome
        Reply reply = claim(entry.name(), () -> client.call("POST", table.name().deltaSchemaPath() + "/tables", Optional.of(request), true, action));
        Optional<JsonNode> holder = directory.findTable(entry.name());
        if (holder.isEmpty()) {
            UnityClient.expect(reply, action);
        }
        else if (holder.map(found -> found.path("storage_location").textValue()).filter(uri -> UnityLocations.fromUri(uri, action).equals(entry.root())).isEmpty()) {
            throw UnityCatalog.alreadyExists(entry.name());
        }
    }

    /**
     * The open-source server grants a name to all requests that ask for it at the same moment, after which it cannot resolve that name.
     */
    Reply claim(SchemaTableName name, Supplier<Reply> request)
    {
        Lock lock = claims.get(name);
        lock.lock();
        try {
            return request.get();
        }
        finally {
            lock.unlock();
        }
    }

    private static Map<String, String> required(JsonNode staged)
    {
        Map<String, String> required = new TreeMap<>();
        // A null value leaves the choice to us
        staged.path("required-properties").propertyStream().filter(entry -> !entry.getValue().isNull()).forEach(entry -> required.put(entry.getKey(), entry.getValue().asText()));
        for (String kind : ImmutableList.of("reader-features", "writer-features")) {
            staged.path("required-protocol").path(kind).forEach(feature -> required.put(PropertyRules.FEATURE_PREFIX + feature.asText(), "supported"));
        }
        return required;
    }

    private static LogChanges firstCommit(TableStore store)
    {
        Location location = LogFile.commitLocation(store.root(), 0);
        try (InputStream input = store.fileSystem().newInputFile(location).newStream()) {
            return LogChanges.of(input);
        }
        catch (IOException e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, location, e);
        }
    }

    private LogChanges latestState(TableStore store)
    {
        Snapshot snapshot = snapshots.latest(store);
        return new LogChanges(
                LogListing.covering(store, OptionalLong.empty()).files().getLast().modified().toEpochMilli(),
                Optional.of(snapshot.definition().protocol()),
                Optional.of(snapshot.definition().metadata()),
                ImmutableList.copyOf(snapshot.state(store).domains().values()),
                ImmutableMap.of());
    }
}
