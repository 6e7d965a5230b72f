// Adds one point or spot light.
uniform sampler2DShadow lamp_shadows;
uniform vec3 lamp_position, lamp_color, lamp_direction;
uniform vec2 cone, span_m, first_face;
uniform float face_px;
out vec4 light;

float unshadowed(vec3 ray) {
    vec3 size = abs(ray);
    float axis = size.x >= max(size.y, size.z) ? 0.0 : size.y >= size.z ? 1.0 : 2.0;
    vec3 turned = axis == 0.0 ? ray.yzx : axis == 1.0 ? ray.zxy : ray;
    float depth = max(abs(turned.z), 1e-3);
    vec2 texel = clamp((turned.xy / depth * 0.5 + 0.5) * face_px, 0.5, face_px - 0.5);
    texel += (first_face + vec2(2.0 * axis + float(turned.z < 0.0), 0.0)) * face_px;
    float stored = span_m.y / (span_m.y - span_m.x) * (1.0 - span_m.x / (0.99 * depth));
    return textureLod(lamp_shadows, vec3(texel / vec2(textureSize(lamp_shadows, 0)), stored), 0.0);
}

void main() {
    ivec2 pixel = 2 * ivec2(gl_FragCoord.xy);
    vec4 surface = surface_at(pixel);
    vec3 ray = position_at(pixel, surface.w) - lamp_position;
    float away = length(ray) + 1e-4, facing = -dot(ray, surface.xyz) / away;
    float window = max(1.0 - away * away / (span_m.y * span_m.y), 0.0);
    // Wrapped, and soft near the lamp, in place of the light that would bounce.
    float strength = smoothstep(-0.02, 0.05, facing) * (0.3 + 0.7 * facing) * window * window / (away * away + 3.0);
    strength *= smoothstep(cone.x, cone.y, dot(ray, lamp_direction) / away);
    if (strength > 0.0) strength *= unshadowed(ray + surface.xyz * (0.01 + 3.0 * away / face_px));
    light = vec4(lamp_color * strength, 0.0);
}
