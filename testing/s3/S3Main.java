import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import org.gaul.s3proxy.AuthenticationType;
import org.gaul.s3proxy.PutOptions2;
import org.gaul.s3proxy.S3Proxy;
import org.jclouds.ContextBuilder;
import org.jclouds.blobstore.BlobStore;
import org.jclouds.blobstore.BlobStoreContext;
import org.jclouds.blobstore.domain.Blob;
import org.jclouds.blobstore.domain.BlobMetadata;
import org.jclouds.blobstore.options.PutOptions;
import org.jclouds.blobstore.util.ForwardingBlobStore;
import org.jclouds.http.HttpResponse;
import org.jclouds.http.HttpResponseException;
import org.slf4j.LoggerFactory;

import java.io.OutputStream;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * S3Proxy with its objects in memory, until standard input ends. Its arguments are the endpoint, a bucket that enforces
 * conditional puts, and one that ignores them. Any access key is valid, with the secret key that adds "-secret" to it.
 */
public final class S3Main
{
    private S3Main() {}

    public static void main(String[] arguments)
            throws Exception
    {
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.WARN);
        BlobStore memory = ContextBuilder.newBuilder("transient").credentials("", "").build(BlobStoreContext.class).getBlobStore();
        memory.createContainerInLocation(null, arguments[1]);
        memory.createContainerInLocation(null, arguments[2]);
        BlobStore store = new Conditions(memory, arguments[2]);

        S3Proxy proxy = S3Proxy.builder()
                .blobStore(store)
                .endpoint(URI.create(arguments[0]))
                .awsAuthentication(AuthenticationType.AWS_V4, "silt", "silt-secret")
                // Such as a session token
                .ignoreUnknownHeaders(true)
                .build();
        proxy.setBlobStoreLocator((accessKey, _, _) -> Map.entry(accessKey + "-secret", store));
        proxy.start();
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    /**
     * S3Proxy checks a put's condition by looking the object up first, so that two racing puts can both pass. This checks again under a lock.
     */
    private static final class Conditions
            extends ForwardingBlobStore
    {
        private final String carelessBucket;

        Conditions(BlobStore delegate, String carelessBucket)
        {
            super(delegate);
            this.carelessBucket = carelessBucket;
        }

        @Override
        public BlobMetadata blobMetadata(String bucket, String key)
        {
            boolean hidden = bucket.equals(carelessBucket) && StackWalker.getInstance().walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("handlePutBlob")));
            return hidden ? null : super.blobMetadata(bucket, key);
        }

        @Override
        public String putBlob(String bucket, Blob blob, PutOptions options)
        {
            String tag = putOnCondition(bucket, blob, options);
            // A test holds back these replies by putting an object of that name
            while (blob.getMetadata().getName().matches("(?!.*_delta_log).*\\.(parquet|bin)") && blobExists(bucket, "hold")) {
                LockSupport.parkNanos(20_000_000);
            }
            return tag;
        }

        private String putOnCondition(String bucket, Blob blob, PutOptions options)
        {
            if (bucket.equals(carelessBucket) || !(options instanceof PutOptions2 conditions && "*".equals(conditions.getIfNoneMatch()))) {
                return super.putBlob(bucket, blob, options);
            }
            synchronized (this) {
                if (blobExists(bucket, blob.getMetadata().getName())) {
                    throw new HttpResponseException("The object exists", null, HttpResponse.builder().statusCode(412).build());
                }
                return super.putBlob(bucket, blob, options);
            }
        }
    }
}
