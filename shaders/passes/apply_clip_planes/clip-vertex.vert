// gl_ClipVertex becomes a distance to each plane.
void main() {
    gl_Position = gl_Vertex;
    gl_ClipVertex = 2.0 * gl_Vertex;
}
