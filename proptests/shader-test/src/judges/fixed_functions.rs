//! What Direct3D 9 does around its shaders and Vulkan does not, as GLSL around MojoShader's.

use std::collections::BTreeMap;

/// The states that a test can set.
#[derive(Clone, Default)]
pub struct FixedFunctions {
    /// A condition on `alpha`, for a pixel to be drawn.
    pub alpha_test: Option<String>,
    pub clip_planes: BTreeMap<u8, [f64; 4]>,
    /// The size of a point unless its shader gives one, and the least and the most.
    pub point_size: Option<[f64; 3]>,
    /// Whether a point has its own texture coordinates.
    pub has_sprites: bool,
}

impl FixedFunctions {
    /// A stage, with a `main` that runs the shader and then does the rest.
    pub fn around(&self, text: &str, is_pixel: bool) -> String {
        let (mut text, mut before, mut after) =
            (text.replace("void main()", "void shader()"), String::new(), String::new());
        if is_pixel {
            for [x, y, z, w] in self.clip_planes.values() {
                after +=
                    &format!("if (dot(clip_position, vec4({x}, {y}, {z}, {w})) < 0.0) discard;");
            }
            if let Some(test) = &self.alpha_test {
                after += &format!("float alpha = ps_oC0.a; if (!({test})) discard;");
            }
            for set in (0..8).filter(|_| self.has_sprites) {
                text =
                    text.replace(&format!("gl_TexCoord[{set}]"), "vec4(gl_PointCoord, 0.0, 1.0)");
            }
        } else {
            after.extend((!self.clip_planes.is_empty()).then_some("clip_position = gl_Position;"));
            if let Some([size, least, most]) = self.point_size {
                before = format!("gl_PointSize = {size:?};");
                after += &format!("gl_PointSize = clamp(gl_PointSize, {least:?}, {most:?});");
            }
        }
        text.extend((!self.clip_planes.is_empty()).then_some("varying vec4 clip_position;\n"));
        format!("{text}void main() {{ {before} shader(); {after} }}\n")
    }
}
