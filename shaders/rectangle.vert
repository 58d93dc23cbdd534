// A strip of four vertices. The target's first row is the top of the picture.

uniform vec4 bounds; // left, top, right and bottom, from 0 to 1 across the target

void main()
{
  vec2 corner = mix(bounds.xy, bounds.zw, vec2(gl_VertexID % 2, gl_VertexID / 2));

  gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
}
