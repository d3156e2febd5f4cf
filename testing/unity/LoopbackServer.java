import com.linecorp.armeria.server.Server;
import com.linecorp.armeria.server.ServerPort;
import io.unitycatalog.server.UnityCatalogServer;
import io.unitycatalog.server.security.AdminTokenCommand;

import java.io.PrintStream;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * Starts the Unity Catalog server on 127.0.0.1. Its own main class listens on every interface, and has no option for that.
 */
public final class LoopbackServer
{
    private LoopbackServer() {}

    public static void main(String[] arguments)
            throws Exception
    {
        int number = Integer.parseInt(arguments[0]);
        UnityCatalogServer catalog = UnityCatalogServer.builder().port(number).build();
        Server server = (Server) field(UnityCatalogServer.class, "server").get(catalog);
        for (ServerPort port : server.config().ports()) {
            field(ServerPort.class, "localAddress").set(port, new InetSocketAddress(InetAddress.getByName("127.0.0.1"), number));
            if (!port.localAddress().getAddress().isLoopbackAddress()) {
                throw new IllegalStateException("Not a loopback port: " + port);
            }
        }
        // The server's own command for it prints the token
        System.setOut(new PrintStream("admin-token"));
        AdminTokenCommand.main(new String[0]);
        System.setOut(System.err);
        catalog.start();
    }

    private static Field field(Class<?> type, String name)
            throws NoSuchFieldException
    {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
