package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableMap;

import java.io.IOException;
import java.util.Map;

final class TestGlue
        extends MetastoreContract
{
    @Override
    protected Map<String, String> catalogProperties()
            throws IOException, InterruptedException
    {
        return ImmutableMap.<String, String>builder()
                .putAll(GlueServer.shared().catalogProperties())
                .put("hive.metastore.glue.default-warehouse-dir", "file://" + newFolder())
                .buildOrThrow();
    }
}
