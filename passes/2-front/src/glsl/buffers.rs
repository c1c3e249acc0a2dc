//! `uniform` and `buffer` blocks.

use super::globals::is_packing;
use super::link::BlockShape;
use crate::internal::*;

impl Checker<'_> {
    /// Refuses a layout that the blocks of `word` lack.
    pub(super) fn allow_rules(
        &mut self,
        qualifiers: &Qualifiers,
        word: Word,
        span: Span,
    ) -> Checked {
        let is_tight = word == Word::Uniform
            && qualifiers.has(Tag::Rules(Rules::Std430))
            && !qualifiers.has(Tag::PushConstant);
        if is_tight { self.need(Feature::ScalarLayout, span) } else { Ok(()) }
    }

    pub(super) fn buffer_block(
        &mut self,
        block: &ast::Block,
        qualifiers: &Qualifiers,
        mut fields: Vec<Field>,
        word: Word,
        reference: Option<u32>,
    ) -> Checked {
        let (is_storage, is_pushed, span) =
            (word == Word::Buffer, qualifiers.has(Tag::PushConstant), block.name.span);
        let is_common = |tag: Tag| {
            tag == word.into()
                || matches!(tag, Tag::RowMajor(_) | Tag::Align)
                || (is_storage && tag.is_memory())
        };
        self.allow(qualifiers, &format!("a `{word}` block"), |tag| {
            is_common(tag)
                || matches!(
                    tag,
                    Tag::Rules(_) | Tag::Binding | Tag::Set | Tag::Heap | Tag::HeapStride
                )
                || (is_storage
                    && matches!(
                        tag,
                        Tag::BufferReference | Tag::ReferenceAlign | Tag::ShaderRecord
                    ))
                || (tag == Tag::PushConstant && !is_storage)
        })?;
        self.allow_rules(qualifiers, word, span)?;
        let mut qualifiers = qualifiers
            .inside(&self.file.defaults[usize::from(is_storage)], |tag| {
                is_packing(tag) && !is_pushed
            });
        let last = fields.len() - 1;
        self.all(fields.iter_mut().enumerate(), |this, (position, field)| {
            this.allow(&field.qualifiers, &format!("a member of a `{word}` block"), |tag| {
                is_common(tag) || tag == Tag::Offset
            })?;
            if field.qualifiers.has(Tag::Offset) && !is_pushed {
                this.need(Feature::EnhancedLayouts, field.name.span)?;
            }
            if !is_storage {
                this.settle_length(super::Owner::Block(word, block.name.symbol), field)?;
            }
            let sized = this
                .types
                .array(field.ty)
                .filter(|_| position == last)
                .map_or(field.ty, |(element, _)| element);
            require!(
                this,
                !this.types.facts(sized).has_unsized,
                field.name.span,
                "only the last member of a `buffer` block can leave out its length"
            );
            let is_inherited =
                |tag: Tag| matches!(tag, Tag::Align | Tag::RowMajor(_)) || tag.is_memory();
            field.qualifiers = field.qualifiers.inside(&qualifiers, is_inherited);
            Ok(())
        })?;
        share_memory_qualifiers(&mut qualifiers, &fields);
        let is_tight = is_pushed || (is_storage && !self.options.glsl.opengl);
        let rules =
            qualifiers.rules().unwrap_or(if is_tight { Rules::Std430 } else { Rules::Std140 });
        let variant = qualifiers.get(Tag::Rules(rules)).unwrap_or(0);
        let contents = self.struct_of(self.text(block.name.symbol), fields.clone(), span)?;
        if let Some(reference) = reference {
            return self.define_reference(reference, block, contents, rules, qualifiers);
        }
        require!(
            self,
            !qualifiers.has(Tag::ReferenceAlign),
            span,
            "`buffer_reference_align` needs `buffer_reference`"
        );
        if qualifiers.has(Tag::ShaderRecord) {
            self.is_in_stage(Stage::RAY_TRACING, "shaderRecordEXT", span)?;
        }
        let ty = self.with_arrays(contents, &block.arrays)?;
        let is_open = block.arrays.iter().any(|size| size.size.is_none());
        require!(
            self,
            !is_open || (self.has(Feature::OpenArrays) && block.arrays.len() == 1),
            span,
            "an array of `{word}` blocks needs a length"
        );
        let declared = Field { name: block.instance.unwrap_or(block.name), ty, qualifiers };
        let shape = BlockShape::new(block, declared.clone(), Some((rules, variant)));
        self.block_of_program(word, &shape)?;
        self.block_of_stage(word, shape, |this| {
            let is_second = is_pushed && std::mem::replace(&mut this.glsl.has_push_constants, true);
            require!(this, !is_second, span, "a shader has only one block of push constants");
            let storage = if is_storage { Storage::Buffer } else { Storage::Uniform };
            let (buffer, rights) =
                this.block_buffer(this.text(declared.name.symbol), &declared, rules, storage)?;
            let member = |(member, field): (u32, &Field)| Entity::Member {
                buffer,
                member,
                ty: field.ty,
                rights: rights.under(&field.qualifiers),
            };
            Ok(match block.instance {
                Some(name) => vec![Entity::Term(Term::place(ty, buffer, rights, name.span))],
                None => (0..).zip(&fields).map(member).collect(),
            })
        })
    }
}

/// The IR has memory qualifiers for a whole buffer: it makes all promises that every member makes,
/// and has all cautions that any has.
fn share_memory_qualifiers(block: &mut Qualifiers, fields: &[Field]) {
    for entry in
        fields.iter().flat_map(|field| &field.qualifiers.0).filter(|entry| entry.tag.is_memory())
    {
        let is_caution =
            !matches!(entry.tag, Tag::Word(Word::ReadOnly | Word::WriteOnly | Word::Restrict));
        if !block.has(entry.tag)
            && (is_caution || fields.iter().all(|field| field.qualifiers.has(entry.tag)))
        {
            block.0.push(*entry);
        }
    }
}
