package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableMap;

import java.util.Map;

final class TestFolderContract
        extends CatalogContract
{
    @Override
    protected Map<String, String> catalogProperties()
    {
        return ImmutableMap.of("delta.warehouse", "file://" + newFolder());
    }
}
