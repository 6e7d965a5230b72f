uniform sampler2D facets;
uniform vec3 forward;
in vec3 v_position, v_normal;

float depth_m() { return dot(v_position, forward); }

// On the side that is seen, since rows run downwards.
vec3 facet_normal() {
    vec3 facet = cross(dFdy(v_position), dFdx(v_position));
    float area = length(facet);
    return area > 1e-18 ? facet / area : -forward;
}

// A mesh without normals is faceted.
vec3 shading_normal(vec3 facet) {
    return dot(v_normal, v_normal) > 0.01 ? normalize(dot(v_normal, facet) < 0.0 ? -v_normal : v_normal) : facet;
}

// A hidden face whose edge only touches the nearest one would otherwise show as specks along it.
bool crosses_nearest(vec3 facet) {
    return dot(facet, 2.0 * texelFetch(facets, ivec2(gl_FragCoord.xy), 0).xyz - 1.0) < 0.9;
}
