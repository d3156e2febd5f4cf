package dev.silt.plugin.catalog.unity;

import com.google.common.collect.ImmutableList;
import com.google.inject.Binder;
import com.google.inject.Module;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.catalog.StoreOpener;

import java.time.InstantSource;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class UnityCatalogModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(UnityConfig.class);
        binder.bind(DeltaCatalog.class).to(UnityCatalog.class).in(SINGLETON);
        newOptionalBinder(binder, StoreOpener.class).setBinding().to(UnityStores.class).in(SINGLETON);
        newOptionalBinder(binder, InstantSource.class).setDefault().toInstance(InstantSource.system());
        ImmutableList.of(UnityClient.class, DeltaApi.class, UnityDirectory.class, UnityCreation.class, CredentialVendor.class).forEach(type -> binder.bind(type).in(SINGLETON));
    }
}
