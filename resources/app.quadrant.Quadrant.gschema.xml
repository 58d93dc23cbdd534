<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="app.quadrant.Quadrant" path="/app/quadrant/Quadrant/">
    <key name="window-size" type="(ii)">
      <default>(1360, 840)</default>
      <summary>The width and height of the last window</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether it was maximized</summary>
    </key>
    <key name="pane" type="s">
      <default>'kriging'</default>
      <summary>The pane that it showed</summary>
    </key>
  </schema>
</schemalist>
