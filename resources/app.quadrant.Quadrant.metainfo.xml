<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.quadrant.Quadrant</id>
  <name>Quadrant</name>
  <summary>Kriging, image filters, spacecraft telemetry and ocean currents</summary>
  <summary xml:lang="zh_CN">克里金插值、图像滤波、航天器遥测与海流</summary>
  <developer_name>The Quadrant project</developer_name>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Quadrant does four jobs of scientific computing in one window, on the processor or on a
      graphics card through CUDA or OpenCL, and shows how long each one took.
    </p>
    <ul>
      <li>Fit a variogram to a table of measurements and krige or simulate a map or a block model</li>
      <li>Remove noise from an image, sharpen it or find its edges</li>
      <li>Decode CCSDS frames and packets to calibrated values</li>
      <li>Draw and animate the ocean currents of NetCDF files, and follow what drifts in them</li>
    </ul>
  </description>
  <launchable type="desktop-id">app.quadrant.Quadrant.desktop</launchable>
  <provides>
    <binary>quadrant</binary>
  </provides>
  <translation type="gettext">quadrant</translation>
  <content_rating type="oars-1.1"/>
</component>
