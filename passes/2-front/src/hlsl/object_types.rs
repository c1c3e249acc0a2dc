//! The types of textures, buffers, patches and streams, from their arguments.

use crate::internal::*;
use ast::TypeArgument;

/// The most samples that a declaration of DXBC has room for.
const SAMPLES: u32 = 127;

/// The format that DXC gives a writable image whose declaration names none.
fn implied_format(texel: Number, is_short: bool) -> Format {
    use Format::*;
    let formats = match (texel.scalar.kind(), is_short) {
        _ if texel.scalar == I64 => [R64i, Unknown, Unknown, Unknown],
        _ if texel.scalar == U64 => [R64ui, Unknown, Unknown, Unknown],
        _ if texel.scalar.bits() == 16 => [Unknown; 4],
        (ScalarKind::Float, false) => [R32f, Rg32f, Unknown, Rgba32f],
        (ScalarKind::Float, true) => [R16f, Rg16f, Unknown, Rgba16f],
        (ScalarKind::Signed, false) => [R32i, Rg32i, Unknown, Rgba32i],
        (ScalarKind::Signed, true) => [R16i, Rg16i, Unknown, Rgba16i],
        (ScalarKind::Unsigned | ScalarKind::Bool, false) => [R32ui, Rg32ui, Unknown, Rgba32ui],
        (ScalarKind::Unsigned | ScalarKind::Bool, true) => [R16ui, Rg16ui, Unknown, Rgba16ui],
    };
    formats[usize::from(texel.shape.count() - 1)]
}

impl Checker<'_> {
    pub(super) fn patch_type(&mut self, arguments: &[TypeArgument], span: Span) -> Checked<Type> {
        let [element, TypeArgument::Value(count)] = arguments else {
            return fail!(self, span, "a patch takes a type and a number");
        };
        let (element, length) =
            (self.type_argument(element)?.0, self.length(*count, "the size of a patch")?);
        self.array_of(element, length, span)
    }

    /// The one argument of `holder`, which is the type of its `parts` and must be flat.
    fn held_type(
        &mut self,
        holder: &str,
        parts: &str,
        arguments: &[TypeArgument],
        span: Span,
    ) -> Checked<(Type, Qualifiers)> {
        let [argument] = arguments else {
            return fail!(self, span, "{holder} takes the type of its {parts}");
        };
        let (ty, qualifiers) = self.type_argument(argument)?;
        require!(
            self,
            self.types.facts(ty).is_flat(),
            span,
            "{holder} cannot hold a `{}`",
            self.show(ty)
        );
        Ok((ty, qualifiers))
    }

    pub(super) fn stream_type(
        &mut self,
        kind: u8,
        arguments: &[TypeArgument],
        span: Span,
    ) -> Checked<Type> {
        let (vertex, _) = self.held_type("a stream", "vertices", arguments, span)?;
        Ok(Type::Stream(kind, self.types.intern(vertex, Length::Runtime)))
    }

    pub(super) fn image_type(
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
        self.for_fxc(
            !writable || !arguments.is_empty(),
            span,
            "a writable resource needs the type of its texels",
        )?;
        let (element, qualifiers) = arguments
            .first()
            .map_or(Ok((Type::vector(F32, 4), Qualifiers::default())), |first| {
                self.type_argument(first)
            })?;
        let facts = self.types.facts(element);
        let is_texel = facts.is_flat()
            && (1..=4).contains(&facts.words)
            && self.types.array(element).is_none();
        require!(self, is_texel, span, "a texel cannot be a `{}`", self.show(element));
        // A texel with no lanes can be declared, and not used.
        let Some(texel) = element.number().filter(|number| !matches!(number.scalar, Bool | F64))
        else {
            return Ok(Type::Image(
                Image { storage: writable.then_some(Format::Unknown), ..image },
                Texel { lanes: 0, narrow: false },
            ));
        };
        let is_normalized = qualifiers.has(Word::UNorm) || qualifiers.has(Word::SNorm);
        let storage = writable.then(|| {
            if is_normalized || self.options.hlsl.dxc.has_unknown_formats {
                Format::Unknown
            } else {
                implied_format(texel, texel.narrow && self.follows_dxc())
            }
        });
        Ok(Type::Image(
            Image {
                scalar: if texel.scalar.bits() == 16 {
                    texel.scalar.widened()
                } else {
                    texel.scalar
                },
                storage,
                ..image
            },
            Texel {
                lanes: texel.shape.count(),
                narrow: (texel.narrow || texel.scalar.bits() == 16) && !self.is_fxc(),
            },
        ))
    }

    /// What the name and the arguments of the built-in type `ty` say, and the type does not hold.
    /// Textures that differ only in this are one type, and can be passed for each other.
    pub fn built_in_qualifiers(
        &mut self,
        ty: Type,
        name: &str,
        arguments: &[TypeArgument],
        span: Span,
    ) -> Checked<Qualifiers> {
        let mut qualifiers = self.type_qualifiers(name, span);
        let (Type::Image(..) | Type::Number(_) | Type::Buffer(..), [element, rest @ ..]) =
            (ty, arguments)
        else {
            return Ok(qualifiers);
        };
        let is_kept = |entry: &Entry| {
            matches!(entry.tag, Tag::Word(Word::UNorm | Word::SNorm) | Tag::MinPrecision(_))
        };
        if self.is_fxc() {
            qualifiers.0.extend(self.type_argument(element)?.1.0.into_iter().filter(is_kept));
        }
        if let (Type::Image(..), &[TypeArgument::Value(count)], true) = (ty, rest, self.is_fxc()) {
            let (samples, span) =
                (self.natural(count, "the number of samples")?, self.unit[count].span);
            require!(self, samples <= SAMPLES, span, "a texture has at most {SAMPLES} samples");
            qualifiers.set(Tag::Samples, samples, span, None);
        }
        Ok(qualifiers)
    }

    /// What Direct3D declares of a texture, or an array of them, that has `qualifiers`.
    pub(super) fn texels(&self, ty: Type, qualifiers: &Qualifiers) -> Option<Texels> {
        let Type::Image(_, Texel { lanes: lanes @ 1.., .. }) = self.types.innermost(ty) else {
            return None;
        };
        let normalized = qualifiers.find(|tag| match tag {
            Tag::Word(Word::UNorm) => Some(Normalized::Unorm),
            Tag::Word(Word::SNorm) => Some(Normalized::Snorm),
            _ => None,
        });
        let samples = qualifiers.get(Tag::Samples).filter(|&count| count > 0);
        Some(Texels { lanes, normalized, samples }).filter(|_| self.options.hlsl.for_direct3d)
    }

    pub(super) fn structured_buffer(
        &mut self,
        writable: bool,
        arguments: &[TypeArgument],
        span: Span,
    ) -> Checked<Type> {
        let (element, qualifiers) =
            self.held_type("a structured buffer", "elements", arguments, span)?;
        let is_matrix =
            self.types.innermost(element).number().is_some_and(|number| number.shape.is_grid());
        let packs_rows =
            is_matrix && qualifiers.row_major().map_or(self.packs_rows(), |flipped| !flipped);
        let class = BufferClass { writable, raw: false, packs_rows };
        let id = self.types.intern(element, Length::Runtime);
        self.buffer_contents(class, id, span)?;
        Ok(Type::Buffer(class, id))
    }

    /// The IR's type for a buffer that holds the array with the entry `id`.
    pub fn buffer_contents(&mut self, class: BufferClass, id: u32, span: Span) -> Checked<TypeId> {
        let rules = self.storage_rules();
        Ok(self.lay_out(Type::Array(id), rules, !class.packs_rows, span)?.ty)
    }
}
