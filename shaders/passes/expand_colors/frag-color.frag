void main() {
    gl_FragColor = gl_Color;
    if (gl_Color.a < 0.5) return;
    gl_FragColor.a = 1.0;
}
