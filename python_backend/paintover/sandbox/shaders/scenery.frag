// Fills the geometry buffers from the normals, depth and surfaces that the viewer found.
uniform sampler2D normal_depths, surfaces;
uniform mat4 clip_from_world, world_from_camera;
uniform vec4 lens;
uniform bool orthographic;
layout(location = 0) out vec4 position_tag;
layout(location = 1) out vec4 normal_slope;
layout(location = 2) out vec4 color_id;

void main() {
    vec4 found = texelFetch(normal_depths, ivec2(gl_FragCoord.xy), 0);
    if (found.w <= 0.0) discard;
    vec2 across = (gl_FragCoord.xy - lens.zw) / lens.xy * (orthographic ? 1.0 : found.w);
    vec4 position = world_from_camera * vec4(across, found.w, 1.0), clip = clip_from_world * position;
    gl_FragDepth = clamp(0.5 + 0.5 * clip.z / clip.w, 0.0, 0.999999);
    position_tag = vec4(position.xyz, 255.0 * texelFetch(surfaces, ivec2(gl_FragCoord.xy), 0).r);
    normal_slope = vec4(found.xyz, (2.0 + found.y) * (abs(found.x) > 1.1 * abs(found.z) ? -1.0 : 1.0));
    color_id = vec4(0.0);
}
