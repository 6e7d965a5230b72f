uniform sampler2D emission_map;
uniform vec3 emission, team;
uniform vec2 finish;
uniform bool unlit;
uniform uint entity_id;
flat in uint v_label;
layout(location = 0) out vec4 normal_depth;
layout(location = 1) out uvec2 label_entity;
layout(location = 2) out vec4 color_metallic;
layout(location = 3) out vec4 glow_roughness;

vec3 encoded(vec3 linear) { return pow(max(linear, 1e-6), vec3(1.0 / 2.2)); }

void main() {
    vec4 sampled = texel();
    // A figure's vertex has a colour that is already encoded, and how much of the proxy's colour replaces it.
    vec3 color = entity_id > 0u ? mix(v_color.rgb, team, v_color.a) : sampled.rgb * encoded(base_color.rgb * v_color.rgb);
    vec3 glow = unlit ? color : vec3(0.0);
    if (emission != vec3(0.0)) glow += texture(emission_map, v_uv).rgb * encoded(emission);

    gl_FragDepth = tolerant_depth();
    normal_depth = vec4(seen_normal(), depth_m());
    label_entity = uvec2(v_label, entity_id);
    color_metallic = vec4(unlit ? vec3(0.0) : color, finish.x);
    glow_roughness = vec4(glow, finish.y);
    if (is_hole(sampled)) discard;
}
