package dev.silt.testing.stores;

import dev.silt.testing.S3Server;

import java.util.Map;

import static java.util.UUID.randomUUID;

final class TestS3Store
        extends StoreContract
{
    @Override
    String newBucket()
    {
        String bucket = randomUUID().toString();
        S3Server.shared().client().createBucket(request -> request.bucket(bucket));
        return "s3://" + bucket;
    }

    @Override
    Map<String, String> storeProperties()
    {
        return S3Server.shared().catalogProperties();
    }
}
