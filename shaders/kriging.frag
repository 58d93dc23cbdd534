// Colours the cells of a map and fades them, as qd-shown-cells.c does for a page.

uniform usampler2D values;    // floats
uniform usampler2D opacities; // 0 to 255
uniform usampler2D colors;    // one row
uniform vec4 place;           // the scale and the offset from pixels to cells
uniform vec2 scale;           // the gain and the offset from a value to 0..1 along the colours

out vec4 pixel;

void main()
{
  ivec2 cell = min(ivec2(gl_FragCoord.xy * place.xy + place.zw), textureSize(values, 0) - 1);
  float position = uintBitsToFloat(texelFetch(values, cell, 0).r) * scale.x + scale.y;
  float opacity = float(int(texelFetch(opacities, cell, 0).r));
  int index = int(clamp(position, 0.0, 1.0) * float(textureSize(colors, 0).x - 1) + 0.5);

  pixel = floor(unpack(texelFetch(colors, ivec2(index, 0), 0).r) * (opacity + 1.0) / 256.0) / 255.0;
}
