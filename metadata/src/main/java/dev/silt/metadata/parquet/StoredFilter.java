package dev.silt.metadata.parquet;

import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.Micros;
import io.trino.parquet.ParquetCorruptionException;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.predicate.TupleDomainParquetPredicate;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.SortedRangeSet;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.joda.time.DateTimeZone;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;

/**
 * Restates a filter on the table's columns as one on a file's leaves, as far as the file's statistics can be trusted for it.
 */
record StoredFilter(StoredField schema, FieldBinder binder)
{
    private static final int FEW_RANGES = 32;
    // So many keys leave no page of a file out
    private static final int MAX_RANGES = 2000;

    /**
     * Keeps of a large set of keys only those that the row groups may hold, since the reader goes through all of them for each file.
     */
    static TupleDomain<ColumnDescriptor> narrow(TupleDomain<ColumnDescriptor> filter, List<BlockMetadata> rowGroups, ParquetDataSourceId file)
            throws ParquetCorruptionException
    {
        if (filter.isNone()) {
            return filter;
        }
        Map<ColumnDescriptor, Domain> domains = new HashMap<>(filter.getDomains().orElseThrow());
        for (Map.Entry<ColumnDescriptor, Domain> entry : domains.entrySet()) {
            Domain domain = entry.getValue();
            // Floating-point ranges must not become single values, which a bloom filter would be asked for with one of the two zeros
            if (!(domain.getValues() instanceof SortedRangeSet ranges) || ranges.getRangeCount() <= FEW_RANGES || TypeUtils.typeHasNaN(domain.getType())) {
                continue;
            }
            List<Domain> stored = new ArrayList<>();
            for (ColumnChunkMetadata chunk : rowGroups.stream().flatMap(rowGroup -> ParquetFile.chunk(rowGroup, entry.getKey()).stream()).toList()) {
                stored.add(TupleDomainParquetPredicate.getDomain(entry.getKey(), domain.getType(), chunk.getValueCount(), chunk.getStatistics(), file, DateTimeZone.UTC));
            }
            if (!stored.isEmpty()) {
                entry.setValue(domain.intersect(Domain.union(stored)).simplify(MAX_RANGES));
            }
        }
        return TupleDomain.withColumnDomains(domains);
    }

    TupleDomain<ColumnDescriptor> translate(TupleDomain<Column> filter)
    {
        if (filter.isNone()) {
            return TupleDomain.none();
        }
        Map<ColumnDescriptor, Domain> domains = new HashMap<>();
        for (Map.Entry<Column, Domain> entry : filter.getDomains().orElseThrow().entrySet()) {
            Optional<StoredField> stored = Optional.of(schema);
            for (Field field : entry.getKey().fields()) {
                stored = stored.flatMap(parent -> binder.find(field, parent));
            }
            if (stored.isEmpty() && !entry.getValue().isNullAllowed()) {
                return TupleDomain.none();
            }
            stored.filter(leaf -> leaf.children().isEmpty() && !binder.rebase().applies(leaf))
                    .ifPresent(leaf -> translate(entry.getValue(), leaf).ifPresent(domain -> domains.put(leaf.descriptor(), domain)));
        }
        return TupleDomain.withColumnDomains(domains);
    }

    private static Optional<Domain> translate(Domain domain, StoredField leaf)
    {
        Type type = domain.getType();
        if (FieldBinder.isTimestamp(type) && leaf.annotation() instanceof TimestampLogicalTypeAnnotation) {
            // The reader compares bounds for timestamps without a zone only
            List<Range> ranges = domain.getValues().getRanges().getOrderedRanges().stream().map(StoredFilter::withoutZone).toList();
            return Optional.of(Domain.create(ValueSet.copyOfRanges(TIMESTAMP_MICROS, ranges), domain.isNullAllowed()));
        }
        // Bounds and bloom filters of a narrower type hold other bytes
        if (!leaf.toField().type().equals(type)) {
            return Optional.empty();
        }
        // A bloom filter tells 0.0 from -0.0, and SQL does not
        boolean admitsZero = (type.equals(DOUBLE) && domain.includesNullableValue(0.0)) || (type.equals(REAL) && domain.includesNullableValue(0L));
        return admitsZero && domain.getValues().isDiscreteSet() ? Optional.empty() : Optional.of(domain);
    }

    private static Range withoutZone(Range range)
    {
        long low = range.getLowValue().map(Micros::ofNative).orElse(Long.MIN_VALUE);
        long high = range.getHighValue().map(Micros::ofNative).orElse(Long.MAX_VALUE);
        return Range.range(TIMESTAMP_MICROS, low, range.isLowInclusive(), high, range.isHighInclusive());
    }
}
