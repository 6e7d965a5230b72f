uniform vec3 albedo[13], steep, team, grid_origin;
uniform float grid_m, grid, checker;
uniform uint entity_id;
flat in uint v_label;
layout(location = 0) out vec4 normal_depth;
layout(location = 1) out uvec2 label_entity;
layout(location = 2) out vec4 color;

void main() {
    vec3 facet = facet_normal(), lean = abs(facet), at = (v_position + grid_origin) / grid_m + 0.013;
    vec3 blurs = fwidth(at) + 1e-5;
    bool level = lean.y > 0.62, along_z = lean.x > 1.1 * lean.z;
    vec2 cell = level ? at.xz : along_z ? at.zy : at.xy, blur = level ? blurs.xz : along_z ? blurs.zy : blurs.xy;
    vec2 fade = 1.0 - smoothstep(0.03, 0.3, blur);
    vec2 lines = (1.0 - smoothstep(vec2(0.0), 0.015 + blur, abs(fract(cell + 0.5) - 0.5))) * fade;
    float square = (mod(floor(cell.x) + floor(cell.y), 2.0) - 0.5) * min(fade.x, fade.y);
    uint label = v_label & ~UNDERSIDE, kind = label >> CLASS_SHIFT;
    vec3 grey = kind == GROUND && lean.y < 0.92 ? steep : albedo[kind];

    normal_depth = vec4(shading_normal(facet), depth_m());
    label_entity = uvec2(label, entity_id);
    color = vec4(entity_id > 0u ? team : grey * (1.0 + grid * max(lines.x, lines.y) + 2.0 * checker * square), 0.0);
    if (crosses_nearest(facet) || (label != v_label && facet.y > 0.0)) discard;
}
