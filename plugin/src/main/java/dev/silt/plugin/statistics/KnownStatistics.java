package dev.silt.plugin.statistics;

import dev.silt.metadata.feature.TableDefinition;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What this server knows of one table's extended statistics.
 *
 * @param checked when storage last showed the file, or that there is none
 * @param obsolete whether the file describes rows that are gone, and is yet to be deleted
 * @param storing what this server's writes added to it before the last attempt to store them began
 * @param recent what they have added since
 */
record KnownStatistics(Optional<StatisticsFile> file, Instant checked, boolean obsolete, Optional<ExtendedStatistics> storing, Optional<ExtendedStatistics> recent)
{
    static final KnownStatistics UNKNOWN = new KnownStatistics(Optional.empty(), Instant.MIN, false, Optional.empty(), Optional.empty());

    private static final Duration RECHECK_AFTER = Duration.ofMinutes(1);
    private static final int BYTES_PER_TABLE = 1024;

    Optional<ExtendedStatistics> total(TableDefinition table)
    {
        return Stream.concat(stored(table).stream(), sum(storing, recent).filter(written -> written.isOf(table)).stream()).reduce(ExtendedStatistics::plus);
    }

    /**
     * To store each of a stream of small writes would add many requests, for no better plans.
     */
    boolean isWorthStoring(TableDefinition table)
    {
        return total(table).filter(total -> stored(table).map(total::hasOutgrown).orElse(true)).isPresent();
    }

    boolean isFresh()
    {
        return checked.plus(RECHECK_AFTER).isAfter(Instant.now());
    }

    KnownStatistics withFile(Optional<StatisticsFile> newFile)
    {
        return new KnownStatistics(newFile, Instant.now(), obsolete, storing, recent);
    }

    KnownStatistics plus(ExtendedStatistics written)
    {
        return new KnownStatistics(file, checked, obsolete, storing, sum(recent, Optional.of(written)));
    }

    KnownStatistics discarded()
    {
        return new KnownStatistics(file, checked, true, Optional.empty(), Optional.empty());
    }

    KnownStatistics afterDeleting()
    {
        return new KnownStatistics(Optional.empty(), Instant.now(), false, storing, recent);
    }

    KnownStatistics beforeStoring()
    {
        return new KnownStatistics(file, checked, obsolete, sum(storing, recent), Optional.empty());
    }

    KnownStatistics afterStoring(Optional<StatisticsFile> newFile)
    {
        return new KnownStatistics(newFile, newFile.isPresent() ? Instant.now() : Instant.MIN, obsolete, Optional.empty(), recent);
    }

    long retainedBytes()
    {
        return BYTES_PER_TABLE + Stream.of(file.flatMap(StatisticsFile::content), storing, recent).flatMap(Optional::stream).mapToLong(ExtendedStatistics::retainedBytes).sum();
    }

    private Optional<ExtendedStatistics> stored(TableDefinition table)
    {
        return file.filter(_ -> !obsolete).flatMap(found -> found.contentFor(table));
    }

    private static Optional<ExtendedStatistics> sum(Optional<ExtendedStatistics> earlier, Optional<ExtendedStatistics> later)
    {
        return Stream.concat(earlier.stream(), later.stream()).reduce((first, second) -> first.identity().equals(second.identity()) ? first.plus(second) : second);
    }
}
