package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableMap;

import java.io.IOException;
import java.util.Map;

final class TestThriftMetastore
        extends MetastoreContract
{
    @Override
    protected Map<String, String> catalogProperties()
            throws IOException, InterruptedException
    {
        // With no hive.metastore, as most catalog files have it
        return ImmutableMap.of("hive.metastore.uri", HiveServer.shared().uri());
    }
}
