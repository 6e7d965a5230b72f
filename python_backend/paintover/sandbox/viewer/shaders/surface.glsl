// Surfaces are drawn twice. The first pass finds the nearest depth. In the second, the last face that is within a
// rounding error of it wins, so faces that coincide do not flicker.
uniform vec3 forward;
uniform bool orthographic;
in vec3 v_position, v_normal;

float depth_m() { return dot(v_position, forward); }

// Logarithmic, so that it is as precise at a kilometre as at arm's length.
float stored_depth(float depth) { return log2(1.0 + max(depth, 0.0)) / 20.0; }

float tolerant_depth() {
    float depth = depth_m();
    return stored_depth(depth - 4e-4 - 2e-5 * depth - min(0.02 * fwidth(depth), 0.002 * depth));
}

// On the side that is seen. A mesh without normals is faceted.
vec3 seen_normal() {
    vec3 facet = normalize(cross(normalize(dFdx(v_position)), normalize(dFdy(v_position))));
    vec3 ray = orthographic ? forward : normalize(v_position);
    if (!(dot(facet, facet) > 0.5)) facet = ray;
    facet = faceforward(facet, ray, facet);
    return dot(v_normal, v_normal) > 0.01 ? normalize(dot(v_normal, facet) < 0.0 ? -v_normal : v_normal) : facet;
}
