package dev.silt.plugin.monitoring;

import com.google.inject.Inject;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import io.trino.spi.catalog.CatalogName;
import jakarta.annotation.PreDestroy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Gives the counters to the server's OpenTelemetry, which reads them whenever it exports.
 */
public final class Telemetry
{
    private final List<BatchCallback> callbacks = new ArrayList<>();
    private final Meter meter;
    private final Attributes catalog;

    @Inject
    public Telemetry(OpenTelemetry telemetry, CatalogName catalogName, TransactionLogAccess log)
    {
        meter = telemetry.getMeter("silt");
        catalog = Attributes.of(AttributeKey.stringKey("trino.catalog"), catalogName.toString());
        gauge("silt.cache.entries", "{snapshot}", log::getCacheEntries);
        gauge("silt.cache.size", "By", log::getCacheBytes);
        counter("silt.cache.hits", "{request}", log::getCacheHits);
        counter("silt.log.loads", "{request}", log::getLogLoads);
        counter("silt.log.updates", "{request}", log::getLogUpdates);
        counter("silt.log.load_time", "ms", log::getLogLoadMillis);
        counter("silt.commits", "{commit}", log::getCommits);
        counter("silt.commit.retries", "{attempt}", log::getCommitRetries);
        counter("silt.commit.rebases", "{commit}", log::getCommitRebases);
        counter("silt.commit.conflicts", "{commit}", log::getCommitConflicts);
    }

    /**
     * The server outlives a catalog that is dropped.
     */
    @PreDestroy
    public void close()
    {
        callbacks.forEach(BatchCallback::close);
    }

    private void counter(String name, String unit, LongSupplier value)
    {
        observe(meter.counterBuilder(name).setUnit(unit).buildObserver(), value);
    }

    private void gauge(String name, String unit, LongSupplier value)
    {
        observe(meter.gaugeBuilder(name).ofLongs().setUnit(unit).buildObserver(), value);
    }

    private void observe(ObservableLongMeasurement measurement, LongSupplier value)
    {
        callbacks.add(meter.batchCallback(() -> measurement.record(value.getAsLong(), catalog), measurement));
    }
}
