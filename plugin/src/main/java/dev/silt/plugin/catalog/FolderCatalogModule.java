package dev.silt.plugin.catalog;

import com.google.inject.Binder;
import com.google.inject.Module;

import static com.google.inject.Scopes.SINGLETON;

public final class FolderCatalogModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        binder.bind(DeltaCatalog.class).to(FolderCatalog.class).in(SINGLETON);
    }
}
