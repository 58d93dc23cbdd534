uniform sampler2D image; // cairo's pixels, read as bytes: blue comes first

in vec2 place;
in vec4 color;

out vec4 pixel;

void main()
{
  vec4 texel = texture(image, place).bgra;

  if (texel.a < 0.5)
    discard;
  pixel = color * texel / texel.a;
}
