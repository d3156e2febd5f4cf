package dev.silt.testing.stores;

import com.google.common.collect.ImmutableMap;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;

final class TestLocalStore
        extends StoreContract
{
    @Override
    String newBucket()
            throws IOException
    {
        return "file://" + Files.createTempDirectory(silt.warehouse().getParent(), "disk");
    }

    @Override
    Map<String, String> storeProperties()
    {
        return ImmutableMap.of();
    }
}
