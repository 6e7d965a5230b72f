// The light that has no one source, in alpha: the sky where it is seen, and enough everywhere else to see by.
uniform sampler2DShadow sky_shadows;
uniform mat4 sky_from_local[12];
uniform vec3 sky_directions[12], focus;
uniform float sky_texel_m, indoors;
out vec4 light;

float occlusion(ivec2 pixel, vec3 position, vec4 surface) {
    const int TAPS = 8;
    const float RADIUS_M = 0.7;
    float reach = min(RADIUS_M / metres_per_pixel(surface.w), 0.12 * float(textureSize(surfaces, 0).y)), sum = 0.0;
    // Four neighbours share one spiral, and are averaged when the light is enlarged.
    float quarter = float((pixel.x >> 1 & 1) + (pixel.y & 2));
    vec2 turn = vec2(cos(quarter * 2.39996), sin(quarter * 2.39996));
    for (int i = 0; i < TAPS; i++) {
        ivec2 at = pixel + ivec2(round(turn * (1.5 + reach * (float(4 * i) + quarter + 0.5) / float(4 * TAPS))));
        at = clamp(at, ivec2(0), textureSize(surfaces, 0) - 1);
        turn = mat2(0.6216, 0.7833, -0.7833, 0.6216) * turn;
        float depth = surface_at(at).w;
        vec3 to = position_at(at, depth) - position;
        // What is far in front still counts a little, which parts a doorway from the like wall beyond it.
        float span = length(to) + 1e-4, near = 1.0 - 0.8 * smoothstep(0.6 * RADIUS_M, 2.2 * RADIUS_M, span);
        sum += depth > 0.0 ? max(dot(to, surface.xyz) / span - 0.15, 0.0) * near : 0.0;
    }
    return clamp(1.0 - 2.0 * sum / float(TAPS), 0.35, 1.0);
}

float open_sky(vec3 position, vec3 normal) {
    // Walls are sampled a little lower down, or the sky would leak in where they meet a thin roof.
    vec4 lifted = vec4(position + sky_texel_m * (1.3 * normal - vec3(0.0, 0.5 - 0.5 * abs(normal.y), 0.0)), 1.0);
    float open = 0.0, total = 0.0;
    for (int i = 0; i < 12; i++) {
        vec3 at = (sky_from_local[i] * lifted).xyz * 0.5 + 0.5;
        at = clamp(at, vec3(0.002, 0.002, 0.0), vec3(0.998, 0.998, 1.0));
        float weight = max(dot(normal, sky_directions[i]), 0.0) + 0.03;
        open += weight * textureLod(sky_shadows, vec3((at.xy + vec2(i % 4, i / 4)) / vec2(4.0, 3.0), at.z), 0.0);
        total += weight;
    }
    // Beyond the maps, nothing is known to be indoors.
    return max(min(1.3 * open / total, 1.0), smoothstep(60.0, 78.0, distance(position, focus)));
}

void main() {
    ivec2 pixel = 2 * ivec2(gl_FragCoord.xy);
    vec4 surface = surface_at(pixel);
    vec3 position = position_at(pixel, surface.w);
    // Any more, and live mode would take a walk across a room for a change of light.
    float dim = indoors * (0.72 + 0.28 * exp(-distance(position, focus) / 14.0));
    float clear = occlusion(pixel, position, surface);
    light = vec4(0.0, 0.0, 0.0, mix(dim, 1.0, open_sky(position, surface.xyz) * clear) * clear);
}
