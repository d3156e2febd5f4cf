<?xml version="1.0" encoding="UTF-8"?>
<!-- Trino publishes no server archive for this version. These sets resolve apart from the module's own dependencies. -->
<runtime>
    <artifactSet to="lib">
        <artifact id="io.trino:trino-main:${trino.version}"/>
    </artifactSet>
    <artifactSet to="plugin/tpch">
        <artifact id="io.trino:trino-tpch:${trino.version}"/>
    </artifactSet>
    <artifactSet to="plugin/exchange-filesystem">
        <artifact id="io.trino:trino-exchange-filesystem:${trino.version}"/>
    </artifactSet>
    <!-- Nor are the jars published that declare these plugins -->
    <fileSet to="plugin/exchange-filesystem/services/META-INF/services">
        <file path="${basedir}/src/main/provisio/exchange/io.trino.spi.Plugin"/>
    </fileSet>
    <fileSet to="plugin/tpch/services/META-INF/services">
        <file path="${basedir}/src/main/provisio/io.trino.spi.Plugin"/>
    </fileSet>
    <artifactSet to="bin">
        <artifact id="io.trino:trino-cli:jar:executable:${cli.version}" as="trino-cli.jar">
            <exclusion id="*:*"/>
        </artifact>
    </artifactSet>
</runtime>
