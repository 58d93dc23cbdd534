// Comes before every shader, after the version and the precisions.

// One of cairo's pixels, 0xAARRGGBB, as red, green, blue and alpha from 0 to 255.
vec4 unpack(uint color)
{
  return vec4(ivec4(int(color)) >> ivec4(16, 8, 0, 24) & 255);
}
