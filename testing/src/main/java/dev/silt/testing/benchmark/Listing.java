package dev.silt.testing.benchmark;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.math.Quantiles;
import dev.silt.metadata.DeltaTable;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.snapshot.Snapshot;
import io.delta.kernel.ScanBuilder;
import io.delta.kernel.Table;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.utils.CloseableIterator;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.apache.hadoop.conf.Configuration;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Supplier;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;

/**
 * A row of the benchmark that races the Java API against Delta Kernel, in this process and on a local copy of the log.
 *
 * @param warm whether each side keeps the object that it opened the table with
 * @param filtered whether only the files that may hold one customer's rows are listed
 */
record Listing(KeyedTable table, boolean warm, boolean filtered)
        implements Contest
{
    // Few files have a customer this low
    private static final long CUSTOMER = 50;

    static List<Listing> all(KeyedTable table)
    {
        return ImmutableList.of(new Listing(table, false, true), new Listing(table, true, true), new Listing(table, false, false), new Listing(table, true, false));
    }

    @Override
    public String name()
    {
        return "java-" + (warm ? "warm" : "cold") + (filtered ? "-filtered" : "-all");
    }

    @Override
    public Goal goal()
    {
        return new Goal.Faster(warm ? 50 : 3);
    }

    @Override
    public String describe()
    {
        return "The path and size of each file" + (filtered ? " that may hold customer = " + CUSTOMER : "");
    }

    Outcome run(Method method, Bucket store)
            throws IOException
    {
        String folder = store.downloadLog(store.generated(table)).toString();
        Supplier<DeltaTable> silt = opened(() -> DeltaTable.open(folder));
        Engine engine = DefaultEngine.create(new Configuration());
        Supplier<Table> kernel = opened(() -> Table.forPath(engine, folder));
        Map<Side, Supplier<LongSummaryStatistics>> sides = ImmutableMap.of(Side.SILT, () -> list(silt.get()), Side.PEER, () -> list(engine, kernel.get()));

        for (Supplier<LongSummaryStatistics> side : sides.values()) {
            Instant end = Instant.now().plus(method.warmUp(goal()).dividedBy(2));
            do {
                var _ = side.get();
            }
            while (Instant.now().isBefore(end));
        }
        ListMultimap<Side, Double> seconds = ArrayListMultimap.create();
        ListMultimap<Side, List<String>> answers = ArrayListMultimap.create();
        for (int run = 0; run < method.repetitions; run++) {
            sides.forEach((side, listing) -> {
                // Neither side pays for the other's garbage, or for the compression that follows Silt's first listing
                sleepUninterruptibly(Duration.ofMillis(warm ? 0 : 750));
                System.gc();
                long start = System.nanoTime();
                LongSummaryStatistics files = listing.get();
                seconds.put(side, (System.nanoTime() - start) / 1e9);
                answers.put(side, ImmutableList.of(files.toString()));
            });
        }
        return new Outcome(
                Maps.toMap(sides.keySet(), side -> new Measurement(Quantiles.median().compute(seconds.get(side)), 0, new Measurement.Heap(0, 0, 0), answers.get(side))),
                ImmutableMap.of(),
                ImmutableSet.of());
    }

    private <T> Supplier<T> opened(Supplier<T> open)
    {
        return warm ? Suppliers.memoize(open::get) : open;
    }

    private LongSummaryStatistics list(DeltaTable silt)
    {
        Snapshot snapshot = silt.latest();
        Column customer = snapshot.schema().column("customer").orElseThrow();
        LongSummaryStatistics files = new LongSummaryStatistics();
        silt.files(snapshot, filtered ? TupleDomain.withColumnDomains(ImmutableMap.of(customer, Domain.singleValue(customer.type(), CUSTOMER))) : TupleDomain.all())
                .drain(file -> files.accept(file.size() + file.path().length()));
        return files;
    }

    private LongSummaryStatistics list(Engine engine, Table kernel)
    {
        ScanBuilder scan = kernel.getLatestSnapshot(engine).getScanBuilder();
        if (filtered) {
            scan = scan.withFilter(new Predicate("=", new io.delta.kernel.expressions.Column("customer"), Literal.ofLong(CUSTOMER)));
        }
        LongSummaryStatistics files = new LongSummaryStatistics();
        try (CloseableIterator<FilteredColumnarBatch> batches = scan.build().getScanFiles(engine)) {
            // The add's own fields, since a FileStatus would cost Kernel a URI for each file
            batches.forEachRemaining(batch -> batch.getRows().forEachRemaining(row -> {
                Row add = row.getStruct(row.getSchema().indexOf("add"));
                files.accept(add.getLong(add.getSchema().indexOf("size")) + add.getString(add.getSchema().indexOf("path")).length());
            }));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }
}
