//! The names of HLSL's types.

use crate::BufferLayout;
use crate::internal::*;
use ast::TypeArgument;

/// Each scalar's name, and whether it is narrow. The first for a type is the one that messages use.
#[rustfmt::skip]
const SCALARS: [(&str, Scalar, bool); 16] = [
    ("float", F32, false), ("int", I32, false), ("uint", U32, false), ("bool", Bool, false),
    ("half", F32, true), ("min16int", I32, true), ("min16uint", U32, true),
    ("min16float", F32, true), ("min10float", F32, true), ("min12int", I32, true),
    ("dword", U32, false), ("DWORD", U32, false), ("FLOAT", F32, false),
    ("float32_t", F32, false), ("int32_t", I32, false), ("uint32_t", U32, false),
];

/// The names of images: the dimension, and whether it is arrayed and multisampled.
const IMAGES: [(&str, Dimension, bool, bool); 12] = [
    ("Texture1D", Dimension::D1, false, false),
    ("Texture2D", Dimension::D2, false, false),
    ("Texture3D", Dimension::D3, false, false),
    ("TextureCube", Dimension::Cube, false, false),
    ("Texture1DArray", Dimension::D1, true, false),
    ("Texture2DArray", Dimension::D2, true, false),
    ("TextureCubeArray", Dimension::Cube, true, false),
    ("Texture2DMS", Dimension::D2, false, true),
    ("Texture2DMSArray", Dimension::D2, true, true),
    ("Buffer", Dimension::Buffer, false, false),
    ("SubpassInput", Dimension::Subpass, false, false),
    ("SubpassInputMS", Dimension::Subpass, false, true),
];

/// How the names of the types that this compiler lacks begin.
#[rustfmt::skip]
const UNSUPPORTED: &[&str] = &[
    "double", "float16_t", "float64_t", "int16_t", "uint16_t", "int64_t", "uint64_t", "string",
    "AppendStructuredBuffer", "ConsumeStructuredBuffer", "TextureBuffer", "RasterizerOrdered",
    "PointStream", "LineStream", "TriangleStream", "InputPatch", "OutputPatch", "RayQuery", "RayDesc",
    "RaytracingAccelerationStructure", "sampler1D", "sampler2D", "sampler3D", "samplerCUBE",
    "PixelShader", "VertexShader", "GeometryShader", "ComputeShader", "BlendState", "RasterizerState",
    "DepthStencilState", "RWTexture2DMS",
];

fn number_named(name: &str) -> Option<Number> {
    let (scalar, shape) = match *name.as_bytes() {
        [ref scalar @ .., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            (scalar, Shape::Matrix(rows - b'0', columns - b'0'))
        }
        [ref scalar @ .., lanes @ b'1'..=b'4'] => (scalar, Shape::Vector(lanes - b'0')),
        ref scalar => (scalar, Shape::Scalar),
    };
    SCALARS.iter().find(|row| row.0.as_bytes() == scalar).map(|&(_, scalar, narrow)| Number {
        scalar,
        shape,
        narrow,
    })
}

/// The format that DXC gives a writable image whose declaration names none.
fn implied_format(texel: Number) -> Format {
    use Format::*;
    let formats = match texel.scalar {
        F32 | F64 => [R32f, Rg32f, Unknown, Rgba32f],
        I32 => [R32i, Rg32i, Unknown, Rgba32i],
        U32 | Bool => [R32ui, Rg32ui, Unknown, Rgba32ui],
    };
    formats[usize::from(texel.shape.count() - 1)]
}

/// The name of a number, an image or a sampler.
pub fn type_name(ty: Type) -> String {
    match ty {
        Type::Number(Number { scalar, shape, narrow }) => {
            let name = SCALARS
                .iter()
                .find(|row| (row.1, row.2) == (scalar, narrow))
                .map_or("bool", |row| row.0);
            match shape {
                Shape::Scalar => name.into(),
                Shape::Vector(lanes) => format!("{name}{lanes}"),
                Shape::Matrix(rows, columns) => format!("{name}{rows}x{columns}"),
            }
        }
        Type::Image(image, lanes) => {
            let row = IMAGES.iter().find(|row| {
                (row.1, row.2, row.3) == (image.dimension, image.arrayed, image.multisampled)
            });
            let access = if image.storage.is_some() { "RW" } else { "" };
            format!(
                "{access}{}<{}>",
                row.map_or("", |row| row.0),
                type_name(Type::vector(image.scalar, lanes))
            )
        }
        Type::Sampler { compares: true } => "SamplerComparisonState".into(),
        _ => "SamplerState".into(),
    }
}

/// The name of a buffer whose elements are called `element`.
pub fn buffer_name(class: BufferClass, element: &str) -> String {
    let access = if class.writable { "RW" } else { "" };
    if class.raw {
        format!("{access}ByteAddressBuffer")
    } else {
        format!("{access}StructuredBuffer<{element}>")
    }
}

impl Checker<'_> {
    pub fn hlsl_type(
        &mut self,
        name: &str,
        arguments: &[TypeArgument],
        span: Span,
    ) -> Option<Checked<Type>> {
        let (base, writable) = name.strip_prefix("RW").map_or((name, false), |base| (base, true));
        let plain = match (name, base) {
            _ if let Some(number) = number_named(name) => number.into(),
            ("void", _) => Type::Void,
            ("sampler" | "SamplerState", _) => Type::Sampler { compares: false },
            ("SamplerComparisonState", _) => Type::Sampler { compares: true },
            ("vector" | "VECTOR", _) => return Some(self.spelled_out(arguments, 1, span)),
            ("matrix" | "MATRIX", _) => return Some(self.spelled_out(arguments, 2, span)),
            ("ConstantBuffer", _) => {
                return Some(fail!(
                    self,
                    span,
                    "`ConstantBuffer` is only supported as the type of a global"
                ));
            }
            ("texture" | "Texture", _) => {
                return Some(fail!(self, span, "the type `{name}` is not supported"));
            }
            _ if UNSUPPORTED.iter().any(|stem| name.starts_with(stem)) => {
                return Some(fail!(self, span, "the type `{name}` is not supported"));
            }
            (_, "ByteAddressBuffer") => Type::Buffer(
                BufferClass { writable, raw: true, packs_rows: false },
                self.types.intern(U32.into(), Length::Runtime),
            ),
            (_, "StructuredBuffer") => {
                return Some(self.structured_buffer(writable, arguments, span));
            }
            _ => {
                let &(_, dimension, arrayed, multisampled) =
                    IMAGES.iter().find(|row| row.0 == base)?;
                let image = Image {
                    scalar: F32,
                    dimension,
                    arrayed,
                    multisampled,
                    depth: false,
                    storage: None,
                };
                let exists =
                    !writable || !matches!(dimension, Dimension::Cube | Dimension::Subpass);
                return exists.then(|| self.image_type(image, writable, arguments, span));
            }
        };
        Some(if arguments.is_empty() {
            Ok(plain)
        } else {
            fail!(self, span, "`{name}` takes no arguments")
        })
    }

    pub(super) fn type_argument(&mut self, argument: &TypeArgument) -> Checked<(Type, Qualifiers)> {
        match argument {
            TypeArgument::Type(ty) => self.qualified_type(ty, &[]),
            TypeArgument::Value(value) => fail!(self, self.unit[*value].span, "expected a type"),
        }
    }

    /// `vector<float, 3>` with one size, or `matrix<float, 3, 4>` with two.
    fn spelled_out(
        &mut self,
        arguments: &[TypeArgument],
        sizes: usize,
        span: Span,
    ) -> Checked<Type> {
        require!(self, arguments.len() <= sizes + 1, span, "too many arguments for this type");
        let element = arguments
            .first()
            .map_or(Ok(F32.into()), |first| self.type_argument(first).map(|(ty, _)| ty))?;
        let Type::Number(scalar @ Number { shape: Shape::Scalar, .. }) = element else {
            return fail!(
                self,
                span,
                "the components must be scalars, not `{}`",
                self.show(element)
            );
        };
        let sizes = self.all(1..=sizes, |this, position| {
            let size = match arguments.get(position) {
                Some(TypeArgument::Value(size)) => this.natural(*size, "a size")?,
                Some(TypeArgument::Type(_)) => 0,
                None => 4,
            };
            require!(this, (1..=4).contains(&size), span, "a size must be from 1 to 4");
            Ok(size as u8)
        })?;
        Ok(scalar
            .shaped(
                sizes
                    .get(1)
                    .map_or(Shape::Vector(sizes[0]), |&columns| Shape::Matrix(sizes[0], columns)),
            )
            .into())
    }

    fn image_type(
        &mut self,
        image: Image,
        writable: bool,
        arguments: &[TypeArgument],
        span: Span,
    ) -> Checked<Type> {
        require!(
            self,
            arguments.len() <= 1 + usize::from(image.multisampled),
            span,
            "too many arguments for this type"
        );
        let (element, qualifiers) = arguments
            .first()
            .map_or(Ok((Type::vector(F32, 4), Qualifiers::default())), |first| {
                self.type_argument(first)
            })?;
        let Some(texel) =
            element.number().filter(|number| number.scalar != Bool && !number.shape.is_matrix())
        else {
            return fail!(self, span, "texels of type `{}` are not supported", self.show(element));
        };
        let is_normalized = qualifiers.has(Word::UNorm) || qualifiers.has(Word::SNorm);
        let storage =
            writable.then(|| if is_normalized { Format::Unknown } else { implied_format(texel) });
        Ok(Type::Image(Image { scalar: texel.scalar, storage, ..image }, texel.shape.count()))
    }

    fn structured_buffer(
        &mut self,
        writable: bool,
        arguments: &[TypeArgument],
        span: Span,
    ) -> Checked<Type> {
        let [element] = arguments else {
            return fail!(self, span, "a structured buffer takes the type of its elements");
        };
        let (element, qualifiers) = self.type_argument(element)?;
        require!(
            self,
            self.types.facts(element).is_flat(),
            span,
            "a structured buffer cannot hold a `{}`",
            self.show(element)
        );
        let is_matrix =
            self.types.innermost(element).number().is_some_and(|number| number.shape.is_grid());
        let packs_rows = is_matrix
            && qualifiers
                .row_major()
                .map_or(self.hlsl.packs_rows == Some(true), |flipped| !flipped);
        let class = BufferClass { writable, raw: false, packs_rows };
        let id = self.types.intern(element, Length::Runtime);
        self.buffer_contents(class, id, span)?;
        Ok(Type::Buffer(class, id))
    }

    /// The IR's type for a buffer that holds the array with the entry `id`.
    pub fn buffer_contents(&mut self, class: BufferClass, id: u32, span: Span) -> Checked<TypeId> {
        let rules =
            if self.options.layout == BufferLayout::Dx { Rules::Packed } else { Rules::Relaxed430 };
        Ok(self.lay_out(Type::Array(id), rules, !class.packs_rows, span)?.ty)
    }
}
