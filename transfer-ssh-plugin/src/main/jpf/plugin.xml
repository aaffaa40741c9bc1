<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plugin PUBLIC "-//JPF//Java Plug-in Manifest 1.0" "http://jpf.sourceforge.net/plugin_1_0.dtd">
<plugin id="csgrid.cloud.transfer.ssh" version="@version@" class="csgrid.cloud.entry.ssh.SshPlugin">
  <requires>
    <import plugin-id="csbase.sga.datatransfer"/>
  </requires>
  <runtime>
    <library id="entry" path="/" type="code">
      <export prefix="*"/>
    </library>
  </runtime>
  <extension plugin-id="csbase.sga.datatransfer" point-id="mechanism" id="ssh-datatransfer">
    <parameter id="class" value="csgrid.cloud.entry.ssh.SshMechanism"/>
    <parameter id="name" value="ssh-datatransfer"/>
  </extension>
</plugin>
