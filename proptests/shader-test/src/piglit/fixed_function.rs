//! The stages and the state that OpenGL has built in.

use super::Test;
use crate::Outcome;
use crate::words::Words;
use nanoshade_compiler::{SourceFile, Stage};
use nanoshade_reflect::{Reflection, Scalar, Type, Variable};
use std::fmt::Write;

/// The size of a patch and its tessellation levels, where no shader gives them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patches {
    pub vertices: u32,
    pub outer: [f64; 4],
    pub inner: [f64; 2],
}

fn stage(stage: Stage, text: &str) -> SourceFile {
    let text = format!("#version 110\n{text}");
    SourceFile { name: format!("the fixed {stage} stage"), text, stage: Some(stage) }
}

/// Transformation, with no lighting.
pub fn vertex_stage() -> SourceFile {
    let coordinates = (0..8).map(|unit| format!("gl_TexCoord[{unit}] = gl_MultiTexCoord{unit};"));
    let text = format!(
        "void main() {{
            gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;
            gl_ClipVertex = gl_ModelViewMatrix * gl_Vertex;
            gl_FrontColor = gl_Color;
            gl_FrontSecondaryColor = gl_SecondaryColor;
            gl_FogFragCoord = gl_FogCoord;
            {}
        }}",
        coordinates.collect::<String>()
    );
    stage(Stage::Vertex, &text)
}

/// The colour, which the first texture may modulate.
pub fn fragment_stage(is_textured: bool) -> SourceFile {
    let text = if is_textured {
        "uniform sampler2D fixed_texture;
        void main() { gl_FragColor = gl_Color * texture2DProj(fixed_texture, gl_TexCoord[0]); }"
    } else {
        "void main() { gl_FragColor = gl_Color; }"
    };
    stage(Stage::Fragment, text)
}

/// Vulkan's GLSL for a stage that hands each vertex on to `evaluation` as it is.
pub fn control_stage(patches: &Patches, evaluation: &Reflection) -> String {
    let mut head = format!("#version 450\nlayout(vertices = {}) out;\n", patches.vertices);
    let mut body = String::new();
    for (name, levels) in [("Outer", &patches.outer[..]), ("Inner", &patches.inner)] {
        for (index, level) in levels.iter().enumerate() {
            let _ = writeln!(body, "gl_TessLevel{name}[{index}] = {level:?};");
        }
    }
    for (index, input) in evaluation.inputs.iter().filter(|input| input.per_vertex).enumerate() {
        let Variable { ty, component, .. } = input;
        let mut copy = |to: &str, from: &str, part: &str| {
            let _ = writeln!(body, "{to}[gl_InvocationID]{part} = {from}[gl_InvocationID]{part};");
        };
        match (&input.built_in, input.location, ty) {
            (Some(name), _, &Type::Array { length, .. }) => {
                (0..length.unwrap_or(0))
                    .for_each(|at| copy("gl_out", "gl_in", &format!(".gl_{name}[{at}]")));
            }
            (Some(name), ..) => copy("gl_out", "gl_in", &format!(".gl_{name}")),
            (None, location, _) => {
                let component = if *component > 0 {
                    format!(", component = {component}")
                } else {
                    String::new()
                };
                let (layout, (ty, lengths)) =
                    (format!("layout(location = {}{component})", location.unwrap_or(0)), spell(ty));
                let _ = writeln!(head, "{layout} in {ty} from{index}[]{lengths};");
                let _ = writeln!(head, "{layout} out {ty} to{index}[]{lengths};");
                copy(&format!("to{index}"), &format!("from{index}"), "");
            }
        }
    }
    format!("{head}void main() {{\n{body}}}\n")
}

/// What stands before a variable's name, and what stands after it.
fn spell(ty: &Type) -> (String, String) {
    if let Type::Array { length, element, .. } = ty {
        let (name, lengths) = spell(element);
        return (name, format!("[{}]{lengths}", length.unwrap_or(1)));
    }
    let (scalar, columns, rows) = ty.shape().unwrap_or((Scalar::F32, 1, 1));
    let (name, prefix) = match scalar {
        Scalar::F32 => ("float", ""),
        Scalar::I32 => ("int", "i"),
        Scalar::U32 | Scalar::Bool => ("uint", "u"),
        _ => ("double", "d"),
    };
    let name = match (columns, rows) {
        (1, 1) => name.into(),
        (1, _) => format!("{prefix}vec{rows}"),
        _ => format!("{prefix}mat{columns}x{rows}"),
    };
    (name, String::new())
}

type Matrix = [[f64; 4]; 4];

const LIGHT_FIELDS: [(&str, &str); 10] = [
    ("GL_AMBIENT", "ambient"),
    ("GL_DIFFUSE", "diffuse"),
    ("GL_SPECULAR", "specular"),
    ("GL_POSITION", "position"),
    ("GL_SPOT_DIRECTION", "spotDirection"),
    ("GL_SPOT_EXPONENT", "spotExponent"),
    ("GL_SPOT_CUTOFF", "spotCutoff"),
    ("GL_CONSTANT_ATTENUATION", "constantAttenuation"),
    ("GL_LINEAR_ATTENUATION", "linearAttenuation"),
    ("GL_QUADRATIC_ATTENUATION", "quadraticAttenuation"),
];

impl Test<'_> {
    pub fn ortho(&mut self, words: &mut Words) -> Outcome {
        let [width, height] = self.framebuffers.draw.size.map(f64::from);
        let [left, right, bottom, top] =
            if words.peek().is_some() { words.floats()? } else { [0.0, width, 0.0, height] };
        let (x, y) = ((right - left) / 2.0, (top - bottom) / 2.0);
        let (middle_x, middle_y) = (left + x, bottom + y);
        self.project(
            [
                [1.0 / x, 0.0, 0.0, 0.0],
                [0.0, 1.0 / y, 0.0, 0.0],
                [0.0, 0.0, -1.0, 0.0],
                [-middle_x / x, -middle_y / y, 0.0, 1.0],
            ],
            [
                [x, 0.0, 0.0, 0.0],
                [0.0, y, 0.0, 0.0],
                [0.0, 0.0, -1.0, 0.0],
                [middle_x, middle_y, 0.0, 1.0],
            ],
        );
        Ok(())
    }

    pub fn frustum(&mut self, words: &mut Words) -> Outcome {
        let [left, right, bottom, top, near, far] = words.floats()?;
        let (x, y) = (2.0 * near / (right - left), 2.0 * near / (top - bottom));
        let (a, b) = ((right + left) / (right - left), (top + bottom) / (top - bottom));
        let (c, d) = ((far + near) / (near - far), 2.0 * far * near / (near - far));
        self.project(
            [[x, 0.0, 0.0, 0.0], [0.0, y, 0.0, 0.0], [a, b, c, -1.0], [0.0, 0.0, d, 0.0]],
            [
                [1.0 / x, 0.0, 0.0, 0.0],
                [0.0, 1.0 / y, 0.0, 0.0],
                [0.0, 0.0, 0.0, 1.0 / d],
                [a / x, b / y, -1.0, c / d],
            ],
        );
        Ok(())
    }

    /// Sets the projection, by columns. The model-view matrix is always the identity.
    fn project(&mut self, matrix: Matrix, inverse: Matrix) {
        for name in ["gl_ProjectionMatrix", "gl_ModelViewProjectionMatrix"] {
            for (suffix, matrix) in [("", matrix), ("Inverse", inverse)] {
                let transposed: Matrix =
                    std::array::from_fn(|row| matrix.map(|column| column[row]));
                self.uniforms.set_state(format!("{name}{suffix}"), matrix.as_flattened());
                self.uniforms
                    .set_state(format!("{name}{suffix}Transpose"), transposed.as_flattened());
            }
        }
    }

    pub fn clip_plane(&mut self, words: &mut Words) -> Outcome {
        let plane: u8 = words.integer()?;
        self.uniforms.set_state(format!("gl_ClipPlane[{plane}]"), &words.floats::<4>()?);
        Ok(())
    }

    pub fn light(&mut self, words: &mut Words) -> Outcome {
        let (light, field) = (words.integer::<u8>()?, words.one_of(&LIGHT_FIELDS)?);
        words.one_of(&[("float", ()), ("int", ())])?;
        let values = words.remaining(Words::float)?;
        if field == "spotCutoff" {
            let cosines: Vec<_> =
                values.iter().map(|degrees| libm::cos(degrees.to_radians())).collect();
            self.uniforms.set_state(format!("gl_LightSource[{light}].spotCosCutoff"), &cosines);
        }
        self.uniforms.set_state(format!("gl_LightSource[{light}].{field}"), &values);
        Ok(())
    }
}
