package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.testing.server.PropertiesFile;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** A competitor, and its configuration. All take their engine and JVM settings from the shipped etc folder. */
enum Side
{
    SILT,
    PEER,
    TUNED;

    static final String CATALOG = "delta";
    /** Silt's second catalog, whose cache is too small for a large table. */
    static final String SMALL_CACHE_CATALOG = "small_cache";
    static final int SMALL_CACHE_MEGABYTES = 128;
    /** Each side's catalog whose storage requests take as long as S3's. */
    static final String DISTANT_CATALOG = "distant";

    String label()
    {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Writes this side's etc folder inside {@code folder}, and returns it. */
    Path configure(Path shipped, Path folder, URI storage, URI distantStorage, Map<String, String> siltProperties)
            throws IOException
    {
        Path etc = Files.createDirectories(folder.resolve("configuration/catalog")).getParent();
        for (String file : ImmutableList.of("node.properties", "catalog/tpch.properties")) {
            Files.copy(shipped.resolve(file), etc.resolve(file));
        }
        for (String file : ImmutableList.of("jvm.config", "config.properties")) {
            Files.write(etc.resolve(file), Lists.transform(Files.readAllLines(shipped.resolve(file)), line -> this == SILT ? line : Peer.renameSetting(line)));
        }

        Map<String, Map<String, String>> catalogs = new HashMap<>();
        catalogs.put(CATALOG, catalog(folder, storage, siltProperties));
        catalogs.put(DISTANT_CATALOG, catalog(folder, distantStorage, siltProperties));
        if (this == SILT) {
            catalogs.put(SMALL_CACHE_CATALOG, catalog(folder, storage, siltProperties));
            catalogs.get(SMALL_CACHE_CATALOG).put("delta.metadata.cache-max-retained-size", SMALL_CACHE_MEGABYTES + "MB");
        }
        for (Map.Entry<String, Map<String, String>> catalog : catalogs.entrySet()) {
            PropertiesFile.write(etc.resolve("catalog/" + catalog.getKey() + ".properties"), catalog.getValue());
        }
        return etc;
    }

    private Map<String, String> catalog(Path folder, URI storage, Map<String, String> siltProperties)
    {
        Map<String, String> catalog = new HashMap<>();
        catalog.put("delta.vacuum.min-retention", "0s");
        catalog.put("s3.endpoint", storage.toString());
        catalog.put("s3.region", Minio.REGION);
        catalog.put("s3.path-style-access", "true");
        catalog.put("s3.aws-access-key", Minio.ACCESS_KEY);
        catalog.put("s3.aws-secret-key", Minio.SECRET_KEY);
        catalog.put("delta.register-table-procedure.enabled", "true");
        catalog.put("delta.deletion-vectors-enabled", "true");
        if (this == SILT) {
            catalog.put("connector.name", "silt");
            catalog.put("fs.s3.enabled", "true");
            catalog.put("delta.warehouse", Bucket.url(Bucket.scratchPrefix()));
            catalog.putAll(siltProperties);
        }
        else {
            catalog.put("connector.name", "delta_lake");
            catalog.put("fs.native-s3.enabled", "true");
            catalog.put("fs.native-local.enabled", "true");
            catalog.put("local.location", folder.toString());
            catalog.put("hive.metastore", "file");
            catalog.put("hive.metastore.catalog.dir", "local:///metastore-" + storage.getPort());
        }
        if (this == TUNED) {
            catalog.put("delta.checkpoint-filtering.enabled", "false");
            catalog.put("delta.metadata.live-files.cache-size", "4GB");
            catalog.put("delta.dynamic-filtering.wait-timeout", "10s");
        }
        return catalog;
    }
}
