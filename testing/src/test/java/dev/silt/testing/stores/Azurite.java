package dev.silt.testing.stores;

import com.azure.core.http.policy.BeforeRetryPolicyProvider;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.util.UrlBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.sun.net.httpserver.HttpServer;
import dev.silt.testing.Prerequisites;
import dev.silt.testing.Scratch;
import dev.silt.testing.server.ChildProcess;
import dev.silt.testing.server.Ports;
import io.trino.filesystem.Location;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Map;
import java.util.ServiceLoader;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.UUID.randomUUID;

/**
 * Microsoft's emulator of blob storage, on 127.0.0.1, in a process that ends with this one.
 */
public final class Azurite
{
    private static final String ACCOUNT = "silt";
    private static final String ENDPOINT = "localhost";
    private static final String KEY = Base64.getEncoder().encodeToString("not a secret".getBytes(UTF_8));

    private static Azurite shared;

    private final int port = Ports.free();
    private final HttpServer flatNamespace;

    /**
     * Trino's client takes neither a port nor plain HTTP. Azure's library loads this as a service, and it sends the client's requests to the emulator.
     */
    public static final class Route
            implements BeforeRetryPolicyProvider
    {
        @Override
        public HttpPipelinePolicy create()
        {
            return (context, next) -> {
                UrlBuilder url = UrlBuilder.parse(context.getHttpRequest().getUrl());
                if (url.getHost().endsWith("." + ENDPOINT)) {
                    int target = url.getHost().contains(".dfs.") ? shared().flatNamespace.getAddress().getPort() : shared().port;
                    context.getHttpRequest().setUrl(url.setScheme("http").setHost("127.0.0.1").setPort(target).setPath("/" + ACCOUNT + url.getPath()).toString());
                }
                return next.process();
            };
        }
    }

    private Azurite()
            throws IOException, InterruptedException
    {
        checkState(ServiceLoader.load(BeforeRetryPolicyProvider.class).stream().anyMatch(provider -> provider.type() == Route.class), "The route to Azurite is not installed");
        ChildProcess process = ChildProcess.start(
                "azurite",
                Scratch.newFolder("azurite"),
                ImmutableList.of(Prerequisites.program("azurite-blob").toString(), "--blobHost", "127.0.0.1", "--blobPort", Integer.toString(port),
                        "--inMemoryPersistence", "--skipApiVersionCheck", "--disableTelemetry"),
                ImmutableMap.of("AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY));
        ChildProcess.awaitReady(ImmutableList.of(process), () -> Files.readString(process.log()).contains("successfully listens"));

        // Azurite lacks the Data Lake API, through which the client asks whether an account has a hierarchical namespace
        flatNamespace = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        flatNamespace.createContext("/", exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().add("x-ms-error-code", "HierarchicalNamespaceNotEnabled");
                exchange.sendResponseHeaders(400, -1);
            }
        });
        flatNamespace.start();
    }

    public static synchronized Azurite shared()
    {
        try {
            if (shared == null) {
                shared = new Azurite();
            }
            return shared;
        }
        catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public Map<String, String> catalogProperties()
    {
        return ImmutableMap.of("fs.azure.enabled", "true", "azure.auth-type", "ACCESS_KEY", "azure.access-key", KEY, "azure.endpoint", ENDPOINT);
    }

    /**
     * Returns its URL.
     */
    public String newContainer()
    {
        String url = "abfs://%s@%s.dfs.%s".formatted(randomUUID(), ACCOUNT, ENDPOINT);
        container(url).create();
        return url;
    }

    /**
     * A shared access signature for the container of a URL.
     */
    public String signature(String url, String permissions)
    {
        return container(url).generateSas(new BlobServiceSasSignatureValues(OffsetDateTime.now(ZoneOffset.UTC).plusHours(1), BlobContainerSasPermission.parse(permissions)));
    }

    private BlobContainerClient container(String url)
    {
        return new BlobContainerClientBuilder()
                .endpoint("http://127.0.0.1:%s/%s".formatted(port, ACCOUNT))
                .credential(new StorageSharedKeyCredential(ACCOUNT, KEY))
                .containerName(Location.of(url + "/").userInfo().orElseThrow())
                .buildClient();
    }
}
