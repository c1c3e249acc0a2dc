//! Buffer references: blocks that are reached by an address, which is a value like any other.

use crate::internal::*;

/// The alignment of a reference whose declaration gives none.
const DEFAULT_ALIGNMENT: u32 = 16;

/// The type that a `buffer_reference` block declares.
pub struct Reference {
    pub name: Name,
    /// What it points at, unless it is only declared so far.
    target: Option<Target>,
}

#[derive(Clone)]
struct Target {
    contents: Type,
    rules: Rules,
    qualifiers: Qualifiers,
}

impl Target {
    fn alignment(&self) -> u32 {
        self.qualifiers.get(Tag::ReferenceAlign).unwrap_or(DEFAULT_ALIGNMENT)
    }
}

impl Checker<'_> {
    /// Makes `name` a type, or finds the one that it was declared as before.
    pub(super) fn declare_reference(
        &mut self,
        name: ast::Name,
        is_definition: bool,
    ) -> Checked<u32> {
        let id = match self.earlier(name) {
            Some(&Entity::Type(Type::Reference(id), _))
                if !is_definition || self.types.references[id as usize].target.is_none() =>
            {
                self.let_redeclare(name);
                id
            }
            _ => {
                self.types
                    .references
                    .push(Reference { name: self.unit[name].into(), target: None });
                self.types.references.len() as u32 - 1
            }
        };
        self.bind(name, Ok(Entity::Type(Type::Reference(id), Qualifiers::default())));
        Ok(id)
    }

    pub(super) fn define_reference(
        &mut self,
        id: u32,
        block: &ast::Block,
        contents: Type,
        rules: Rules,
        qualifiers: Qualifiers,
    ) -> Checked {
        let span = block.name.span;
        require!(
            self,
            block.instance.is_none(),
            span,
            "a buffer reference declares a type, and has no instance"
        );
        self.allow(&qualifiers, "a buffer reference", |tag| {
            !matches!(tag, Tag::Binding | Tag::Set | Tag::Heap | Tag::ShaderRecord)
        })?;
        self.types.references[id as usize].target = Some(Target { contents, rules, qualifiers });
        self.target(id, span).map(drop)
    }

    fn target(&mut self, id: u32, span: Span) -> Checked<(Target, Laid)> {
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
    pub(super) fn dereference(&mut self, id: u32, reference: Term) -> Checked<Term> {
        let ((target, laid), address) = (self.target(id, reference.span)?, self.read(reference)?);
        let (alignment, qualifiers) = (target.alignment(), target.qualifiers.memory().into());
        let place = self.b.emit(Pointee { ty: laid.ty, address, alignment, qualifiers });
        Ok(Term::place(target.contents, place, Storage::Buffer, reference.span))
    }

    /// A reference or an acceleration structure, from an address or from another reference.
    pub(super) fn at_address(&mut self, ty: Type, parts: &[Term], span: Span) -> Checked<Term> {
        let address = match parts {
            &[only @ Term { ty: Type::Reference(_), .. }] => self.read(only)?,
            &[only] if only.ty == Type::ADDRESS => {
                if ty != Type::Scene {
                    self.need(Feature::ReferenceWords, span)?;
                }
                self.read(only)?
            }
            &[only] if only.ty.scalar().is_some_and(Scalar::is_integer) => {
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
    pub(super) fn address_of(&mut self, reference: Term, to: Number, span: Span) -> Checked<Term> {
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

    /// A reference that is moved by some blocks, or the number of blocks between two.
    pub(super) fn reference_operation(
        &mut self,
        op: Op,
        [left, right]: [Term; 2],
        span: Span,
    ) -> Option<Checked<Term>> {
        let is_count = |term: Term| term.ty.scalar().is_some_and(Scalar::is_integer);
        let (id, operands) = match (op, left.ty, right.ty) {
            (Op::Sub, Type::Reference(id), _) if left.ty == right.ty => (id, [left, right]),
            (Op::Add | Op::Sub, Type::Reference(id), _) if is_count(right) => (id, [left, right]),
            (Op::Add, _, Type::Reference(id)) if is_count(left) => (id, [right, left]),
            _ => return None,
        };
        Some(self.count_blocks(op, id, operands, span))
    }

    fn count_blocks(
        &mut self,
        op: Op,
        id: u32,
        [reference, other]: [Term; 2],
        span: Span,
    ) -> Checked<Term> {
        self.need(Feature::ReferenceArithmetic, span)?;
        let (target, laid) = self.target(id, span)?;
        let is_sized = !self.types.facts(target.contents).has_unsized
            && !self.types.facts(target.contents).has_specialized;
        require!(
            self,
            is_sized,
            span,
            "`{}` has no fixed size to count by",
            self.show(reference.ty)
        );
        // The size is up to the end of the last member, with no padding of the block's own.
        let last = self
            .types
            .fields(target.contents)
            .and_then(|of| of.fields.last().cloned())
            .ok_or(Reported)?;
        let start = self
            .b
            .type_as::<Record>(laid.ty)
            .and_then(|record| record.members.last())
            .map_or(0, |last| last.offset);
        let size = u64::from(start)
            + self
                .lay_out(last.ty, target.rules, last.qualifiers.row_major().unwrap_or(false), span)?
                .size;
        let step = self
            .b
            .constant(Literal::from_cell(I64, size.next_multiple_of(target.alignment().into())));
        let (words, value) = (self.read(reference)?, self.read(other)?);
        let address = self.b.repack(I64, words);
        if other.ty == reference.ty {
            let start = self.b.repack(I64, value);
            let bytes = self.math(Op::Sub, &[address, start]);
            return Ok(Term::value(I64, self.math(Op::Div, &[bytes, step]), span));
        }
        let count = self.b.convert(I64, value);
        let bytes = self.math(Op::Mul, &[count, step]);
        let moved = self.math(op, &[address, bytes]);
        Ok(Term::value(reference.ty, self.b.repack(U32, moved), span))
    }
}
