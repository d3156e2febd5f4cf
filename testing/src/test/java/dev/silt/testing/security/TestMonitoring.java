package dev.silt.testing.security;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.silt.plugin.monitoring.Telemetry;
import dev.silt.plugin.monitoring.TransactionLogAccess;
import dev.silt.testing.SqlTest;
import dev.silt.testing.TestingSilt;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.trino.spi.catalog.CatalogName;
import org.junit.jupiter.api.Test;

import javax.management.JMException;
import javax.management.ObjectName;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

final class TestMonitoring
        extends SqlTest
{
    @Test
    void jmxAndOpenTelemetryCountHitsLoadsCommitsRetriesAndConflicts()
            throws JMException
    {
        String table = create("AS SELECT 1 id, 1 amount");
        silt.createCatalog("watched", ImmutableMap.of("delta.extended-statistics.collect-on-write", "false"));
        execute("TABLE watched.test." + table);
        execute("TABLE watched.test." + table);
        execute("INSERT INTO %s VALUES (2, 1)", table);
        execute("TABLE watched.test." + table);
        assertThat(attributes("LogLoads", "CacheHits", "LogUpdates", "CacheEntries", "MetadataCacheStats.RequestCount")).containsExactly(1L, 1L, 1L, 1L, 3L);
        assertThat(attributes("MetadataCacheStats.MissRate", "DataFileMetadataCacheStats.MissRate")).containsOnly(2.0 / 3);

        silt.interrupting(table, TestingSilt::isCommit, () -> execute("INSERT INTO %s VALUES (3, 1)", table), () -> execute("INSERT INTO watched.test.%s VALUES (4, 1)", table));
        silt.interrupting(table, TestingSilt::isCommit, () -> execute("ALTER TABLE %s ADD COLUMN other bigint", table),
                () -> assertFails("UPDATE watched.test.%s SET amount = 2", table).hasErrorCode(TRANSACTION_CONFLICT));
        assertThat(attributes("Commits", "CommitRetries", "CommitRebases", "CommitConflicts")).containsExactly(1L, 2L, 0L, 1L);

        InMemoryMetricReader reader = InMemoryMetricReader.create();
        try (OpenTelemetrySdk sdk = OpenTelemetrySdk.builder().setMeterProvider(SdkMeterProvider.builder().registerMetricReader(reader).build()).build()) {
            Telemetry telemetry = new Telemetry(sdk, new CatalogName("watched"), silt.instance("watched", TransactionLogAccess.class));
            Map<String, LongPointData> points = reader.collectAllMetrics().stream()
                    .collect(toImmutableMap(MetricData::getName, metric -> (LongPointData) Iterables.getOnlyElement(metric.getData().getPoints())));
            assertThat(Stream.of("cache.hits", "cache.size", "log.loads", "log.updates", "commits", "commit.retries", "commit.conflicts").<Object>map(name -> points.get("silt." + name).getValue()))
                    .isEqualTo(attributes("CacheHits", "CacheBytes", "LogLoads", "LogUpdates", "Commits", "CommitRetries", "CommitConflicts"))
                    .doesNotContain(0L);
            assertThat(points.get("silt.commits").getAttributes().get(AttributeKey.stringKey("trino.catalog"))).isEqualTo("watched");
            telemetry.close();
            assertThat(reader.collectAllMetrics()).isEmpty();
        }
    }

    private static List<Object> attributes(String... names)
            throws JMException
    {
        ObjectName bean = new ObjectName("trino.plugin.deltalake.transactionlog:type=TransactionLogAccess,name=watched,catalog=watched");
        return ManagementFactory.getPlatformMBeanServer().getAttributes(bean, names).asList().stream().map(javax.management.Attribute::getValue).toList();
    }
}
