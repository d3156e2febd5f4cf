package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableMap;

import java.util.Map;

final class TestFileMetastore
        extends MetastoreContract
{
    @Override
    protected Map<String, String> catalogProperties()
    {
        return ImmutableMap.of("hive.metastore", "file", "hive.metastore.catalog.dir", "local://" + newFolder());
    }
}
