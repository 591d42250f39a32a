<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-lanescope-trace">
    <comment>Lanescope trace</comment>
    <icon name="lanescope"/>
    <glob pattern="*.lanes"/>
    <magic><match type="string" offset="0" value="LANES\r\n\x1a"/></magic>
  </mime-type>
</mime-info>
