void main() {
#ifdef TEXTURED
    if (is_hole(texel())) discard;
#endif
}
