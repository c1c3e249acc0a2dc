//! The names of HLSL's types.

use super::STREAMS;
use super::effects::is_effect_type;
use crate::internal::*;
use ast::TypeArgument;

/// Each scalar's name, and whether it is narrow. The first for a type is the one that messages use.
#[rustfmt::skip]
const SCALARS: [(&str, Scalar, bool); 23] = [
    ("float", F32, false), ("int", I32, false), ("uint", U32, false), ("bool", Bool, false),
    ("double", F64, false), ("half", F32, true), ("min16int", I32, true), ("min16uint", U32, true),
    ("min16float", F32, true), ("min10float", F32, true), ("min12int", I32, true), ("dword", U32, false),
    ("float32_t", F32, false), ("int32_t", I32, false), ("uint32_t", U32, false), ("float64_t", F64, false),
    ("int64_t", I64, false), ("uint64_t", U64, false),
    ("float16_t", F16, false), ("int16_t", I16, false), ("uint16_t", U16, false),
    ("int8_t4_packed", U32, false), ("uint8_t4_packed", U32, false),
];

/// The types that fxc knows in any case, unless the source declares that spelling.
const IN_ANY_CASE: [&str; 4] = ["dword", "float", "vector", "matrix"];

/// The names of samplers, with the shape of texture that each is for.
#[rustfmt::skip]
const SAMPLERS: [(&str, Option<Dimension>); 6] = [
    ("SamplerState", None), ("sampler", None), ("sampler2D", Some(Dimension::D2)),
    ("sampler1D", Some(Dimension::D2)), ("sampler3D", Some(Dimension::D3)), ("samplerCUBE", Some(Dimension::Cube)),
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
    "FeedbackTexture", "DispatchNode", "RWDispatchNode", "GroupNode", "RWGroupNode", "ThreadNode", "RWThreadNode", "NodeOutput", "EmptyNode",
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
        name: None,
    })
}

/// The name of a number, an image or a sampler.
pub fn type_name(ty: Type) -> String {
    match ty {
        Type::Number(Number { scalar, shape, narrow, .. }) => {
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
        Type::Image(image, Texel { lanes, .. }) => {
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
        Type::Sampler { compares: false, shape } => {
            SAMPLERS.iter().find(|row| row.1 == shape).map_or("", |row| row.0).into()
        }
        Type::Scene => "RaytracingAccelerationStructure".into(),
        Type::RayQuery(flags) => format!("RayQuery<{flags}>"),
        Type::Foreign(_) => "vk::SpirvType".into(),
        Type::Descriptor { .. } => "descriptor".into(),
        _ => "SamplerComparisonState".into(),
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
        let folded = IN_ANY_CASE
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(name) && arguments.is_empty());
        let name = folded.unwrap_or(match name {
            "texture1D" => "Texture1D",
            "texture2D" => "Texture2D",
            "texture3D" => "Texture3D",
            "textureCUBE" => "TextureCube",
            _ => name,
        });
        let is_ordered = name.starts_with("RasterizerOrdered");
        let (base, writable) = name
            .strip_prefix("RW")
            .or(name.strip_prefix("RasterizerOrdered"))
            .map_or((name, false), |base| (base, true));
        if is_ordered
            && self.stage == Stage::Fragment
            && !self.b.header().modes.contains(&Mode::PixelInterlockOrderedEXT)
        {
            self.b.header().modes.push(Mode::PixelInterlockOrderedEXT);
        }
        let plain = match (name, base) {
            _ if let Some(number) = number_named(name) => {
                match self.sized_number(number, name, span) {
                    Ok(number) => number.into(),
                    Err(reported) => return Some(Err(reported)),
                }
            }
            _ if let Some(ty) = self
                .ray_type(name, arguments, span)
                .or_else(|| self.vulkan_type(name, arguments, span)) =>
            {
                return Some(ty);
            }
            ("RWTexture2DMS" | "RWTexture2DMSArray", _) => {
                return Some(fail!(self, span, "the type `{name}` is not supported"));
            }
            ("void", _) => Type::Void,
            _ if let Some(&(_, shape)) = SAMPLERS.iter().find(|row| row.0 == name) => {
                Type::Sampler { compares: false, shape }
            }
            ("SamplerComparisonState", _) => Type::Sampler { compares: true, shape: None },
            ("vector", _) => return Some(self.spelled_out(arguments, 1, span)),
            ("matrix", _) => return Some(self.spelled_out(arguments, 2, span)),
            ("InputPatch" | "OutputPatch", _) => return Some(self.patch_type(arguments, span)),
            _ if let Some(kind) = STREAMS.iter().position(|row| row.0 == name) => {
                return Some(self.stream_type(kind as u8, arguments, span));
            }
            ("AppendStructuredBuffer" | "ConsumeStructuredBuffer", _) => {
                return Some(self.structured_buffer(true, arguments, span));
            }
            ("ConstantBuffer" | "TextureBuffer", _) => {
                return Some(match arguments {
                    _ if !self.options.hlsl.has_spaces() => {
                        fail!(self, span, "a buffer with a type argument needs shader model 5.1")
                    }
                    [only] => self.type_argument(only).map(|(ty, _)| ty),
                    _ => fail!(self, span, "this buffer takes a struct"),
                });
            }
            _ if is_effect_type(name) => {
                return Some(fail!(
                    self,
                    span,
                    "`{name}` is only supported as the type of a variable"
                ));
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

    /// The number that a name stands for, given whether there are types of 16 bits.
    fn sized_number(&mut self, number: Number, name: &str, span: Span) -> Checked<Number> {
        let has_shorts = self.options.hlsl.has_16_bit_types;
        let is_sized = matches!(number.scalar, I64 | U64) || number.scalar.bits() == 16;
        require!(self, !is_sized || !self.is_fxc(), span, "the type `{name}` needs shader model 6");
        require!(
            self,
            number.scalar.bits() != 16 || has_shorts,
            span,
            "the type `{name}` needs `-enable-16bit-types`"
        );
        Ok(match number.scalar {
            _ if !(number.narrow && has_shorts) => number,
            F32 => number.of(F16),
            I32 => number.of(I16),
            _ => number.of(U16),
        })
    }

    /// What the name of a built-in type says besides: a patch is a constant array.
    pub fn type_qualifiers(&self, name: &str, span: Span) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        // The interlock orders accesses, and only coherent ones are seen by the next fragment.
        if name.starts_with("RasterizerOrdered") {
            let tag = if self.is_dxbc() { Tag::Ordered } else { Word::Coherent.into() };
            qualifiers.set(tag, 0, span, None);
        }
        if let Some(min_precision) = MinPrecision::ALL
            .into_iter()
            .find(|min_precision| self.is_dxbc() && name.starts_with(min_precision.name()))
        {
            qualifiers.set(Tag::MinPrecision(min_precision), 0, span, None);
        }
        match name {
            "ConstantBuffer" | "TextureBuffer" => {
                qualifiers.set(Tag::Uniforms(name == "TextureBuffer"), 0, span, None)
            }
            "AppendStructuredBuffer" | "ConsumeStructuredBuffer" => {
                qualifiers.set(Tag::Counted, 0, span, None)
            }
            _ => {}
        }
        if let Some(kind) = name.strip_suffix("putPatch") {
            qualifiers.set(Word::Const, 0, span, None);
            qualifiers.set(
                Tag::Patch(if kind == "In" { Direction::In } else { Direction::Out }),
                0,
                span,
                None,
            );
        }
        qualifiers
    }

    /// Checks that the words before a type suit it, and the `inherited` words of its `typedef`.
    pub fn allow_type_words(
        &mut self,
        ty: Type,
        own: &Qualifiers,
        inherited: &Qualifiers,
    ) -> Checked {
        for &Entry { tag, span, .. } in own.0.iter().filter(|_| self.is_fxc()).collect::<Vec<_>>() {
            let (number, name) = (ty.number(), self.show(ty));
            match tag {
                Tag::RowMajor(major) => {
                    require!(
                        self,
                        number.is_some_and(|number| number.shape.is_matrix()),
                        span,
                        "a `{name}` has no majority"
                    );
                    require!(
                        self,
                        inherited.row_major() != Some(!major),
                        span,
                        "this type already has the other majority"
                    );
                }
                Tag::Word(word @ (Word::UNorm | Word::SNorm)) => {
                    require!(
                        self,
                        number.is_some_and(|number| number.scalar.is_float()),
                        span,
                        "a `{name}` cannot be `{word}`"
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// fxc declares the names of numbers in the outermost scope, and two of them are keywords.
    pub fn allow_hlsl_name(&mut self, name: ast::Name) -> Checked {
        let text = self.text(name.symbol);
        let is_reserved = self.is_fxc() && super::strict::RESERVED.contains(&text);
        require!(self, !is_reserved, name.span, "`{text}` is a reserved word");
        let is_taken = matches!(text, "vector" | "matrix")
            || (self.is_at_top() && !text.contains("_t") && number_named(text).is_some());
        require!(
            self,
            !is_taken || !self.is_fxc(),
            name.span,
            "`{text}` is already the name of a type"
        );
        Ok(())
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
        self.for_fxc(
            arguments.is_empty() || arguments.len() > sizes,
            span,
            "too few arguments for this type",
        )?;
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
                Some(named) => this.counted_argument(named, span)?,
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
}
