<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-lanescope-trace">
    <comment>Lanescope trace</comment>
    <icon name="lanescope"/>
    <glob pattern="*.lanes"/>
    <magic><match type="string" offset="0" value="LANES\r\n\x1a"/></magic>
  </mime-type>
  <!-- The low weight leaves an extension to any other type that has it. `.csh` is left to the C shell. -->
  <mime-type type="text/x-lanescope-shader">
    <comment>Shader source</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.wgsl" weight="40"/>
    <glob pattern="*.wesl" weight="40"/>
    <glob pattern="*.slang" weight="40"/>
    <glob pattern="*.hlsl" weight="40"/>
    <glob pattern="*.hlsli" weight="40"/>
    <glob pattern="*.compute" weight="40"/>
    <glob pattern="*.fx" weight="40"/>
    <glob pattern="*.usf" weight="40"/>
    <glob pattern="*.comp" weight="40"/>
    <glob pattern="*.glsl" weight="40"/>
    <glob pattern="*.spvasm" weight="40"/>
  </mime-type>
</mime-info>
