package dev.silt.testing.stores;

import java.util.Map;

final class TestAzureStore
        extends StoreContract
{
    @Override
    String newBucket()
    {
        return Azurite.shared().newContainer();
    }

    @Override
    Map<String, String> storeProperties()
    {
        return Azurite.shared().catalogProperties();
    }
}
