<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN" "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Dependencies point one way: testing, plugin, merge, split, metadata -->
<import-control pkg="dev.silt" strategyOnMismatch="allowed">
    <subpackage name="metadata">
        <disallow pkg="dev\.silt\.(split|merge|plugin|testing)" regex="true"/>
        <disallow class="io\.trino\.spi\.connector\.Connector.*" regex="true"/>
        <disallow pkg="com.google.inject"/>
    </subpackage>
    <subpackage name="split">
        <disallow pkg="dev\.silt\.(merge|plugin|testing)" regex="true"/>
        <disallow pkg="com.google.inject"/>
    </subpackage>
    <subpackage name="merge">
        <disallow pkg="dev\.silt\.(plugin|testing)" regex="true"/>
        <disallow pkg="com.google.inject"/>
    </subpackage>
    <subpackage name="plugin">
        <disallow pkg="dev.silt.testing"/>
        <disallow pkg="org.apache.hadoop"/>
        <disallow pkg="io.delta"/>
    </subpackage>
</import-control>
