//! The names of GLSL's types.

use crate::internal::*;

/// Each scalar, with its name and the letter of its vectors and images.
const SCALARS: [(Scalar, &str, &str); 5] = [
    (Bool, "bool", "b"),
    (I32, "int", "i"),
    (U32, "uint", "u"),
    (F32, "float", ""),
    (F64, "double", "d"),
];

/// How the names of images end: the dimension, and whether it is arrayed and multisampled.
const SHAPES: [(&str, Dimension, bool, bool); 10] = [
    ("1D", Dimension::D1, false, false),
    ("2D", Dimension::D2, false, false),
    ("3D", Dimension::D3, false, false),
    ("Cube", Dimension::Cube, false, false),
    ("Buffer", Dimension::Buffer, false, false),
    ("1DArray", Dimension::D1, true, false),
    ("2DArray", Dimension::D2, true, false),
    ("CubeArray", Dimension::Cube, true, false),
    ("2DMS", Dimension::D2, false, true),
    ("2DMSArray", Dimension::D2, true, true),
];

pub fn named(name: &str) -> Option<Type> {
    match name {
        "void" => Some(Type::Void),
        "atomic_uint" => Some(Type::Counter),
        "samplerExternalOES" => named("sampler2D"),
        "sampler" | "samplerShadow" => {
            Some(Type::Sampler { compares: name != "sampler", shape: None })
        }
        _ => SCALARS.iter().find_map(|&(scalar, word, letter)| {
            if name == word {
                Some(scalar.into())
            } else {
                after_letter(scalar, name.strip_prefix(letter)?)
            }
        }),
    }
}

fn after_letter(scalar: Scalar, name: &str) -> Option<Type> {
    let shape = match *name.as_bytes() {
        [b'v', b'e', b'c', lanes @ b'2'..=b'4'] => Shape::Vector(lanes - b'0'),
        [b'm', b'a', b't', size @ b'2'..=b'4'] if scalar.is_float() => {
            Shape::Matrix(size - b'0', size - b'0')
        }
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']
            if scalar.is_float() =>
        {
            Shape::Matrix(columns - b'0', rows - b'0')
        }
        _ => return image_named(scalar, name).filter(|_| scalar != Bool && scalar != F64),
    };
    Some(Number::new(scalar, shape).into())
}

fn image_named(scalar: Scalar, name: &str) -> Option<Type> {
    // Only a filter tells a rectangle from any other image of two dimensions.
    if let Some((kind, rest @ ("" | "Shadow"))) = name.split_once("2DRect") {
        return image_named(scalar, &format!("{kind}2D{rest}")).map(|ty| match ty {
            Type::Combined(image) => Type::Rectangle(image),
            other => other,
        });
    }
    let plain = Image {
        scalar,
        dimension: Dimension::Subpass,
        arrayed: false,
        multisampled: false,
        depth: false,
        storage: None,
    };
    let shaped = |shape: &str| {
        let &(_, dimension, arrayed, multisampled) = SHAPES.iter().find(|row| row.0 == shape)?;
        Some(Image { dimension, arrayed, multisampled, ..plain })
    };
    if let Some(rest) = name.strip_prefix("sampler") {
        let Some(shape) = rest.strip_suffix("Shadow") else {
            return shaped(rest).map(Type::Combined);
        };
        let image = shaped(shape).filter(|image| {
            scalar == F32 && image.has_levels() && image.dimension != Dimension::D3
        })?;
        return Some(Type::Combined(Image { depth: true, ..image }));
    }
    let image = match (name.strip_prefix("texture"), name.strip_prefix("image"), name) {
        (Some(shape), ..) => shaped(shape)?,
        (_, Some(shape), _) => Image { storage: Some(Format::Unknown), ..shaped(shape)? },
        (.., "subpassInput" | "subpassInputMS") => {
            Image { multisampled: name.ends_with("MS"), ..plain }
        }
        _ => return None,
    };
    Some(Type::Image(image, 4))
}

/// Whether an extension has a type that this compiler lacks.
fn is_from_extension(name: &str) -> bool {
    let is_sized =
        ["8", "16", "32", "64"].iter().filter_map(|bits| name.split_once(bits)).any(|parts| {
            match parts {
                ("int" | "uint" | "float", rest) => rest == "_t",
                ("i" | "u" | "f", rest) => named(rest).is_some(),
                _ => false,
            }
        });
    is_sized || matches!(name, "rayQueryEXT" | "accelerationStructureEXT")
}

/// The name of a number, an image or a sampler.
pub fn type_name(ty: Type) -> String {
    let names = |scalar: Scalar| SCALARS[scalar as usize];
    let image = |image: Image, kind: &str| {
        let shape = SHAPES.iter().find(|row| {
            (row.1, row.2, row.3) == (image.dimension, image.arrayed, image.multisampled)
        });
        let shape = shape.map_or(if image.multisampled { "MS" } else { "" }, |row| row.0);
        format!("{}{kind}{shape}{}", names(image.scalar).2, if image.depth { "Shadow" } else { "" })
    };
    match ty {
        Type::Number(Number { scalar, shape, .. }) => match shape {
            Shape::Scalar => names(scalar).1.into(),
            Shape::Vector(lanes) => format!("{}vec{lanes}", names(scalar).2),
            Shape::Matrix(columns, rows) if columns == rows => {
                format!("{}mat{columns}", names(scalar).2)
            }
            Shape::Matrix(columns, rows) => format!("{}mat{columns}x{rows}", names(scalar).2),
        },
        Type::Combined(of) => image(of, "sampler"),
        Type::Rectangle(of) => image(of, "sampler").replace("2D", "2DRect"),
        Type::Counter => "atomic_uint".into(),
        Type::Image(of, _) if of.dimension == Dimension::Subpass => image(of, "subpassInput"),
        Type::Image(of, _) => image(of, if of.storage.is_some() { "image" } else { "texture" }),
        Type::Sampler { compares: true, .. } => "samplerShadow".into(),
        _ => "sampler".into(),
    }
}

/// What brings the type `ty`, which is called `name`.
fn feature(name: &str, ty: Type) -> Feature {
    use Dimension::*;
    let image = match ty {
        Type::Number(number) if number.scalar == U32 => return Feature::Unsigned,
        Type::Number(number) if number.scalar == F64 => return Feature::Doubles,
        Type::Number(_) if name.contains('x') => return Feature::Glsl120,
        Type::Counter => return Feature::Counters,
        Type::Sampler { .. } | Type::Image(Image { storage: None, .. }, _) => {
            return Feature::Vulkan;
        }
        Type::Image(image, _)
            if image.dimension == D1 || image.multisampled || name.ends_with("Rect") =>
        {
            return Feature::DesktopImages;
        }
        Type::Image(..) => return Feature::Images,
        Type::Rectangle(image) if image.scalar == F32 => return Feature::Desktop,
        Type::Rectangle(_) => return Feature::Desktop140,
        Type::Combined(_) if name.ends_with("OES") => return Feature::ExternalTextures,
        Type::Combined(image) => image,
        _ => return Feature::Always,
    };
    match (image.dimension, image.arrayed, image.scalar) {
        (_, true, _) if image.multisampled => Feature::MultisampledArrays,
        _ if image.multisampled => Feature::Multisampling,
        (Buffer, ..) => Feature::BufferTextures,
        (Cube, true, _) => Feature::CubeArrays,
        (D1, false, F32) => Feature::Desktop,
        (D1, true, F32) => Feature::Arrays1D,
        (D1, ..) => Feature::Desktop130,
        (_, true, F32) => Feature::TextureArrays,
        (D3, _, F32) => Feature::Textures3D,
        (D2, _, F32) if image.depth => Feature::Shadows,
        (_, _, F32) if !image.depth => Feature::Always,
        _ => Feature::Glsl130,
    }
}

impl Checker<'_> {
    pub fn glsl_type(&mut self, name: &str, span: Span) -> Option<Checked<Type>> {
        match named(name) {
            Some(ty) => Some(self.need_for(feature(name, ty), name, span).map(|()| ty)),
            None if is_from_extension(name) => {
                Some(fail!(self, span, "the type `{name}` is not supported"))
            }
            None => self.state_type(name, span),
        }
    }

    /// Whether the name of a type is a keyword, or is kept for a later version. Those that only
    /// Vulkan has stay free, as other shaders use them.
    pub(super) fn is_reserved_type(&self, name: &str, ty: Type) -> bool {
        let version = self.unit.version;
        match feature(name, ty) {
            Feature::Vulkan => false,
            Feature::Doubles => !name.starts_with("dmat") || self.has(Feature::Doubles),
            Feature::Desktop | Feature::Textures3D | Feature::Shadows => true,
            Feature::CubeArrays if version.at_least(400, 310) => true,
            Feature::Images | Feature::DesktopImages | Feature::BufferTextures
                if version.at_least(130, 300) =>
            {
                true
            }
            feature @ (Feature::CubeArrays | Feature::ExternalTextures) => self.has(feature),
            feature => self.has(feature) || self.has(Feature::Es300),
        }
    }
}
