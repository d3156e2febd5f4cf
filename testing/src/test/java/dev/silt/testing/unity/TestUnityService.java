package dev.silt.testing.unity;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.testing.LogFixture;
import dev.silt.testing.stores.Azurite;
import io.trino.spi.StandardErrorCode;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Sign-in, paging, retries, names and errors.
 */
final class TestUnityService
        extends UnityTest
{
    private static final String PREFIX = "delta.unity-catalog.";
    private static final Predicate<Http.Call> LISTING = call -> call.path().contains("/tables?");

    @Test
    void listsEveryPage()
    {
        String large = newName();
        createSchema(large);
        IntStream.range(0, 120).forEach(number -> declare(large, "t" + number, "DELTA", newFolder()));
        IntStream.range(0, 55).forEach(number -> unity.call("POST", "/schemas", "{'name':'%s_%s','catalog_name':'%s'}", large, number, UnityServer.CATALOG));

        assertThat(proxy.during(() -> assertThat(rows("SHOW TABLES FROM " + large)).hasSize(120))).filteredOn(LISTING).hasSize(3);
        assertThat(rows("SHOW SCHEMAS LIKE '%s%%'", large)).hasSize(56);
        // A page may be empty and not the last
        proxy.during(UnityProxy.first(LISTING), _ -> new Http.Answer(200, "{\"next_page_token\":\" &\"}"), () -> assertThat(rows("SHOW TABLES FROM " + large)).hasSize(120));
        proxy.during(LISTING, _ -> new Http.Answer(200, "{\"next_page_token\":\"a\"}"), () -> assertFails("SHOW TABLES FROM " + large).hasMessageContaining("the same page twice"));
    }

    @Test
    void repeatsOnlyWhatIsSafeToRepeat()
    {
        String table = create("AS SELECT 1 x");
        Predicate<Http.Call> read = call -> call.path().endsWith("." + table);
        for (Http.Answer failure : ImmutableList.of(Http.Answer.LOST, new Http.Answer(429, ""), new Http.Answer(503, "<html>"))) {
            proxy.during(UnityProxy.first(read), _ -> failure, () -> assertQuery("TABLE " + table).matches("VALUES 1"));
        }
        assertThat(proxy.during(read, _ -> new Http.Answer(503, ""), () -> assertFails("TABLE " + table).hasMessageContaining(table).hasMessageContaining("HTTP 503"))).filteredOn(read).hasSize(4);
        proxy.during(read, _ -> new Http.Answer(200, "<html>Sign in</html>"), () -> assertFails("TABLE " + table).hasMessageContaining("not JSON"));

        Predicate<Http.Call> drop = call -> call.method().equals("DELETE");
        assertThat(proxy.during(drop, _ -> new Http.Answer(503, ""), () -> assertFails("DROP TABLE " + table).hasMessageContaining("cannot tell whether"))).filteredOn(drop).hasSize(1);
        proxy.during(UnityProxy.first(drop), _ -> new Http.Answer(429, ""), () -> execute("DROP TABLE " + table));
        assertFails("TABLE " + table).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
    }

    @Test
    void queriesOfOneServerNeverAskForANameAtOnce()
    {
        for (int round = 0; round < 3; round++) {
            String table = newName();
            CyclicBarrier planned = new CyclicBarrier(2);
            proxy.during(call -> call.path().endsWith("/staging-tables"), call -> {
                Http.Answer answer = proxy.pass(call);
                Assertions.assertThatNoException().isThrownBy(() -> planned.await(1, TimeUnit.MINUTES));
                return answer;
            }, () -> assertThat(ReadAhead.map(ImmutableList.of(1, 2).iterator(), 2, _ -> Optional.ofNullable(Assertions.catchThrowable(() -> execute("CREATE TABLE %s (x int)", table)))).toList())
                    .filteredOn(Optional::isPresent).singleElement().asString().contains("already exists"));
            assertThat(rows("TABLE " + table)).isEmpty();
        }
    }

    @Test
    void findsNamesInAnyLetterCase()
    {
        String mixed = "Mixed" + newName();
        unity.call("POST", "/schemas", "{'name':'%s','catalog_name':'%s'}", mixed, UnityServer.CATALOG);
        declare(mixed, "Sales", "DELTA", unregisteredTable());
        execute("INSERT INTO %s.sales VALUES 2", mixed);
        execute("CREATE TABLE %s.copy AS TABLE %s.SALES", mixed, mixed);
        assertQuery("TABLE %s.copy", mixed).matches("VALUES 1, 2");
        assertThat(rows("SHOW TABLES FROM " + mixed)).containsExactly("[copy]", "[sales]");
        // The engine takes this for another name, with other access rules
        assertFails("TABLE %s.\"ſales\"", mixed).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);

        declare(mixed, "SALES", "DELTA", newFolder());
        assertFails("TABLE %s.sales", mixed).hasErrorCode(StandardErrorCode.AMBIGUOUS_NAME).hasMessageContaining("SALES, Sales");
    }

    @Test
    void aLocationStaysText()
    {
        Path folder = newFolder().resolve("a b+é 100%");
        String table = create("WITH (location = '%s') AS SELECT 1 x", folder);
        assertThat(new LogFixture(folder).commitFile(0)).exists();
        assertQuery("TABLE " + in(rival, table)).matches("VALUES 1");
    }

    @Test
    void otherFormatsAreNeitherListedNorDropped()
    {
        String other = newName();
        createSchema(other);
        declare(other, "text", "CSV", newFolder());
        assertThat(rows("SHOW TABLES FROM " + other)).isEmpty();
        assertFails("TABLE %s.text", other).hasErrorCode(StandardErrorCode.UNSUPPORTED_TABLE_TYPE).hasMessageContaining("not a Delta Lake table");
        assertFails("DROP SCHEMA %s CASCADE", other).hasMessageContaining("cannot drop schema");
        assertThat(unity.call("GET", "/tables/%s.%s.text".formatted(UnityServer.CATALOG, other), "").path("name").asText()).isEqualTo("text");
    }

    @Test
    void aServerWithoutTheDeltaApiServesExternalTables()
    {
        String table = register(unregisteredTable());
        String old = createCatalog(newName(), ImmutableMap.of(PREFIX + "uri", proxy.url() + UnityServer.API + "/"));
        proxy.during(call -> call.path().contains("/delta/v1/"), _ -> new Http.Answer(404, ""), () -> {
            execute("INSERT INTO %s VALUES 2", in(old, table));
            assertQuery("TABLE " + in(old, table)).matches("VALUES 1, 2");
            assertFails("CREATE TABLE %s (x int)", in(old, "new")).hasMessageContaining("from version 0.5");
        });
    }

    /**
     * The proxy vends the signature, since the server would ask Azure itself for one.
     */
    @Test
    void usesAVendedAzureSignature()
    {
        Azurite azurite = Azurite.shared();
        String location = azurite.newContainer() + "/table";
        String azure = createCatalog(newName(), ImmutableMap.<String, String>builder().putAll(azurite.catalogProperties()).put("azure.access-key", "d3Jvbmc=").buildKeepingLast());
        String table = in(azure, newName());
        proxy.during(
                call -> call.path().endsWith("credentials"),
                call -> new Http.Answer(200, "{\"azure_user_delegation_sas\":{\"sas_token\":\"%s\"}}".formatted(azurite.signature(location, call.body().contains("\"READ\"") ? "rl" : "racwdl"))),
                () -> {
                    execute("CREATE TABLE %s WITH (location = '%s') AS SELECT 1 x", table, location);
                    execute("UPDATE %s SET x = 2", table);
                    assertQuery("TABLE " + table).matches("VALUES 2");
                    silt.instance(azure, CheckpointScheduler.class).awaitAll();
                });
    }

    @Test
    void theServersGrantsHold()
    {
        String table = create("AS SELECT 1 x");
        String user = newUser();
        String limited = createCatalog(newName(), ImmutableMap.of(PREFIX + "token", unity.token(user)));
        assertFails("TABLE " + in(limited, table)).hasErrorCode(PERMISSION_DENIED);

        unity.grant(user, "table", fullName(table), "SELECT");
        assertFails("INSERT INTO %s VALUES 2", in(limited, table)).hasErrorCode(PERMISSION_DENIED).hasMessageContaining(table);
        assertQuery("TABLE " + in(limited, table)).matches("VALUES 1");
    }

    @Test
    void aBadTokenIsRefusedAndNeverShown()
    {
        String wrong = createCatalog(newName(), ImmutableMap.of(PREFIX + "token", "wrong-token"));
        assertHides("wrong-token", "HTTP 401", () -> execute("TABLE " + in(wrong, "t")));
        proxy.during(_ -> true, call -> new Http.Answer(403, "{\"message\":\"Refused %s\"}".formatted(call.headers())),
                () -> assertHides("wrong-token", "Refused", () -> execute("TABLE " + in(wrong, "t"))));
        assertHides("wrong-token", "the token alone", () -> createCatalog(newName(), ImmutableMap.of(PREFIX + "token", "Bearer wrong-token")));
        assertHides("hunter2", "no user name or password", () -> createCatalog(newName(), ImmutableMap.of(PREFIX + "uri", "http://me:hunter2@127.0.0.1:1")));
        assertHides(unity.adminToken(), "together", () -> createCatalog(newName(), ImmutableMap.of(PREFIX + "oauth2.client-id", "admin")));
    }

    @Test
    void signsInWithClientCredentials()
    {
        String table = create("AS SELECT 1 x");
        String user = newUser();
        unity.grant(user, "table", fullName(table), "SELECT");
        String client = createCatalog(newName(), clientCredentials(unity.issuer().url() + "/token", user, Issuer.SECRET, true));
        Predicate<Http.Call> signIn = call -> call.path().endsWith("/auth/tokens");
        assertThat(proxy.during(() -> assertQuery("TABLE " + in(client, table)).matches("VALUES 1"))).filteredOn(signIn).hasSize(1);
        // A token that the server no longer takes is replaced
        assertThat(proxy.during(UnityProxy.first(call -> call.path().endsWith("." + table)), _ -> new Http.Answer(401, ""), () -> assertQuery("TABLE " + in(client, table)).matches("VALUES 1")))
                .filteredOn(signIn).hasSize(1);

        String wrong = createCatalog(newName(), clientCredentials(unity.issuer().url() + "/token", user, "wrong-secret", true));
        assertHides("wrong-secret", "cannot sign in", () -> execute("TABLE " + in(wrong, table)));

        // As on Databricks, where the issuer's token is the catalog's
        String direct = createCatalog(newName(), clientCredentials(proxy.url() + "/oidc/v1/token", user, Issuer.SECRET, false));
        Predicate<Http.Call> issue = call -> call.path().startsWith("/oidc/");
        assertThat(proxy.during(issue, _ -> new Http.Answer(200, "{\"access_token\":\"%s\"}".formatted(unity.adminToken())), () -> assertQuery("TABLE " + in(direct, table)).matches("VALUES 1")))
                .filteredOn(issue).singleElement().extracting(Http.Call::body).isEqualTo("grant_type=client_credentials&scope=all-apis");
    }

    private String newUser()
    {
        String user = newName() + "@example.com";
        unity.createUser(user);
        unity.grant(user, "catalog", UnityServer.CATALOG, "USE CATALOG");
        unity.grant(user, "schema", UnityServer.CATALOG + "." + schema, "USE SCHEMA");
        return user;
    }

    private static Map<String, String> clientCredentials(String endpoint, String client, String secret, boolean exchange)
    {
        return ImmutableMap.of(
                PREFIX + "token", "",
                PREFIX + "oauth2.server-uri", endpoint,
                PREFIX + "oauth2.client-id", client,
                PREFIX + "oauth2.client-secret", secret,
                PREFIX + "oauth2.scope", "all-apis",
                PREFIX + "oauth2.token-exchange-enabled", Boolean.toString(exchange));
    }

    private static void assertHides(String secret, String expected, Runnable action)
    {
        assertThat(Throwables.getStackTraceAsString(Assertions.catchThrowable(action::run))).contains(expected).doesNotContain(secret);
    }

    private Path unregisteredTable()
    {
        Path folder = newFolder();
        execute("DROP TABLE " + create("WITH (location = '%s') AS SELECT 1 x", folder));
        return folder;
    }

    private void declare(String schemaName, String table, String format, Path folder)
    {
        unity.call("POST", "/tables", "{'name':'%s','catalog_name':'%s','schema_name':'%s','table_type':'EXTERNAL','data_source_format':'%s','columns':[],'storage_location':'file://%s'}",
                table, UnityServer.CATALOG, schemaName, format, folder);
    }
}
