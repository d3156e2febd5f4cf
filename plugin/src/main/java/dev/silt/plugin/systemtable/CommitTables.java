package dev.silt.plugin.systemtable;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.history.Commit;
import dev.silt.metadata.history.CommitSummary;
import dev.silt.metadata.history.History;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.Concatenation;
import dev.silt.metadata.storage.TableStore;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.units.DataSize;
import io.trino.spi.block.SqlMap;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.Type;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

import static dev.silt.plugin.systemtable.LogColumn.TEXT_MAP;
import static dev.silt.plugin.systemtable.LogColumn.ofLog;
import static dev.silt.plugin.systemtable.LogColumn.ofRows;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.toIntExact;

/**
 * The tables that show commits. Each reads only those that a filter on {@code version} leaves.
 */
record CommitTables(TableStore store, Snapshot snapshot)
{
    private static final String VERSION = "version";
    private static final DataSize MAX_TRANSACTION_SIZE = DataSize.of(16, DataSize.Unit.MEGABYTE);
    private static final Set<String> FILE_ACTIONS = ImmutableSet.of("add", "remove", "cdc");
    // Trino compares json values as text, so their keys must be in order
    private static final ObjectWriter JSON_WRITER = ActionJson.MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

    /**
     * @param damaged whether later commits follow the snapshot's, whose versions do not load
     */
    LogTable<?> history(TimeZoneKey zone, boolean damaged)
    {
        List<LogColumn<CommitSummary>> columns = ImmutableList.of(
                ofLog(VERSION, BIGINT, CommitSummary::version),
                ofLog("timestamp", TIMESTAMP_TZ_MILLIS, event -> event.millis().stream().mapToObj(millis -> packDateTimeWithZone(millis, zone)).findFirst()),
                ofLog("user_id", VARCHAR, event -> text(event, "userId")),
                ofLog("user_name", VARCHAR, event -> text(event, "userName")),
                ofLog("operation", VARCHAR, event -> text(event, "operation")),
                ofRows("operation_parameters", TEXT_MAP, event -> map(event, "operationParameters")),
                ofLog("cluster_id", VARCHAR, event -> text(event, "clusterId")),
                ofLog("read_version", BIGINT, event -> event.info().map(info -> info.number("readVersion"))),
                ofLog("isolation_level", VARCHAR, event -> text(event, "isolationLevel")),
                ofLog("is_blind_append", BOOLEAN, event -> event.info().flatMap(CommitInfo::isBlindAppend)),
                ofRows("operation_metrics", TEXT_MAP, event -> map(event, "operationMetrics")),
                ofRows("user_metadata", VARCHAR, event -> text(event, "userMetadata")));
        return new LogTable<>(columns, request -> {
            History history = new History(store, snapshot);
            Supplier<CloseableIterator<CommitSummary>> sound = () -> history.read(wanted(history.versions().descendingSet(), request), commit -> CommitSummary.of(history, commit));
            Supplier<CloseableIterator<CommitSummary>> later = () -> CommitSummary.after(store, snapshot.version(), request.filter().getDomain(VERSION, BIGINT)::includesNullableValue);
            return damaged ? new Concatenation<>(CloseableIterator.of(ImmutableList.of(later, sound)).map(Supplier::get)) : sound.get();
        });
    }

    LogTable<?> transactions(Type json)
    {
        return new LogTable<Commit>(ImmutableList.of(ofLog(VERSION, BIGINT, Commit::version), ofRows("transaction", json, this::toJsonArray)), this::commits);
    }

    LogTable<?> actions(Type json)
    {
        List<LogColumn<Commit.Entry>> columns = ImmutableList.of(
                ofLog(VERSION, BIGINT, Commit.Entry::version),
                ofLog("position", BIGINT, Commit.Entry::position),
                ofLog("type", VARCHAR, Commit.Entry::kind),
                ofRows("path", VARCHAR, entry -> fileField(entry, "path").map(JsonNode::textValue).map(path -> store.resolve(path).toString())),
                ofLog("data_change", BOOLEAN, entry -> fileField(entry, "dataChange").filter(JsonNode::isBoolean).map(JsonNode::booleanValue)),
                ofRows("action", json, entry -> toJson(entry.body())));
        return new LogTable<>(columns, request -> new Concatenation<>(commits(request).map(Commit::entries)));
    }

    private CloseableIterator<Commit> commits(LogTable.Request request)
    {
        History history = new History(store, snapshot);
        return history.read(wanted(history.versions(), request), commit -> commit);
    }

    private static Iterable<Long> wanted(Set<Long> versions, LogTable.Request request)
    {
        Domain domain = request.filter().getDomain(VERSION, BIGINT);
        return Iterables.filter(versions, domain::includesNullableValue);
    }

    private static Optional<String> text(CommitSummary commit, String name)
    {
        return commit.info().flatMap(info -> info.text(name));
    }

    private static Optional<SqlMap> map(CommitSummary commit, String name)
    {
        return commit.info().flatMap(info -> info.map(name)).map(LogColumn::textMap);
    }

    private static Optional<JsonNode> fileField(Commit.Entry entry, String name)
    {
        return FILE_ACTIONS.contains(entry.kind()) ? Optional.ofNullable(entry.body().get(name)) : Optional.empty();
    }

    private Slice toJsonArray(Commit commit)
    {
        if (commit.length() > MAX_TRANSACTION_SIZE.toBytes()) {
            throw store.error(NOT_SUPPORTED, "commit %s is larger than the limit of %s for one value; read it from $actions".formatted(commit.version(), MAX_TRANSACTION_SIZE));
        }
        DynamicSliceOutput output = new DynamicSliceOutput(toIntExact(commit.length()));
        output.writeByte('[');
        commit.entries().drain(entry -> {
            if (entry.position() > 0) {
                output.writeByte(',');
            }
            output.writeBytes(toJson(ActionJson.MAPPER.createObjectNode().set(entry.kind(), entry.body())));
        });
        output.writeByte(']');
        return output.slice();
    }

    private static Slice toJson(JsonNode value)
    {
        try {
            return utf8Slice(JSON_WRITER.writeValueAsString(value));
        }
        catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
