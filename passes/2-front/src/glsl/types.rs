//! The names of GLSL's types.

use crate::internal::*;

/// Each scalar, with its name and the letter of its vectors and images.
const SCALARS: [(Scalar, &str, &str); 17] = [
    (Bool, "bool", "b"),
    (I32, "int", "i"),
    (U32, "uint", "u"),
    (F32, "float", ""),
    (F64, "double", "d"),
    (F16, "float16_t", "f16"),
    (I8, "int8_t", "i8"),
    (U8, "uint8_t", "u8"),
    (I16, "int16_t", "i16"),
    (U16, "uint16_t", "u16"),
    (I64, "int64_t", "i64"),
    (U64, "uint64_t", "u64"),
    (Bf16, "bfloat16_t", "bf16"),
    // Other names for the first few.
    (I32, "int32_t", "i32"),
    (U32, "uint32_t", "u32"),
    (F32, "float32_t", "f32"),
    (F64, "float64_t", "f64"),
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
        "accelerationStructureEXT" | "accelerationStructureNV" => Some(Type::Scene),
        "rayQueryEXT" => Some(Type::RayQuery(0)),
        "samplerExternalOES" => named("sampler2D"),
        "sampler" | "samplerShadow" => {
            Some(Type::Sampler { compares: name != "sampler", shape: None })
        }
        _ => SCALARS.iter().find_map(|&(scalar, word, letter)| {
            let rest = name
                .strip_prefix(letter)
                .filter(|rest| !letter.ends_with("32") || rest.starts_with(['v', 'm']));
            if name == word { Some(scalar.into()) } else { after_letter(scalar, rest?) }
        }),
    }
}

fn after_letter(scalar: Scalar, name: &str) -> Option<Type> {
    let shape = match *name.as_bytes() {
        [b'v', b'e', b'c', lanes @ b'2'..=b'4'] => Shape::Vector(lanes - b'0'),
        [b'm', b'a', b't', size @ b'2'..=b'4'] if scalar_sets::FLOATS.contains(&scalar) => {
            Shape::Matrix(size - b'0', size - b'0')
        }
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']
            if scalar_sets::FLOATS.contains(&scalar) =>
        {
            Shape::Matrix(columns - b'0', rows - b'0')
        }
        _ if scalar.bits() == 64 => {
            return image_named(scalar, name).filter(|ty| scalar != F64 && ty.format().is_some());
        }
        _ => return image_named(scalar, name).filter(|_| matches!(scalar, I32 | U32 | F32)),
    };
    Some(Number::new(scalar, shape).into())
}

fn image_named(scalar: Scalar, name: &str) -> Option<Type> {
    // Only a filter tells a rectangle from any other image of two dimensions.
    let (front, rest) = name.strip_suffix("Shadow").map_or((name, ""), |front| (front, "Shadow"));
    if let Some(kind) = front.strip_suffix("2DRect") {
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
    Some(Type::Image(image, Texel::FULL))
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
        Type::Scene => "accelerationStructureEXT".into(),
        Type::RayQuery(_) => "rayQueryEXT".into(),
        Type::Foreign(_) => "spirv_type".into(),
        Type::Image(of, _) if of.dimension == Dimension::Subpass => image(of, "subpassInput"),
        Type::Image(of, _) => image(of, if of.storage.is_some() { "image" } else { "texture" }),
        Type::Sampler { compares: true, .. } => "samplerShadow".into(),
        _ => "sampler".into(),
    }
}

/// What brings a name that has a size in it.
fn sized_feature(name: &str, scalar: Scalar) -> Option<Feature> {
    Some(match scalar {
        I8 | U8 => Feature::StoredBytes,
        I16 | U16 => Feature::StoredShorts,
        F16 => Feature::StoredHalves,
        Bf16 => Feature::BrainFloats,
        I64 | U64 => Feature::Longs,
        I32 | U32 if name.contains("32") => Feature::SizedInts,
        F32 if name.contains("32") => Feature::SizedFloats,
        F64 if name.contains("64") => Feature::SizedDoubles,
        _ => return None,
    })
}

/// What brings the type `ty`, which is called `name`.
fn feature(name: &str, ty: Type) -> Feature {
    use Dimension::*;
    let image = match ty {
        Type::Number(number) if let Some(feature) = sized_feature(name, number.scalar) => {
            return feature;
        }
        Type::Image(Image { scalar: I64 | U64, .. }, _) => return Feature::LongImages,
        Type::Scene => return Feature::Rays,
        Type::RayQuery(_) => return Feature::RayQueries,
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
            None => self.state_type(name, span),
        }
    }

    /// Whether the name of a type is a keyword, or is kept for a later version. Those that only
    /// Vulkan has stay free, as other shaders use them.
    pub(super) fn is_reserved_type(&self, name: &str, ty: Type) -> bool {
        let version = self.unit.version;
        match feature(name, ty) {
            Feature::Vulkan => false,
            feature
                if name.ends_with("EXT")
                    || name.ends_with("NV")
                    || ["8", "16", "32", "64"].iter().any(|bits| name.contains(bits)) =>
            {
                self.has(feature)
            }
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
