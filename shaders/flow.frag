// qd_flow_shade (), to the bit, with a pixel for each texel. qd-flow-rules.h describes the texels.

uniform usampler2D texels;
uniform usampler2D gaps;
uniform usampler2D palette; // a row of shades for each colour
uniform ivec3 weights;      // of the texture and the ripple's cosine and sine; they give the phase
uniform int land, coast;
uniform int gap_mark, no_scalar_mark; // both 0 for a picture without gaps
uniform int paper, ink, hatch_scale, hatch_period, darkest_grey, lightest_grey;

out vec4 pixel;

vec3 rgb(int color)
{
  return unpack(uint(color)).rgb;
}

// @amount of 256 parts are @to.
vec3 blend(vec3 from, vec3 to, int amount)
{
  return floor(from + (to - from) * (float(amount) / 256.0));
}

void main()
{
  ivec2 at = ivec2(gl_FragCoord.xy);
  int texel = int(texelFetch(texels, at, 0).r);
  int cover = texel >> 24 & 255;
  ivec3 parts = (ivec3(texel) >> ivec3(0, 8, 12) & ivec3(255, 15, 15)) - ivec3(128, 8, 8);
  int shades = textureSize(palette, 0).x;
  int grey = 128 * 256 + parts.x * weights.x + parts.y * weights.y + parts.z * weights.z;
  int shade = clamp(grey, 0, 0xFFFF) * shades >> 16;
  vec3 water = unpack(texelFetch(palette, ivec2(shade, texel >> 16 & 255), 0).r).rgb;
  vec3 shore = rgb(coast);
  bool is_land = cover < 128;

  if (gap_mark != 0)
    {
      int marks = int(texelFetch(gaps, at, 0).r);
      float line = floor((float(at.x + at.y) + 0.5) / float(hatch_scale));

      if ((marks & no_scalar_mark) != 0)
        water = blend(rgb(darkest_grey), rgb(lightest_grey), shade * 256 / shades);
      if ((marks & gap_mark) != 0)
        {
          shore = rgb(int(line) % hatch_period == 0 ? ink : paper);
          is_land = false;
        }
    }

  pixel = vec4(is_land ? blend(rgb(land), shore, 2 * cover)
                       : blend(shore, water, cover == 255 ? 256 : max(2 * (cover - 128), 0)),
               255.0) / 255.0;
}
