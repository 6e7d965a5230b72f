uniform vec3 forward;
uniform bool orthographic;
in vec3 v_position, v_normal;

float depth_m() { return dot(v_position, forward); }

// On the side that is seen. A mesh without normals is faceted.
vec3 seen_normal() {
    vec3 facet = normalize(cross(normalize(dFdx(v_position)), normalize(dFdy(v_position))));
    vec3 ray = orthographic ? forward : normalize(v_position);
    if (!(dot(facet, facet) > 0.5)) facet = ray;
    facet = faceforward(facet, ray, facet);
    return dot(v_normal, v_normal) > 0.01 ? normalize(dot(v_normal, facet) < 0.0 ? -v_normal : v_normal) : facet;
}
