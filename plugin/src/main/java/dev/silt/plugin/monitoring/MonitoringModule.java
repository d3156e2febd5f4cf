package dev.silt.plugin.monitoring;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provider;
import io.trino.plugin.base.jmx.ObjectNameGeneratorConfig;
import io.trino.spi.catalog.CatalogName;
import org.weakref.jmx.ObjectNameBuilder;

import static com.google.inject.Scopes.SINGLETON;
import static java.util.Objects.requireNonNullElse;
import static org.weakref.jmx.guice.ExportBinder.newExporter;

public final class MonitoringModule
        implements Module
{
    // That of Trino's own connector, which dashboards name
    private static final String DOMAIN_BASE = "trino.plugin.deltalake";

    @Override
    public void configure(Binder binder)
    {
        binder.bind(TransactionLogAccess.class).in(SINGLETON);
        binder.bind(Telemetry.class).asEagerSingleton();

        Provider<CatalogName> catalog = binder.getProvider(CatalogName.class);
        Provider<ObjectNameGeneratorConfig> config = binder.getProvider(ObjectNameGeneratorConfig.class);
        newExporter(binder).export(TransactionLogAccess.class).as(_ -> new ObjectNameBuilder(requireNonNullElse(config.get().getDomainBase(), DOMAIN_BASE) + ".transactionlog")
                .withProperty("type", TransactionLogAccess.class.getSimpleName())
                .withProperty("name", catalog.get().toString())
                .withProperty("catalog", catalog.get().toString())
                .build());
    }
}
