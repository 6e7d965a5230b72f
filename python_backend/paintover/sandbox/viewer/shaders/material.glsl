#define TEXTURED
uniform sampler2D color_map;
uniform vec4 base_color;
uniform float alpha_cutoff;
uniform bool blended;
in vec4 v_uv, v_color;

vec4 texel() { return texture(color_map, v_uv.xy); }

// A blended surface keeps some of each pixel's four samples, so nothing has to be sorted.
bool is_hole(vec4 texel) {
    float alpha = texel.a * base_color.a * v_color.a;
    ivec2 at = ivec2(gl_FragCoord.xy) & 1;
    return alpha < (blended ? (float(2 * (at.x ^ at.y) + at.y) + 0.5) / 4.0 : alpha_cutoff);
}
