<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plugin PUBLIC "-//JPF//Java Plug-in Manifest 1.0" "http://jpf.sourceforge.net/plugin_1_0.dtd">
<plugin id="example.local" version="1.0.0">
  <requires>
    <import plugin-id="csbase.sga"/>
  </requires>
  <runtime>
    <library id="code" path="/" type="code">
      <export prefix="*"/>
    </library>
  </runtime>
  <extension plugin-id="csbase.sga" point-id="connector" id="local">
    <parameter id="class" value="example.LocalSga"/>
    <parameter id="name" value="local"/>
  </extension>
</plugin>
