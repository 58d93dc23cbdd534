// qd_flow_shade (), to the bit, with a pixel for each texel. qd-flow-rules.h describes the texels.

uniform usampler2D texels;
uniform usampler2D gaps, lands, shores, outsides;
uniform usampler2D palette; // a row of shades for each colour
uniform ivec3 weights;      // of the texture and the ripple's cosine and sine; they give the phase
uniform int look[8];        // QdFlowLook
uniform int gap_mark, no_scalar_mark; // both 0 for a picture without gaps
uniform int side_shift;
uniform int hatch_period, darkest_grey, lightest_grey, wet_shore, wet_shore_strength, min_cover;

const int DRY = 0, EDGE = 1, OUTSIDE = 2, LAND = 3, SHORE = 4, PAPER = 5, INK = 6, HATCH_WIDTH = 7;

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

// The same, of 255 parts.
vec3 lay(vec3 from, vec3 to, int amount)
{
  return blend(from, to, amount + (amount >> 7));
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
  int shore = int(texelFetch(shores, at, 0).r), outside = int(texelFetch(outsides, at, 0).r);
  int marks = gap_mark != 0 ? int(texelFetch(gaps, at, 0).r) : 0;
  vec3 ground = lay(rgb(look[DRY]), rgb(look[EDGE]), min(4 * cover, 255));

  if (marks != 0)
    {
      float line = floor((float(at.x + at.y) + 0.5) / float(look[HATCH_WIDTH]));

      if ((marks & no_scalar_mark) != 0)
        water = blend(rgb(darkest_grey), rgb(lightest_grey), shade * 256 / shades);
      if ((marks & gap_mark) != 0)
        ground = rgb(int(line) % hatch_period == 0 ? look[INK] : look[PAPER]);
    }

  ground = lay(ground, rgb(look[OUTSIDE]), outside);
  ground = lay(ground, rgb(look[LAND]), int(texelFetch(lands, at, 0).r));
  ground = lay(ground, rgb(look[SHORE]), shore);
  water = lay(water, rgb(wet_shore), shore * wet_shore_strength >> 8);
  water = lay(ground, water, clamp(2 * (cover - min_cover), 0, 255) * (256 - outside) >> 8);

  if (marks >> side_shift != 0)
    {
      vec3 middle = unpack(texelFetch(palette, ivec2(shades / 2, texel >> 16 & 255), 0).r).rgb;
      float ink = (cover < 128 ? water : middle).g < 208.0 ? 255.0 : 0.0;

      water = blend(water, vec3(ink), 2 * (marks >> side_shift));
    }
  pixel = vec4(water, 255.0) / 255.0;
}
