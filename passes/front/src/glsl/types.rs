//! The names of GLSL's types.

use crate::internal::*;

/// Each scalar, with its name and the letter of its vectors and images.
const SCALARS: [(Scalar, &str, &str); 4] =
    [(Bool, "bool", "b"), (I32, "int", "i"), (U32, "uint", "u"), (F32, "float", "")];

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
        "sampler" | "samplerShadow" => Some(Type::Sampler { compares: name != "sampler" }),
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
        [b'm', b'a', b't', size @ b'2'..=b'4'] if scalar == F32 => {
            Shape::Matrix(size - b'0', size - b'0')
        }
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] if scalar == F32 => {
            Shape::Matrix(columns - b'0', rows - b'0')
        }
        _ => return image_named(scalar, name).filter(|_| scalar != Bool),
    };
    Some(Number::new(scalar, shape).into())
}

fn image_named(scalar: Scalar, name: &str) -> Option<Type> {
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

/// Whether GLSL itself has a type that this compiler lacks.
pub fn is_unsupported(name: &str) -> bool {
    let floats = name.strip_prefix('d').and_then(named).and_then(Type::number);
    name == "double"
        || name == "atomic_uint"
        || floats.is_some_and(|number| number.scalar == F32 && number.shape != Shape::Scalar)
        || name
            .split_once("2DRect")
            .is_some_and(|(kind, rest)| named(&format!("{kind}2D{rest}")).is_some())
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
    is_sized || matches!(name, "rayQueryEXT" | "accelerationStructureEXT" | "samplerExternalOES")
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
            Shape::Matrix(columns, rows) if columns == rows => format!("mat{columns}"),
            Shape::Matrix(columns, rows) => format!("mat{columns}x{rows}"),
        },
        Type::Combined(of) => image(of, "sampler"),
        Type::Image(of, _) if of.dimension == Dimension::Subpass => image(of, "subpassInput"),
        Type::Image(of, _) => image(of, if of.storage.is_some() { "image" } else { "texture" }),
        Type::Sampler { compares: true } => "samplerShadow".into(),
        _ => "sampler".into(),
    }
}

impl Checker<'_> {
    pub fn glsl_type(&mut self, name: &str, span: Span) -> Option<Checked<Type>> {
        named(name).map(Ok).or_else(|| {
            (is_unsupported(name) || is_from_extension(name))
                .then(|| fail!(self, span, "the type `{name}` is not supported"))
        })
    }

    /// `precision highp float;`, which changes nothing: all numbers have 32 bits.
    pub fn default_precision(&mut self, written: &ast::QualifiedType) -> Checked {
        let (ty, _) = self.qualified_type(written, &[])?;
        let fits = ty.is_object() || matches!(ty.scalar(), Some(F32 | I32));
        require!(self, fits, written.ty.span, "`{}` has no default precision", self.show(ty));
        Ok(())
    }
}
