// Local space has the world's axes, and its origin at the camera or the light.
uniform mat4 clip_from_local;
uniform vec4 border;
in vec3 position, normal;
in vec4 uv, color, row_x, row_y, row_z;
in uint label, instance_label;
out vec3 v_position, v_normal;
out vec4 v_uv, v_color;
flat out uint v_label;
invariant gl_Position;

void main() {
    vec4 point = vec4(position, 1.0);
    v_position = vec3(dot(row_x, point), dot(row_y, point), dot(row_z, point));
    vec3 x = row_x.xyz, y = row_y.xyz, z = row_z.xyz;
    vec3 turned = normal * mat3(cross(y, z), cross(z, x), cross(x, y));
    v_normal = turned / max(length(turned), 1e-18);
    v_uv = uv;
    v_color = color;
    v_label = label + instance_label;
    gl_ClipDistance[0] = dot(border, vec4(v_position, 1.0));
    gl_Position = clip_from_local * vec4(v_position, 1.0);
}
