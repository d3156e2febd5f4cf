package dev.silt.testing.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.testing.S3Server;
import dev.silt.testing.Scratch;
import dev.silt.testing.ServerClassPath;
import dev.silt.testing.server.ChildProcess;
import dev.silt.testing.server.Ports;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;

/**
 * The open-source Unity Catalog server on 127.0.0.1, with authorization on, in a JVM that ends with this one.
 */
final class UnityServer
{
    static final String API = "/api/2.1/unity-catalog";
    static final String CONTROL = "/api/1.0/unity-control";
    static final String CATALOG = "main";

    private static UnityServer shared;

    private final int port = Ports.free();
    private final Issuer issuer = new Issuer();
    private final String adminToken;

    private UnityServer()
            throws Exception
    {
        String classPath = ServerClassPath.resolve("unity");
        Path folder = Scratch.newFolder("unity");
        Files.write(Files.createDirectories(folder.resolve("etc/conf")).resolve("server.properties"), ImmutableList.of(
                // An in-memory database
                "server.env=test",
                "server.authorization=enable",
                "server.allowed-issuers=" + issuer.url(),
                "server.audiences=" + Issuer.AUDIENCE,
                "server.external-local-roots=file://" + Scratch.root(),
                "storage-root.tables=file://" + folder.resolve("managed"),
                "server.shutdown-timeout=PT1S",
                "aws.region=" + S3Server.REGION));
        ChildProcess process = ChildProcess.start(
                "unity",
                folder,
                ImmutableList.of(ChildProcess.javaTool("java"), "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                        Path.of("unity/LoopbackServer.java").toAbsolutePath().toString(), Integer.toString(port)),
                ImmutableMap.of(
                        "CLASSPATH", classPath,
                        "UC_SERVER_CREDENTIAL_ENCRYPTION_KEY", Base64.getEncoder().encodeToString(new SecureRandom().generateSeed(32)),
                        // Whatever is not given an endpoint of its own stays on this machine
                        "AWS_ENDPOINT_URL", issuer.url(),
                        "AWS_REGION", S3Server.REGION,
                        "AWS_ACCESS_KEY_ID", "none",
                        "AWS_SECRET_ACCESS_KEY", "none",
                        "AWS_EC2_METADATA_DISABLED", "true"));
        ChildProcess.awaitReady(ImmutableList.of(process), () -> new Http.Call("GET", "/", ImmutableMap.of(), "").sendTo(url()).status() > 0);
        adminToken = Files.readString(folder.resolve("admin-token")).strip();
        call("POST", "/catalogs", "{'name':'%s'}", CATALOG);
    }

    static synchronized UnityServer shared()
    {
        try {
            if (shared == null) {
                shared = new UnityServer();
            }
            return shared;
        }
        catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    String url()
    {
        return "http://127.0.0.1:" + port;
    }

    Issuer issuer()
    {
        return issuer;
    }

    String adminToken()
    {
        return adminToken;
    }

    Map<String, String> catalogProperties(String uri)
    {
        return ImmutableMap.of(
                "delta.catalog.type", "unity",
                "delta.unity-catalog.uri", uri,
                "delta.unity-catalog.catalog", CATALOG,
                "delta.unity-catalog.token", adminToken);
    }

    void createUser(String email)
    {
        send("POST", CONTROL + "/scim2/Users", "{'displayName':'%1$s','emails':[{'value':'%1$s','primary':true}]}".formatted(email));
    }

    void grant(String email, String kind, String name, String privilege)
    {
        call("PATCH", "/permissions/%s/%s".formatted(kind, name), "{'changes':[{'principal':'%s','add':['%s'],'remove':[]}]}", email, privilege);
    }

    /**
     * As the administrator.
     *
     * @param json with single quotes
     */
    JsonNode call(String method, String path, String json, Object... arguments)
    {
        return send(method, API + path, json.formatted(arguments));
    }

    /**
     * What the Delta API says of a table.
     */
    JsonNode load(String schema, String table)
    {
        return call("GET", "/delta/v1/catalogs/%s/schemas/%s/tables/%s".formatted(CATALOG, schema, table), "");
    }

    private JsonNode send(String method, String path, String json)
    {
        return new Http.Call(method, path, ImmutableMap.of("Authorization", "Bearer " + adminToken, "Content-Type", "application/json"), json.replace('\'', '"')).sendTo(url()).json();
    }

    String token(String subject)
    {
        String form = "grant_type=urn:ietf:params:oauth:grant-type:token-exchange&requested_token_type=%1$s&subject_token_type=%1$s&subject_token=%2$s"
                .formatted("urn:ietf:params:oauth:token-type:access_token", issuer.token(subject));
        return new Http.Call("POST", CONTROL + "/auth/tokens", ImmutableMap.of("Content-Type", "application/x-www-form-urlencoded"), form).sendTo(url()).json().path("access_token").asText();
    }
}
