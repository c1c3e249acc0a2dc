//! OpenGL's fixed-function state. Each part that a shader uses is a loose uniform.

use super::constants::FIXED_UNITS;
use crate::internal::*;

/// The structs, each with its fields and the lanes of each.
#[rustfmt::skip]
const STRUCTS: &[(&str, &[(&str, u8)])] = &[
    ("gl_DepthRangeParameters", &[("near", 1), ("far", 1), ("diff", 1)]),
    ("gl_PointParameters", &[
        ("size", 1), ("sizeMin", 1), ("sizeMax", 1), ("fadeThresholdSize", 1),
        ("distanceConstantAttenuation", 1), ("distanceLinearAttenuation", 1), ("distanceQuadraticAttenuation", 1),
    ]),
    ("gl_MaterialParameters", &[("emission", 4), ("ambient", 4), ("diffuse", 4), ("specular", 4), ("shininess", 1)]),
    ("gl_LightSourceParameters", &[
        ("ambient", 4), ("diffuse", 4), ("specular", 4), ("position", 4), ("halfVector", 4),
        ("spotDirection", 3), ("spotExponent", 1), ("spotCutoff", 1), ("spotCosCutoff", 1),
        ("constantAttenuation", 1), ("linearAttenuation", 1), ("quadraticAttenuation", 1),
    ]),
    ("gl_LightModelParameters", &[("ambient", 4)]),
    ("gl_LightModelProducts", &[("sceneColor", 4)]),
    ("gl_LightProducts", &[("ambient", 4), ("diffuse", 4), ("specular", 4)]),
    ("gl_FogParameters", &[("color", 4), ("density", 1), ("start", 1), ("end", 1), ("scale", 1)]),
];

/// The names that a shader can meet without writing them.
pub fn field_names() -> impl Iterator<Item = &'static str> {
    STRUCTS.iter().flat_map(|(_, fields)| *fields).map(|&(name, _)| name)
}

/// The type of a uniform, and whether it is an array over lights, planes or texture units.
#[rustfmt::skip]
fn uniform(name: &str) -> Option<(&'static str, bool)> {
    let name = name.strip_prefix("gl_")?;
    let matrix = name.strip_suffix("Transpose").unwrap_or(name);
    Some(match name.strip_prefix("Front").or(name.strip_prefix("Back")) {
        Some("Material") => ("gl_MaterialParameters", false),
        Some("LightModelProduct") => ("gl_LightModelProducts", false),
        Some("LightProduct") => ("gl_LightProducts", true),
        _ => match (name, matrix.strip_suffix("Inverse").unwrap_or(matrix)) {
            (_, "ModelViewMatrix" | "ProjectionMatrix" | "ModelViewProjectionMatrix") => ("mat4", false),
            (_, "TextureMatrix") => ("mat4", true),
            ("NormalMatrix", _) => ("mat3", false),
            ("NormalScale", _) => ("float", false),
            ("NumSamples", _) => ("int", false),
            ("DepthRange", _) => ("gl_DepthRangeParameters", false),
            ("Point", _) => ("gl_PointParameters", false),
            ("LightSource", _) => ("gl_LightSourceParameters", true),
            ("LightModel", _) => ("gl_LightModelParameters", false),
            ("Fog", _) => ("gl_FogParameters", false),
            ("ClipPlane" | "TextureEnvColor" | "EyePlaneS" | "EyePlaneT" | "EyePlaneR" | "EyePlaneQ"
            | "ObjectPlaneS" | "ObjectPlaneT" | "ObjectPlaneR" | "ObjectPlaneQ", _) => ("vec4", true),
            _ => return None,
        },
    })
}

/// What brings a uniform or a struct.
fn feature(name: &str) -> Feature {
    match name {
        "gl_DepthRange" | "gl_DepthRangeParameters" => Feature::Always,
        "gl_NumSamples" => Feature::SampleVariables,
        _ => Feature::FixedFunction,
    }
}

/// The value that OpenGL starts element `index` of a uniform with. What it leaves out is zero.
#[rustfmt::skip]
fn initial(name: &str, ty: &str, index: u32) -> Vec<f32> {
    const BLACK: &[f32] = &[0.0, 0.0, 0.0, 1.0];
    let identity = |size: usize| (0..size * size).map(|cell| f32::from(cell % (size + 1) == 0)).collect();
    let grey = |level: f32| [level, level, level, 1.0];
    // Only the first light is white.
    let light = f32::from(index == 0);
    match (ty, name) {
        ("mat4", _) => identity(4),
        ("mat3", _) => identity(3),
        ("float", _) => identity(1),
        (_, "gl_EyePlaneS" | "gl_ObjectPlaneS") => vec![1.0, 0.0, 0.0, 0.0],
        (_, "gl_EyePlaneT" | "gl_ObjectPlaneT") => vec![0.0, 1.0, 0.0, 0.0],
        ("gl_DepthRangeParameters", _) => vec![0.0, 1.0, 1.0],
        ("gl_PointParameters", _) => vec![1.0, 0.0, 64.0, 1.0, 1.0, 0.0, 0.0],
        ("gl_MaterialParameters", _) => [BLACK, &grey(0.2), &grey(0.8), BLACK, &[0.0]].concat(),
        ("gl_LightSourceParameters", _) => [
            BLACK, &grey(light), &grey(light), &[0.0, 0.0, 1.0, 0.0], &[0.0, 0.0, 1.0, 1.0], &[0.0, 0.0, -1.0], &[0.0, 180.0, -1.0, 1.0, 0.0, 0.0],
        ].concat(),
        ("gl_LightModelParameters", _) => grey(0.2).into(),
        ("gl_LightModelProducts", _) => grey(0.04).into(),
        ("gl_LightProducts", _) => [BLACK, &grey(0.8 * light), BLACK].concat(),
        ("gl_FogParameters", _) => vec![0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0],
        _ => Vec::new(),
    }
}

impl Checker<'_> {
    /// The struct called `name`, if the state has one.
    pub fn state_type(&mut self, name: &str, span: Span) -> Option<Checked<Type>> {
        let &(name, fields) = STRUCTS.iter().find(|row| row.0 == name)?;
        if let Err(reported) = self.need_for(feature(name), name, span) {
            return Some(Err(reported));
        }
        if let Some(&known) = self.types.shared.get(name) {
            return Some(Ok(known));
        }
        let field = |&(name, lanes): &(&str, u8)| {
            let name = ast::Name::implied(self.unit.symbols.get(name)?, span);
            Some(Field { name, ty: Type::vector(F32, lanes), qualifiers: Qualifiers::default() })
        };
        let fields = fields.iter().map(field).collect::<Option<_>>()?;
        Some(
            self.struct_of(name, fields, span)
                .inspect(|&ty| _ = self.types.shared.insert(name.into(), ty)),
        )
    }

    /// The uniform called `name`, if the state has one.
    pub(super) fn named_state(&mut self, name: &str, span: Span) -> Option<Checked<Term>> {
        uniform(name)?;
        Some(
            self.need_for(feature(name), name, span)
                .and_then(|()| self.state(name, span))
                .map(|(ty, variable)| Term::place(ty, variable, Storage::Uniform, span)),
        )
    }

    /// A uniform of the state, or else a float of this compiler's own. It is declared when first used.
    pub fn state(&mut self, name: &str, span: Span) -> Checked<(Type, Var)> {
        if let Some(&known) = self.glsl.built_ins.state.get(name) {
            return Ok(known);
        }
        let (type_name, is_array) = uniform(name).unwrap_or(("float", false));
        let (mut ty, count) = (
            self.glsl_type(type_name, span).ok_or(Reported)??,
            if is_array { FIXED_UNITS } else { 1 },
        );
        let floats = (0..count).flat_map(|index| initial(name, type_name, index));
        let cells = if ty == I32.into() {
            vec![1]
        } else {
            floats.map(|float| float.to_bits().into()).collect()
        };
        if is_array {
            ty = self.array_of(ty, Length::Fixed(count), span)?;
        }
        let variable = self.loose_variable(name, ty, span)?;
        self.set_initial(variable.into(), &cells);
        self.glsl.built_ins.state.insert(name.into(), (ty, variable));
        Ok((ty, variable))
    }
}
