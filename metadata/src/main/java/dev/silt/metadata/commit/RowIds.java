package dev.silt.metadata.commit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.lang.Math.addExact;
import static java.util.stream.Collectors.toCollection;

/**
 * Gives fresh row ids to the files of one attempt at a commit. A lost attempt's ids are the winner's, so each attempt starts anew.
 */
final class RowIds
{
    private RowIds() {}

    static List<Action> assign(TableStore store, Optional<Snapshot> latest, TableDefinition definition, long version, List<Action> actions)
    {
        // The mark never goes back, not even when the table is replaced
        List<Action> result = actions.stream().filter(action -> !(action instanceof DomainMetadata domain && domain.domain().equals(RowTracking.DOMAIN))).collect(toCollection(ArrayList::new));
        boolean assigns = TableFeature.ROW_TRACKING.isSupportedBy(definition.protocol()) && !definition.configuration().isEnabled(RowTracking.SUSPENDED);
        if (!assigns || result.stream().noneMatch(RowIds::needsIds)) {
            return result;
        }
        long mark = latest.map(snapshot -> snapshot.state(store).domains().get(RowTracking.DOMAIN)).map(RowIds::highWaterMark).orElse(-1L);
        for (int i = 0; i < result.size(); i++) {
            if (result.get(i) instanceof AddFile add && needsIds(add)) {
                long rows = add.recordCount().orElseThrow(() -> store.error(NOT_SUPPORTED, "row tracking needs a record count in the statistics of file " + add.file().path()));
                result.set(i, add.withFile(add.file().withRowTracking(add.file().baseRowId().orElse(mark + 1), version)));
                mark = addExact(mark, add.file().baseRowId().isPresent() ? 0 : rows);
            }
        }
        result.add(new DomainMetadata(RowTracking.DOMAIN, ActionJson.MAPPER.createObjectNode().put(RowTracking.HIGH_WATER_MARK, mark).toString(), false));
        return result;
    }

    private static boolean needsIds(Action action)
    {
        return action instanceof AddFile add && (add.file().baseRowId().isEmpty() || add.file().defaultRowCommitVersion().isEmpty());
    }

    private static long highWaterMark(DomainMetadata domain)
    {
        JsonNode mark = ActionJson.parse(RowTracking.DOMAIN, domain.configuration()).path(RowTracking.HIGH_WATER_MARK);
        if (!mark.canConvertToLong()) {
            throw new MalformedException("the metadata domain %s has no %s".formatted(RowTracking.DOMAIN, RowTracking.HIGH_WATER_MARK));
        }
        return mark.longValue();
    }
}
