// qd_pixels_render (): stretches, colours and averages the texels that qd-image-texels.h describes.

uniform usampler2D texels;
uniform bool is_float, is_grey, has_alpha;
uniform vec4 place;  // the scale and the offset from pixels to texels
uniform vec2 spread; // how far the taps lie from the middle of a pixel
uniform float bias;

uniform vec2 stretch; // gain and offset
uniform float top_level;
uniform bool is_inverted, has_colors, has_profile;
uniform usampler2D colors; // in rows of 256
uniform sampler3D profile; // to linear sRGB

out vec4 pixel;

// Premultiplied, from 0 to 255.
vec4 shade(int column, int row)
{
  uvec4 words = texelFetch(texels, ivec2(column, row), 0);
  vec4 texel = is_float ? uintBitsToFloat(words) : vec4(ivec4(words));

  if (is_grey)
    texel = texel.rrrg;

  vec3 color = floor(clamp(texel.rgb * stretch.x + stretch.y + 0.5, 0.0, top_level));
  if (is_inverted)
    color = 255.0 - color;
  if (has_colors)
    color = unpack(texelFetch(colors, ivec2(int(color.r) & 255, int(color.r) >> 8), 0).r).rgb;
  return has_alpha ? vec4(floor(color * (texel.a / 255.0) + 0.5), texel.a) : vec4(color, 255.0);
}

vec4 average(vec4 a, vec4 b)
{
  return ceil(0.5 * (a + b));
}

vec3 apply_profile(vec3 color)
{
  float side = float(textureSize(profile, 0).x);
  vec3 linear = clamp(textureLod(profile, (color * (side - 1.0) + 0.5) / side, 0.0).rgb, 1e-9, 1.0);

  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

void main()
{
  vec4 taps = (gl_FragCoord.xyxy + vec4(-spread, spread)) * place.xyxy + place.zwzw + bias;
  ivec4 at = clamp(ivec4(taps), ivec4(0), textureSize(texels, 0).xyxy - 1);

  pixel = average(average(shade(at.x, at.y), shade(at.z, at.y)),
                  average(shade(at.x, at.w), shade(at.z, at.w))) / 255.0;
  if (has_profile && pixel.a > 0.0)
    pixel.rgb = apply_profile(floor(255.0 * pixel.rgb / pixel.a + 1e-3) / 255.0) * pixel.a;
}
