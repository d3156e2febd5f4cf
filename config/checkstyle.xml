<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
    <module name="FileTabCharacter"/>
    <module name="NewlineAtEndOfFile"/>
    <module name="LineLength">
        <property name="max" value="200"/>
    </module>
    <module name="RegexpSingleline">
        <property name="format" value="\s+$"/>
        <property name="message" value="Trailing white space"/>
    </module>
    <module name="RegexpMultiline">
        <property name="format" value="\n\n\n"/>
        <property name="message" value="Two blank lines in a row"/>
    </module>

    <module name="TreeWalker">
        <module name="AvoidStarImport"/>
        <module name="RedundantImport"/>
        <module name="UnusedImports"/>
        <module name="ImportOrder">
            <property name="groups" value="*,javax,java"/>
            <property name="separated" value="true"/>
            <property name="option" value="bottom"/>
            <property name="sortStaticImportsAlphabetically" value="true"/>
        </module>
        <module name="ImportControl">
            <property name="file" value="${config}/import-control.xml"/>
            <property name="path" value="[\\/]src[\\/]main[\\/]"/>
        </module>

        <module name="LeftCurly">
            <property name="option" value="nl"/>
            <property name="tokens" value="CLASS_DEF, CTOR_DEF, INTERFACE_DEF, METHOD_DEF, RECORD_DEF, ENUM_DEF, COMPACT_CTOR_DEF"/>
        </module>
        <module name="RightCurly">
            <property name="option" value="alone"/>
        </module>
        <module name="NeedBraces"/>
        <module name="OneStatementPerLine"/>
        <module name="MultipleVariableDeclarations"/>
        <module name="EmptyStatement"/>
        <module name="GenericWhitespace"/>
        <module name="WhitespaceAfter"/>
        <module name="ParenPad"/>
        <module name="ModifierOrder"/>
        <module name="ArrayTypeStyle"/>
        <module name="UpperEll"/>
        <module name="EqualsHashCode"/>
        <module name="HideUtilityClassConstructor"/>

        <module name="PackageName"/>
        <module name="MemberName"/>
        <module name="MethodName"/>
        <module name="ParameterName"/>
        <module name="TypeName">
            <property name="format" value="^(?!.*(Utils?|Impl)$)[A-Z][a-zA-Z0-9]*$"/>
        </module>
    </module>
</module>
