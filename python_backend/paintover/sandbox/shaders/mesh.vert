uniform mat4 clip_from_world;
uniform mat4 world_from_model;
uniform vec3 stretch;
in vec3 position;
in vec3 normal;
in vec4 tags;
out vec3 v_position;
out vec3 v_normal;
flat out vec4 v_tags;

void main() {
    vec4 world = world_from_model * vec4(position * stretch, 1.0);
    v_position = world.xyz;
    v_normal = mat3(world_from_model) * normalize(normal / stretch);
    v_tags = tags;
    gl_Position = clip_from_world * world;
}
