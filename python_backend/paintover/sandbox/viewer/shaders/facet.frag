out vec4 nearest_facet;

void main() {
    nearest_facet = vec4(0.5 * facet_normal() + 0.5, 0.0);
#ifdef TEXTURED
    if (is_hole(texel())) discard;
#endif
}
