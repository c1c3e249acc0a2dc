//! The declarations of buffer references, and arithmetic on them.

use crate::internal::*;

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
