// The shader reads back what it wrote, and only the output is clamped.
void main() {
    gl_FrontColor = 2.0 * gl_Color;
    gl_Position = gl_FrontColor;
}
