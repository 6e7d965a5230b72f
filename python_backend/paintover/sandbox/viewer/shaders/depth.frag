void main() {
    gl_FragDepth = stored_depth(depth_m());
#ifdef TEXTURED
    if (is_hole(texel())) discard;
#endif
}
