// One instance is a strip of triangles between two rows of the height field.

uniform sampler2D heights; // red: 0 to 1 over the range of the values; green: 1 where there is one
uniform mat4 camera;
uniform vec3 box; // the sides of the box that the surface fills

out vec2 place;
out vec3 normal;
out float height;
out float presence;

// A missing neighbour counts as level ground.
float height_at(ivec2 point, float otherwise)
{
  vec2 texel = texelFetch(heights, clamp(point, ivec2(0), textureSize(heights, 0) - 1), 0).rg;
  return texel.g > 0.5 ? texel.r : otherwise;
}

void main()
{
  vec2 size = vec2(textureSize(heights, 0));
  ivec2 point = ivec2(gl_VertexID / 2, gl_InstanceID + gl_VertexID % 2);
  vec2 texel = texelFetch(heights, point, 0).rg;

  place = (vec2(point) + 0.5) / size;
  height = texel.r;
  presence = texel.g;

  vec2 rise = vec2(height_at(point + ivec2(1, 0), height) - height_at(point - ivec2(1, 0), height),
                   height_at(point - ivec2(0, 1), height) - height_at(point + ivec2(0, 1), height));
  normal = vec3(-rise * box.z * size / (2.0 * box.xy), 1.0);
  gl_Position = camera * vec4(vec3(place.x - 0.5, 0.5 - place.y, height) * box, 1.0);
}
