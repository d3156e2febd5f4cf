package dev.silt.metadata.skipping;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.SortedRangeSet;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The two questions that a filter asks of a file: may any row match, and must every row match.
 * For a filter on columns that are constant in a file, both answers are exact.
 */
public final class FileFilter
{
    public static final FileFilter ALL = new FileFilter(TupleDomain.all());

    private final TupleDomain<Column> predicate;
    private final List<Condition> onConstants = new ArrayList<>();
    private final List<Condition> onStatistics = new ArrayList<>();
    private final List<Column> statisticsColumns = new ArrayList<>();
    private final Set<Column> columns;

    public FileFilter(TupleDomain<Column> predicate)
    {
        this.predicate = predicate;
        Map<Column, Domain> domains = Maps.filterKeys(predicate.getDomains().orElse(ImmutableMap.of()), column -> column.constantInFile() || column.role() == Column.Role.DATA);
        this.columns = ImmutableSet.copyOf(domains.keySet());
        domains.forEach((column, domain) -> {
            (column.constantInFile() ? onConstants : onStatistics).add(Condition.of(column, domain));
            if (!column.constantInFile()) {
                statisticsColumns.add(column);
            }
        });
    }

    public TupleDomain<Column> predicate()
    {
        return predicate;
    }

    public boolean needsStatistics()
    {
        return !onStatistics.isEmpty();
    }

    public FileGroup mayMatch(TableStore store, FileGroup files)
    {
        return evaluate(store, files, Condition::mayMatch);
    }

    public FileGroup mustMatch(TableStore store, FileGroup files)
    {
        boolean complete = predicate.getDomains().map(domains -> domains.size() == columns.size()).orElse(false);
        return complete ? evaluate(store, files, Condition::mustMatch) : files.none();
    }

    /**
     * Parses the statistics that answering for this chunk is sure to need.
     */
    public void prepare(TableStore store, FileChunk chunk)
    {
        if (onConstants.isEmpty() && needsStatistics()) {
            var _ = ChunkStatistics.of(store, chunk, statisticsColumns);
        }
    }

    /**
     * Whether answering for this chunk needs no parsing.
     */
    public boolean isCheapFor(FileChunk chunk)
    {
        return ChunkStatistics.isParsed(chunk, columns);
    }

    private FileGroup evaluate(TableStore store, FileGroup files, Question question)
    {
        FileGroup result = predicate.isNone() ? files.none() : files;
        for (Condition condition : onConstants) {
            result = question.ask(condition, ChunkStatistics.constants(store, files.chunk(), condition.column()), result);
        }
        if (result.isEmpty() || onStatistics.isEmpty()) {
            return result;
        }
        ChunkStatistics statistics = ChunkStatistics.of(store, files.chunk(), statisticsColumns);
        for (Condition condition : onStatistics) {
            result = question.ask(condition, statistics.bounds().get(condition.column()), result);
        }
        return result;
    }

    private interface Question
    {
        FileGroup ask(Condition condition, ColumnBounds bounds, FileGroup files);
    }

    /**
     * @param ranges null when the bounds are no help, as when all values or none are allowed
     */
    private record Condition(Column column, Domain domain, @Nullable KeyRanges ranges)
    {
        static Condition of(Column column, Domain domain)
        {
            boolean ordered = domain.getValues() instanceof SortedRangeSet values && !values.isAll() && !values.isNone() && column.field().children().isEmpty();
            return new Condition(column, domain, ordered ? new KeyRanges((SortedRangeSet) domain.getValues()) : null);
        }

        FileGroup mayMatch(ColumnBounds bounds, FileGroup files)
        {
            boolean nullAllowed = domain.isNullAllowed();
            boolean valueAllowed = !domain.getValues().isNone() && (ranges == null || bounds.anyOverlaps(ranges));
            if (!valueAllowed && !(nullAllowed && bounds.mayHaveAnyNull())) {
                return files.none();
            }
            FileGroup candidates = ranges == null || (nullAllowed && bounds.mayHaveAnyNull()) ? files : bounds.candidates(ranges, files);
            return candidates.filter(position -> (nullAllowed && bounds.nullCount(position) != 0)
                    || (valueAllowed && !bounds.isAllNull(position) && (ranges == null || bounds.overlaps(ranges, position))));
        }

        FileGroup mustMatch(ColumnBounds bounds, FileGroup files)
        {
            boolean nullAllowed = domain.isNullAllowed();
            boolean allValues = domain.getValues().isAll();
            // Some writers leave NaN out of their bounds
            boolean boundsCoverAll = ranges != null && (column.constantInFile() || !TypeUtils.typeHasNaN(domain.getType()));
            return files.filter(position -> {
                if (bounds.isAllNull(position)) {
                    return nullAllowed;
                }
                return (nullAllowed || bounds.nullCount(position) == 0) && (allValues || (boundsCoverAll && bounds.isWithin(ranges, position)));
            });
        }
    }
}
