// Shared by the passes that cover the screen. Row 0 is the picture's top row. Soft light is worked out for the top
// left pixel of each two by two.
uniform sampler2D surfaces;
uniform mat4 local_from_camera;
uniform vec4 lens;
uniform bool orthographic;

// A normal and a depth, which is 0 in the sky.
vec4 surface_at(ivec2 pixel) { return texelFetch(surfaces, clamp(pixel, ivec2(0), textureSize(surfaces, 0) - 1), 0); }

vec3 position_at(ivec2 pixel, float depth) {
    vec2 across = (vec2(pixel) + 0.5 - lens.zw) / lens.xy;
    return mat3(local_from_camera) * vec3(across * (orthographic ? 1.0 : depth), depth);
}

float metres_per_pixel(float depth) { return (orthographic ? 1.0 : depth) / lens.x; }
