package dev.silt.metadata.expression;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.expression.Node.Invocation;
import dev.silt.metadata.expression.ValueType.Kind;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.Micros;
import dev.silt.metadata.schema.TableSchema;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.SortedRangeSet;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.Iterables.getOnlyElement;
import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.addExact;
import static java.lang.Math.floorDiv;
import static java.lang.Math.multiplyExact;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * Turns a filter on a column into one on the partition columns that are generated from it.
 */
public final class GeneratedFilters
{
    private static final long HOUR = TimeUnit.HOURS.toMicros(1);
    // The log does not say in which zone a writer took the date of a timestamp
    private static final long ZONE_MARGIN = SECONDS.toMicros(ZoneOffset.MAX.getTotalSeconds());
    private static final int MAX_RANGES = 100;
    private static final int MAX_STEPS = 750;
    // Texts of these patterns sort like the times, while the year has four digits
    private static final Pattern SORTED_PATTERN = Pattern.compile("yyyy([-/_]?MM([-/_]?dd([-/_ ]?HH)?)?)?");
    private static final Range FOUR_DIGIT_YEARS = Range.range(BIGINT, Micros.of(Micros.parseTimestamp("0001-01-01")), true, Micros.of(Micros.parseTimestamp("9999-12-01")), true);

    private final Column source;
    private final Column partition;
    private final Node node;
    private final Term term;

    private GeneratedFilters(Column source, Column partition, Node node)
    {
        this.source = source;
        this.partition = partition;
        this.node = node;
        TableSchema single = new TableSchema(ImmutableList.of(Field.of("source", source.field().kind())), ImmutableList.of(), ColumnMapping.NONE);
        this.term = new Binder(single, Instant.EPOCH).bind(withSource(node));
    }

    /**
     * A filter on generated partition columns that every row matching {@code filter} satisfies.
     */
    public static TupleDomain<Column> derive(TableSchema schema, TupleDomain<Column> filter)
    {
        Map<Column, Domain> domains = filter.getDomains().orElse(ImmutableMap.of());
        ImmutableMap.Builder<Column, Domain> derived = ImmutableMap.builder();
        for (Column partition : domains.isEmpty() ? ImmutableList.<Column>of() : schema.partitionColumns()) {
            derive(schema, partition, domains).ifPresent(domain -> derived.put(partition, domain));
        }
        return TupleDomain.withColumnDomains(derived.buildKeepingLast());
    }

    private static Optional<Domain> derive(TableSchema schema, Column partition, Map<Column, Domain> domains)
    {
        try {
            return SparkExpression.generationText(partition.root()).flatMap(text -> {
                Set<Column> sources = SparkExpression.columns(schema, text);
                if (sources.size() != 1 || !domains.containsKey(getOnlyElement(sources))) {
                    return Optional.empty();
                }
                Column source = getOnlyElement(sources);
                return new GeneratedFilters(source, partition, Parser.parse(text)).derive(domains.get(source).simplify(MAX_RANGES));
            });
        }
        catch (RuntimeException _) {
            // An expression outside the subset, or a bound at the end of its type: the filter only saves work
            return Optional.empty();
        }
    }

    private Optional<Domain> derive(Domain domain)
    {
        ValueType type = ValueType.of(source.field());
        ValueType result = ValueType.of(partition.root());
        if (!term.type().equals(result) && !(term.type().isIntegral() && result.isIntegral())) {
            return Optional.empty();
        }
        Function<Range, List<Range>> image;
        if (type.isTime()) {
            image = timeImage().orElse(null);
        }
        else {
            image = (node instanceof Node.Reference && type.isAtomic() && !type.isFloating()) || (type.kind() == Kind.STRING && isPrefix(node)) ? this::sortedImage : null;
        }
        if (image == null) {
            return Optional.empty();
        }
        ValueSet values = SortedRangeSet.copyOf(partition.type(), domain.getValues().getRanges().getOrderedRanges().stream().flatMap(range -> image.apply(range).stream()).toList());
        // An empty partition value is stored as NULL
        boolean empty = (result.kind() == Kind.STRING || result.kind() == Kind.BINARY) && values.containsValue(EMPTY_SLICE);
        return Optional.of(Domain.create(values, domain.isNullAllowed() || empty));
    }

    private List<Range> sortedImage(Range range)
    {
        UnaryOperator<Object> function = value -> {
            checkArgument(!(source.type() instanceof VarcharType) || Utf8.isWellFormed(((Slice) value).getBytes()), "Not text");
            return evaluate(value);
        };
        return between(range.getLowValue().map(function), range.getHighValue().map(function));
    }

    private Optional<Function<Range, List<Range>>> timeImage()
    {
        if (isTruncation(node)) {
            return Optional.of(range -> sortedTimeImage(localTimes(range)));
        }
        if (!(node instanceof Invocation call) || call.arguments().isEmpty() || !isTruncation(call.arguments().getFirst())) {
            return Optional.empty();
        }
        return switch (call.name()) {
            case "year" -> Optional.of(range -> sortedTimeImage(localTimes(range)));
            case "quarter", "month", "weekofyear", "day", "dayofmonth", "dayofweek", "weekday", "dayofyear" -> Optional.of(range -> steppedImage(localTimes(range), MICROSECONDS_PER_DAY));
            case "hour" -> Optional.of(range -> steppedImage(localTimes(range), HOUR));
            case "date_format" -> call.arguments().getLast() instanceof Node.Literal(_, Slice pattern) ? formattedImage(pattern.toStringUtf8()) : Optional.empty();
            default -> Optional.empty();
        };
    }

    private Optional<Function<Range, List<Range>>> formattedImage(String pattern)
    {
        if (SORTED_PATTERN.matcher(pattern).matches()) {
            return Optional.of(range -> {
                Range times = localTimes(range);
                List<Range> image = new ArrayList<>(times.intersect(FOUR_DIGIT_YEARS).map(this::sortedTimeImage).orElse(ImmutableList.of()));
                if (!FOUR_DIGIT_YEARS.contains(times)) {
                    // Other years begin with a sign, or lie at the two ends
                    image.add(Range.lessThan(VARCHAR, utf8Slice("0001")));
                    image.add(Range.greaterThanOrEqual(VARCHAR, utf8Slice("9999")));
                }
                return image;
            });
        }
        if (CharMatcher.anyOf("msS").matchesAnyOf(pattern)) {
            return Optional.empty();
        }
        return Optional.of(range -> steppedImage(localTimes(range), CharMatcher.anyOf("Hha").matchesAnyOf(pattern) ? HOUR : MICROSECONDS_PER_DAY));
    }

    /**
     * The times, in microseconds, that a writer's clock may have shown for the values in a range.
     */
    private Range localTimes(Range range)
    {
        boolean date = source.type().equals(DATE);
        long unit = date ? MICROSECONDS_PER_DAY : 1;
        long margin = source.type() instanceof TimestampWithTimeZoneType ? ZONE_MARGIN : 0;
        // A local time that the writer's zone skips moves forward, by a day at most
        long skipped = margin == 0 && passesThroughZone(node) ? MICROSECONDS_PER_DAY : 0;
        long low = range.getLowValue()
                .map(value -> addExact(multiplyExact(addExact(Micros.ofNative(value), range.isLowInclusive() ? 0 : 1), unit), -margin))
                .orElse(Long.MIN_VALUE);
        long high = range.getHighValue()
                .map(value -> addExact(multiplyExact(addExact(Micros.ofNative(value), range.isHighInclusive() ? 0 : -1), unit), margin + skipped))
                .orElse(Long.MAX_VALUE);
        return Range.range(BIGINT, low, true, Math.max(low, high), true);
    }

    private List<Range> sortedTimeImage(Range times)
    {
        return between(
                times.getLowValue().map(Long.class::cast).filter(time -> time != Long.MIN_VALUE).map(time -> inAnyZone(evaluateAt(time), -ZONE_MARGIN)),
                times.getHighValue().map(Long.class::cast).filter(time -> time != Long.MAX_VALUE).map(time -> inAnyZone(evaluateAt(time), ZONE_MARGIN)));
    }

    // A truncated local time goes back through the writer's zone to become a timestamp
    private Object inAnyZone(Object value, long margin)
    {
        return value instanceof LongTimestampWithTimeZone time && !(node instanceof Node.Reference) ? Micros.toNative(partition.type(), addExact(Micros.of(time), margin)) : value;
    }

    /**
     * For a function that repeats, and changes only from one step to the next.
     */
    private List<Range> steppedImage(Range times, long step)
    {
        long first = floorDiv((long) times.getLowBoundedValue(), step);
        long last = floorDiv((long) times.getHighBoundedValue(), step);
        if (last - first > MAX_STEPS) {
            return ImmutableList.of(Range.all(partition.type()));
        }
        return LongStream.rangeClosed(first, last).mapToObj(index -> evaluateAt(multiplyExact(index, step))).distinct().map(value -> Range.equal(partition.type(), value)).toList();
    }

    private List<Range> between(Optional<Object> low, Optional<Object> high)
    {
        Type type = partition.type();
        Range above = low.map(value -> Range.greaterThanOrEqual(type, value)).orElseGet(() -> Range.all(type));
        Range below = high.map(value -> Range.lessThanOrEqual(type, value)).orElseGet(() -> Range.all(type));
        return ImmutableList.of(above.intersect(below).orElseThrow());
    }

    private Object evaluateAt(long micros)
    {
        return evaluate(source.type().equals(DATE) ? (Object) floorDiv(micros, MICROSECONDS_PER_DAY) : Micros.toNative(source.type(), micros));
    }

    private Object evaluate(Object value)
    {
        return Values.toNative(partition.type(), requireNonNull(term.at(new Page(writeNativeValue(source.type(), value)), 0)));
    }

    /**
     * Whether the node is the source, or the source cut to a coarser unit.
     */
    private static boolean isTruncation(Node node)
    {
        return switch (node) {
            case Node.Reference _ -> true;
            case Node.Cast cast -> cast.type().kind() == Kind.DATE && isTruncation(cast.value());
            case Invocation(String name, List<Node> arguments, _) ->
                    (name.equals("trunc") && isTruncation(arguments.getFirst())) || (name.equals("date_trunc") && isTruncation(arguments.getLast()));
            case Node.Literal _ -> false;
        };
    }

    private static boolean passesThroughZone(Node node)
    {
        return switch (node) {
            case Node.Cast cast -> passesThroughZone(cast.value());
            case Invocation(String name, List<Node> arguments, _) -> name.equals("date_format") || name.equals("date_trunc") || arguments.stream().anyMatch(GeneratedFilters::passesThroughZone);
            default -> false;
        };
    }

    private static boolean isPrefix(Node node)
    {
        if (!(node instanceof Invocation(String name, List<Node> arguments, _)) || !(arguments.getFirst() instanceof Node.Reference) || !(arguments.getLast() instanceof Node.Literal)) {
            return false;
        }
        return name.equals("left") || ((name.equals("substring") || name.equals("substr")) && arguments.get(1) instanceof Node.Literal(_, Long start) && (start == 0 || start == 1));
    }

    // The source may be a nested field, and is evaluated here as a page of its own
    private static Node withSource(Node node)
    {
        return switch (node) {
            case Node.Reference _ -> new Node.Reference(ImmutableList.of("source"));
            case Node.Cast cast -> new Node.Cast(withSource(cast.value()), cast.type(), cast.orNull(), cast.depth());
            case Invocation call -> new Invocation(call.name(), call.arguments().stream().map(GeneratedFilters::withSource).toList(), call.depth());
            case Node.Literal _ -> node;
        };
    }
}
