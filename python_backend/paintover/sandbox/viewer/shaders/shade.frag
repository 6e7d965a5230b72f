// Lights the surfaces, for the blockout and the finished view alike.
uniform sampler2D albedos, emissions, soft_light;
uniform usampler2D labels;
uniform sampler2DShadow sun_shadows, actor_shadows;
uniform mat4 sun_from_local[4], actors_from_local;
uniform vec3 sun_direction, sun, ambient, zenith, horizon;
uniform float sun_texel_m, fog_m, lamp_peak, wire, exposure;
uniform int cascades;
out vec4 result;

float sunlight(vec3 position, vec3 normal) {
    float facing = max(dot(normal, sun_direction), 0.0), open = 1.0;
    if (facing == 0.0) return 0.0;
    vec3 at = vec3(0.0);
    int cascade = -1;
    for (int i = 3; i >= 0; i--) {
        float texel_m = sun_texel_m * float(1 << 2 * i);
        vec3 within = (sun_from_local[i] * vec4(position + 1.8 * texel_m * normal, 1.0)).xyz;
        if (i < cascades && max(abs(within.x), abs(within.y)) < 0.995) {
            at = within * 0.5 + 0.5;
            cascade = i;
        }
    }
    if (cascade >= 0) {
        at.xy = (at.xy + vec2(cascade & 1, cascade >> 1)) / 2.0;
        vec3 step = vec3(0.4, 0.25, 0.0) / float(textureSize(sun_shadows, 0).x);
        open = 0.5 * (textureLod(sun_shadows, at + step, 0.0) + textureLod(sun_shadows, at - step, 0.0));
    }
#ifdef ACTORS
    at = (actors_from_local * vec4(position + 0.09 * normal, 1.0)).xyz;
    if (max(abs(at.x), abs(at.y)) < 1.0) open *= textureLod(actor_shadows, min(at * 0.5 + 0.5, 1.0), 0.0);
#endif
    return facing * open;
}

// Enlarges the soft light from those of its four nearest samples that lie on the same surface.
vec4 soft_light_at(ivec2 pixel, vec3 position, vec4 surface, out float edge) {
    vec4 sum = vec4(0.0);
    float total = 0.0, gap = 0.02 + metres_per_pixel(surface.w);
    edge = 0.0;
    for (int i = 0; i < 4; i++) {
        ivec2 cell = min((pixel >> 1) + ivec2(i & 1, i >> 1), textureSize(soft_light, 0) - 1);
        vec4 other = surface_at(2 * cell);
        float apart = dot(position_at(2 * cell, other.w) - position, surface.xyz) / gap;
        float alike = max(dot(other.xyz, surface.xyz), 0.0);
        alike *= alike;
        float weight = alike * alike / (1.0 + apart * apart);
        edge = max(edge, 1.0 - weight);
        weight += other.w > 0.0 ? 1e-4 : 1e-7;
        sum += weight * texelFetch(soft_light, cell, 0);
        total += weight;
    }
    return sum / total;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 surface = surface_at(pixel);
    if (surface.w == 0.0) {
        float rise = orthographic ? local_from_camera[2].y : normalize(position_at(pixel, 1.0)).y;
        result = vec4(mix(horizon, zenith, sqrt(clamp(rise, 0.0, 1.0))), 1.0);
        return;
    }
    vec3 position = position_at(pixel, surface.w), normal = surface.xyz;
    float edge;
    vec4 soft = soft_light_at(pixel, position, surface, edge);
    // Each of the six ways that a face can turn has its own shade, so that corners and steps read without a lamp.
    float turned = 0.82 + dot(normal, vec3(0.08, 0.24, 0.05)) + 0.14 * (normal.z * normal.z - normal.x * normal.x);
    float brightest = max(max(soft.r, soft.g), max(soft.b, 1e-4));
    vec3 daylight = ambient * soft.a * turned + sun * sunlight(position, normal);
    vec3 lamps = soft.rgb * turned / (1.0 + brightest / lamp_peak) * max(1.0 - 0.6 * daylight.g / lamp_peak, 0.0);
    vec3 color = texelFetch(albedos, pixel, 0).rgb * pow(daylight + lamps + 1e-6, vec3(1.0 / 2.2));
#ifdef FINISHED
    // The exposure suits the level's textures, and figures are not among them.
    color *= texelFetch(labels, pixel, 0).y > 0u ? 0.85 : exposure;
    color = min(color, 0.7) + 0.3 * tanh(max(color - 0.7, 0.0) / 0.3);
    vec3 glow = texelFetch(emissions, pixel, 0).rgb;
    color = sqrt(color * color + glow * glow);
#endif
    color *= 1.0 - wire * step(0.6, edge);
    result = vec4(mix(horizon, color, exp(-surface.w / fog_m)), 1.0);
}
