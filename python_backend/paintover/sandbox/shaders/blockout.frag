uniform vec3 albedo[13], steep, zenith, horizon;
uniform float ambient, grid_m, grid, checker, wire, fog_m, proxy_gain, proxy_wash;
layout(location = 0) out vec4 color_class;
layout(location = 1) out vec2 depth_id;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 position = fetch(positions, pixel), normal = fetch(normals, pixel), entity = fetch(colors, pixel);
    vec3 ray = view_ray();
    if (normal.w == 0.0) {
        color_class = vec4(mix(horizon, zenith, sqrt(clamp(ray.y, 0.0, 1.0))), 1.0 / 255.0);
        depth_id = vec2(0.0);
        return;
    }
    int label = int(position.w + 0.5);
    float depth = depth_of(position.xyz);
    vec3 color = label == 2 && position.y > 0.03 ? steep : albedo[label];
    if (entity.w > 0.0) {
        color = mix(entity.rgb, vec3(1.0), proxy_wash) * proxy_gain;
    } else {
        vec2 cell = planar(position.xyz, normal.w, 0.62) / grid_m + 0.013;
        float blur = metres_per_pixel(depth) / grid_m / sqrt(max(abs(dot(ray, normal.xyz)), 0.02));
        vec2 from_line = abs(fract(cell + 0.5) - 0.5);
        float line = 1.0 - smoothstep(0.0, 0.015 + blur, min(from_line.x, from_line.y));
        float square = mod(floor(cell.x) + floor(cell.y), 2.0) - 0.5;
        color *= 1.0 + (grid * line + 2.0 * checker * square) * smoothstep(0.3, 0.03, blur);
    }
    float light = ambient * (0.85 + 0.15 * normal.y) + (1.1 - ambient) * sunlight(position.xyz, normal.xyz);
    color *= pow(light, 1.0 / 2.2);
    if (wire > 0.0) color *= 1.0 - wire * step(0.3, outline(pixel, position.xyz, normal.xyz, 1));
    color_class = vec4(mix(horizon, color, exp(-depth / fog_m)), position.w / 255.0);
    depth_id = vec2(depth, entity.w);
}
