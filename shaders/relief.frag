uniform sampler2D colors; // cairo's pixels, read as bytes: blue comes first
uniform vec3 light;
uniform vec3 eye;
uniform vec2 contours; // turns a height into a number of contour intervals; 0 for none

in vec2 place;
in vec3 normal;
in float height;
in float presence;

out vec4 pixel;

void main()
{
  vec4 texel = texture(colors, place).bgra;
  float level = height * contours.x + contours.y;
  float from_line = abs(fract(level + 0.5) - 0.5) / max(fwidth(level), 1e-6);

  if (presence < 0.999 || texel.a < 0.01)
    discard;

  vec3 color = texel.rgb / texel.a;
  vec3 up = normalize(normal);
  float diffuse = max(dot(up, light), 0.0);
  float gloss = pow(max(dot(up, normalize(light + eye)), 0.0), 30.0);
  vec3 ink = dot(color, vec3(0.3, 0.59, 0.11)) > 0.42 ? vec3(0.0) : vec3(1.0);

  if (contours.x > 0.0)
    color = mix(color, ink, 0.22 * (1.0 - smoothstep(0.0, 1.0, from_line)));
  pixel = vec4(color * (0.5 + 0.62 * diffuse) + 0.1 * gloss, 1.0);
}
