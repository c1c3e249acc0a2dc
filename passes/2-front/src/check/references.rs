//! Buffer references: blocks that are reached by an address, which is a value like any other.

use crate::internal::*;

/// The alignment of a reference whose declaration gives none.
const DEFAULT_ALIGNMENT: u32 = 16;

/// The type that a `buffer_reference` block or a `vk::BufferPointer` declares.
pub struct Reference {
    pub name: Name,
    /// What it points at, unless it is only declared so far.
    pub target: Option<Target>,
}

#[derive(Clone)]
pub struct Target {
    pub contents: Type,
    pub rules: Rules,
    pub qualifiers: Qualifiers,
}

impl Target {
    pub fn alignment(&self) -> u32 {
        self.qualifiers.get(Tag::ReferenceAlign).unwrap_or(DEFAULT_ALIGNMENT)
    }
}

impl Checker<'_> {
    pub fn target(&mut self, id: u32, span: Span) -> Checked<(Target, Laid)> {
        let Reference { name, target } = &self.types.references[id as usize];
        let Some(target) = target.clone() else {
            return fail!(self, span, "the members of `{name}` are not declared yet");
        };
        let laid = self.lay_out(
            target.contents,
            target.rules,
            target.qualifiers.row_major().unwrap_or(false),
            span,
        )?;
        Ok((target, laid))
    }

    /// The block that a reference points at.
    pub fn dereference(&mut self, id: u32, reference: Term) -> Checked<Term> {
        let ((target, laid), address) = (self.target(id, reference.span)?, self.read(reference)?);
        let (alignment, qualifiers) = (target.alignment(), target.qualifiers.memory().into());
        let place = self.b.emit(Pointee { ty: laid.ty, address, alignment, qualifiers });
        Ok(Term::place(target.contents, place, Storage::Buffer, reference.span))
    }

    /// A reference or an acceleration structure, from an address or from another reference.
    pub fn at_address(&mut self, ty: Type, parts: &[Term], span: Span) -> Checked<Term> {
        let address = match *parts {
            [only @ Term { ty: Type::Reference(_), .. }] => self.read(only)?,
            [only] if only.ty == Type::ADDRESS => {
                if ty != Type::Scene {
                    self.need(Feature::ReferenceWords, span)?;
                }
                self.read(only)?
            }
            [only] if only.ty.scalar().is_some_and(Scalar::is_integer) => {
                let long = self.convert(only, U64.into())?;
                self.b.repack(U32, long)
            }
            _ => {
                return fail!(
                    self,
                    span,
                    "a `{}` is made from a `uint64_t`, a `uvec2` or a reference",
                    self.show(ty)
                );
            }
        };
        Ok(Term::value(ty, address, span))
    }

    /// `uint64_t(reference)` or `uvec2(reference)`.
    pub fn address_of(&mut self, reference: Term, to: Number, span: Span) -> Checked<Term> {
        let words = self.read(reference)?;
        if Type::from(to) == Type::ADDRESS {
            return self.need(Feature::ReferenceWords, span).map(|()| Term::value(to, words, span));
        }
        require!(
            self,
            Type::from(to) == U64.into(),
            span,
            "a reference only becomes a `uint64_t` or a `uvec2`"
        );
        Ok(Term::value(to, self.b.repack(U64, words), span))
    }
}
