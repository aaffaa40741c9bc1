<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plugin PUBLIC "-//JPF//Java Plug-in Manifest 1.0" "http://jpf.sourceforge.net/plugin_1_0.dtd">
<plugin id="csgrid.cloud.transfer.blob" version="@version@" class="csgrid.cloud.entry.blob.BlobPlugin">
  <requires>
    <import plugin-id="csbase.sga.datatransfer"/>
  </requires>
  <runtime>
    <library id="entry" path="/" type="code">
      <export prefix="*"/>
    </library>
  </runtime>
  <extension plugin-id="csbase.sga.datatransfer" point-id="mechanism" id="azure-copy-mechanism">
    <parameter id="class" value="csgrid.cloud.entry.blob.BlobMechanism"/>
    <parameter id="name" value="azure-copy-mechanism"/>
  </extension>
</plugin>
