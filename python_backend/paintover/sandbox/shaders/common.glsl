// Shared by the full-screen passes. Row 0 of every buffer is the picture's top row.
uniform sampler2D positions, normals, colors;
uniform sampler2DShadow level_shadow, actor_shadow;
uniform mat4 world_from_camera, shadow_from_world;
uniform vec4 lens;
uniform bool orthographic, shadows;
uniform vec3 sun_direction;

vec4 fetch(sampler2D image, ivec2 at) { return texelFetch(image, clamp(at, ivec2(0), textureSize(image, 0) - 1), 0); }

float depth_of(vec3 position) { return dot(position - world_from_camera[3].xyz, world_from_camera[2].xyz); }

float metres_per_pixel(float depth) { return (orthographic ? 1.0 : depth) / lens.x; }

vec3 view_ray() {
    vec2 across = orthographic ? vec2(0.0) : (gl_FragCoord.xy - lens.zw) / lens.xy;
    return normalize(mat3(world_from_camera) * vec3(across, 1.0));
}

vec2 planar(vec3 position, float slope, float level_above) {
    return abs(abs(slope) - 2.0) > level_above ? position.xz : slope < 0.0 ? position.zy : position.xy;
}

float sunlight(vec3 position, vec3 normal) {
    float facing = max(dot(normal, sun_direction), 0.0);
    vec3 at = (shadow_from_world * vec4(position + 0.11 * normal, 1.0)).xyz * 0.5 + 0.5;
    if (!shadows || any(lessThan(at, vec3(0.0))) || any(greaterThan(at, vec3(1.0)))) return facing;
    vec3 step = vec3(0.5, -0.5, 0.0) / float(textureSize(level_shadow, 0).x);
    at.z -= 0.0003;
    float open = texture(level_shadow, at + step.xxz) + texture(level_shadow, at + step.xyz)
               + texture(level_shadow, at + step.yxz) + texture(level_shadow, at + step.yyz);
    return facing * 0.25 * open * texture(actor_shadow, at);
}

// 1 on the near side of a silhouette, less on a crease, 0 on smooth surfaces.
float outline(ivec2 pixel, vec3 position, vec3 normal, int reach) {
    float line = 0.0, depth = depth_of(position), gap = max(0.04, 2.0 * float(reach) * metres_per_pixel(depth));
    for (int i = 0; i < 4; i++) {
        ivec2 at = pixel + reach * ivec2(i == 0 ? 1 : i == 1 ? -1 : 0, i == 2 ? 1 : i == 3 ? -1 : 0);
        vec4 other = fetch(normals, at);
        vec3 offset = fetch(positions, at).xyz - position;
        float apart = max(abs(dot(offset, normal)), abs(dot(offset, other.xyz)));
        float behind = dot(offset, world_from_camera[2].xyz) > 0.0 ? smoothstep(gap, 2.0 * gap, apart) : 0.0;
        float crease = 0.45 * smoothstep(0.8, 0.5, dot(normal, other.xyz));
        line = max(line, other.w == 0.0 ? 1.0 : max(behind, crease));
    }
    return line;
}
