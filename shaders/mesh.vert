// A QdVertex through a QdProjection.

uniform vec4 rows[3];
uniform vec2 frame; // its size
uniform vec3 light;
uniform vec2 strengths; // of the ambient and the direct light

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texel;
layout(location = 3) in vec4 bytes; // of the colour: blue comes first

out vec2 place;
out vec4 color;

void main()
{
  vec4 point = vec4(position, 1.0);
  vec2 share = vec2(dot(rows[0], point), dot(rows[1], point)) / frame;
  float shade = normal == vec3(0.0) ? 1.0 : strengths.x + strengths.y * max(dot(normal, light), 0.0);

  place = texel;
  color = vec4(bytes.bgr * shade, 1.0) * bytes.a;
  gl_Position = vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, dot(rows[2], point), 1.0);
}
