// What every theme shares: sunlight, ambient occlusion, outlines, and which surface each pixel is.
uniform bool labelled;
out vec4 light;

float occlusion(ivec2 pixel, vec3 position, vec3 normal) {
    const int TAPS = 8;
    const float RADIUS_M = 0.8;
    float reach = min(RADIUS_M / metres_per_pixel(depth_of(position)), 44.0), sum = 0.0;
    // Each of a pixel's four sub-samples takes its own quarter of the spiral, so resolving them removes the noise.
    float quarter = float((pixel.x & 1) + 2 * (pixel.y & 1));
    for (int i = 0; i < TAPS; i++) {
        float n = float(i) * 4.0 + quarter;
        vec2 offset = vec2(cos(n * 2.39996), sin(n * 2.39996)) * (1.0 + reach * (n + 0.5) / float(4 * TAPS));
        vec3 to = fetch(positions, pixel + ivec2(round(offset))).xyz - position;
        float span = length(to) + 1e-4;
        sum += max(dot(to, normal) / span - 0.15, 0.0) * smoothstep(2.2 * RADIUS_M, 0.6 * RADIUS_M, span);
    }
    return clamp(1.0 - 2.0 * sum / float(TAPS), 0.25, 1.0);
}

int surface_of(int tag, float up) {
    if (tag != STEP && (!labelled || tag == UNKNOWN)) return up > 0.92 ? PAVING : abs(up) < 0.3 ? WALL : ROCK;
    if (tag == GROUND && up < 0.92) return ROCK;
    return tag == WALL && up > 0.92 ? PAVING : tag;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 position = fetch(positions, pixel), normal = fetch(normals, pixel);
    if (normal.w == 0.0) {
        light = vec4(0.0, 1.0, 0.0, float(SKY) / 255.0);
        return;
    }
    int surface = position.w < 0.0 ? UNKNOWN : surface_of(int(position.w + 0.5), abs(normal.w) - 2.0);
    float line = outline(pixel, position.xyz, normal.xyz, 2) * (position.w < 0.0 ? 0.5 : 1.0);
    light = vec4(sunlight(position.xyz, normal.xyz), occlusion(pixel, position.xyz, normal.xyz), line,
                 float(surface) / 255.0);
}
