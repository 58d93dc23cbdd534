<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/quadrant/Quadrant">
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">qd-shortcuts.ui</file>
    <file>qd-lab.ui</file>
    <file>qd-pane.ui</file>
    <file>qd-question-card.ui</file>
    <file>qd-timing-strip.ui</file>
    <file>qd-window.ui</file>
  </gresource>
  <gresource prefix="/app/quadrant/Quadrant/shaders">
    <file>relief.frag</file>
    <file>relief.vert</file>
  </gresource>
  <gresource prefix="/app/quadrant/Quadrant/icons/scalable/actions">
    <file alias="app.quadrant.Quadrant.svg">icons/app.quadrant.Quadrant.svg</file>
    <file alias="qd-flow-symbolic.svg">icons/qd-flow-symbolic.svg</file>
    <file alias="qd-image-symbolic.svg">icons/qd-image-symbolic.svg</file>
    <file alias="qd-kriging-symbolic.svg">icons/qd-kriging-symbolic.svg</file>
    <file alias="qd-lab-symbolic.svg">icons/qd-lab-symbolic.svg</file>
    <file alias="qd-search-symbolic.svg">icons/qd-search-symbolic.svg</file>
    <file alias="qd-telemetry-symbolic.svg">icons/qd-telemetry-symbolic.svg</file>
  </gresource>
</gresources>
