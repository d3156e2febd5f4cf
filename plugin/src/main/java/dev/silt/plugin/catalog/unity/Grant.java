package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.storage.TableRoot;
import io.trino.filesystem.Location;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.filesystem.azure.AzureFileSystemConstants.EXTRA_CREDENTIALS_AZURE_SAS_TOKEN_PREFIX;
import static io.trino.filesystem.gcs.GcsFileSystemConstants.EXTRA_CREDENTIALS_GCS_OAUTH_TOKEN_PROPERTY;
import static io.trino.filesystem.s3.S3FileSystemConstants.EXTRA_CREDENTIALS_ACCESS_KEY_PROPERTY;
import static io.trino.filesystem.s3.S3FileSystemConstants.EXTRA_CREDENTIALS_SECRET_KEY_PROPERTY;
import static io.trino.filesystem.s3.S3FileSystemConstants.EXTRA_CREDENTIALS_SESSION_TOKEN_PROPERTY;

/**
 * Vended credentials for the files under one prefix.
 *
 * @param secrets as Trino's file systems take them from an identity
 */
record Grant(TableRoot prefix, Map<String, String> secrets, Optional<Instant> expiry)
{
    static Grant fromDeltaApi(JsonNode credential, String action)
    {
        return of(
                UnityLocations.fromUri(UnityClient.field(credential, "prefix", action).asText(), action),
                Lists.transform(ImmutableList.of("s3.access-key-id", "s3.secret-access-key", "s3.session-token", "azure.sas-token", "gcs.oauth-token"), credential.path("config")::path),
                credential.path("expiration-time-ms"),
                action);
    }

    static Grant fromClassicApi(TableRoot root, JsonNode credential, String action)
    {
        JsonNode aws = credential.path("aws_temp_credentials");
        return of(
                root,
                ImmutableList.of(
                        aws.path("access_key_id"), aws.path("secret_access_key"), aws.path("session_token"),
                        credential.at("/azure_user_delegation_sas/sas_token"), credential.at("/gcp_oauth_token/oauth_token")),
                credential.path("expiration_time"),
                action);
    }

    boolean covers(Location location)
    {
        return (TableRoot.withPlainScheme(location.toString()) + "/").startsWith(TableRoot.withPlainScheme(prefix.url()) + "/");
    }

    @Override
    public String toString()
    {
        return "credentials for " + prefix;
    }

    /**
     * @param values an S3 key, its secret and its token, an Azure SAS and a Google token
     */
    private static Grant of(TableRoot prefix, List<JsonNode> values, JsonNode expiry, String action)
    {
        String account = prefix.location().host().orElse("").replaceFirst("\\..*", "");
        List<String> keys = ImmutableList.of(
                EXTRA_CREDENTIALS_ACCESS_KEY_PROPERTY, EXTRA_CREDENTIALS_SECRET_KEY_PROPERTY, EXTRA_CREDENTIALS_SESSION_TOKEN_PROPERTY,
                EXTRA_CREDENTIALS_AZURE_SAS_TOKEN_PREFIX + account, EXTRA_CREDENTIALS_GCS_OAUTH_TOKEN_PROPERTY);
        List<Integer> needed = switch (TableRoot.withPlainScheme(prefix.url()).replaceFirst(":.*", "")) {
            case "s3" -> ImmutableList.of(0, 1, 2);
            case "abfs", "wasb" -> ImmutableList.of(3);
            case "gs" -> ImmutableList.of(4);
            default -> ImmutableList.of();
        };
        // With none, the file system would quietly fall back on its own credentials
        if (needed.isEmpty() || needed.stream().anyMatch(index -> values.get(index).asText("").isEmpty())) {
            throw UnityClient.failure(action, new IOException(
                    "it gave no temporary credentials for %s; to use those of the file system's properties, set delta.unity-catalog.vended-credentials-enabled=false".formatted(prefix)));
        }
        return new Grant(
                prefix,
                needed.stream().collect(toImmutableMap(keys::get, index -> values.get(index).asText())),
                Optional.of(expiry.asLong()).filter(millis -> millis > 0).map(Instant::ofEpochMilli));
    }
}
