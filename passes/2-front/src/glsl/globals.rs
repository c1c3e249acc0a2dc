//! The declarations at the top level.

use super::payloads;
use crate::internal::*;

const STORAGE: [Word; 15] = [
    Word::RayPayload,
    Word::RayPayloadIn,
    Word::HitAttribute,
    Word::CallableData,
    Word::CallableDataIn,
    Word::TaskPayloadShared,
    Word::Attribute,
    Word::Varying,
    Word::Const,
    Word::In,
    Word::Out,
    Word::InOut,
    Word::Uniform,
    Word::Buffer,
    Word::Shared,
];

pub fn is_packing(tag: Tag) -> bool {
    matches!(tag, Tag::Rules(_) | Tag::RowMajor(_))
}

impl Checker<'_> {
    pub fn glsl_global(&mut self, item: &ast::Item) {
        // An error is reported by now, and the next item does not depend on it.
        let _ = match item {
            ast::Item::Variables(variables) => self.glsl_variables(variables),
            ast::Item::Block(block) => self.glsl_block(block),
            ast::Item::Precision(precision) => self.default_precision(precision),
            ast::Item::Qualify(qualifiers, names) => {
                self.qualifiers(qualifiers, &[]).and_then(|qualifiers| match names.is_empty() {
                    true => self.set_defaults(&qualifiers, item.span()),
                    false if qualifiers.has(Tag::BufferReference) => {
                        self.all(names, |this, &name| this.declare_reference(name, false)).map(drop)
                    }
                    false => self.qualify_names(&qualifiers, names),
                })
            }
            _ => fail!(self, item.span(), "GLSL has no such declaration"),
        };
    }

    /// The one storage qualifier, if there is any.
    fn storage_word(&mut self, qualifiers: &Qualifiers, span: Span) -> Checked<Option<Word>> {
        let mut words = STORAGE.into_iter().filter(|&word| qualifiers.has(word));
        match (words.next(), words.next()) {
            (Some(one), Some(other)) => fail!(self, span, "`{one}` conflicts with `{other}`"),
            (word, _) => Ok(word),
        }
    }

    fn glsl_variables(&mut self, variables: &ast::Variables) -> Checked {
        if !variables.declarators.is_empty() {
            let mut is_first = true;
            self.each_declarator(variables, |this, mut declared, initializer| {
                // The other counters of a list follow the first.
                if !std::mem::take(&mut is_first) {
                    declared.qualifiers.remove(Tag::Offset);
                }
                this.glsl_variable(declared, initializer)
            });
            return Ok(());
        }
        match self.qualified_type(&variables.ty, &variables.attributes)? {
            (Type::Counter, qualifiers) => {
                self.counter_offset(&qualifiers, variables.ty.ty.span).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// The storage of a variable, with `in` or `out` in place of `attribute` and `varying`.
    fn modern_storage(&mut self, declared: &mut Field) -> Checked<Option<Word>> {
        let (qualifiers, span) = (&mut declared.qualifiers, declared.name.span);
        let old = match self.storage_word(qualifiers, span)? {
            Some(old @ (Word::Attribute | Word::Varying)) => old,
            Some(word @ (Word::In | Word::Out))
                if !self.text(declared.name.symbol).starts_with("gl_") =>
            {
                return self.need(Feature::InAndOut, span).map(|()| Some(word));
            }
            word => return Ok(word),
        };
        let word = match (old, self.stage) {
            (Word::Attribute, Stage::Vertex) | (Word::Varying, Stage::Fragment) => Word::In,
            (Word::Varying, Stage::Vertex | Stage::Geometry) => Word::Out,
            (_, stage) => return fail!(self, span, "a {stage} shader has no `{old}` variables"),
        };
        let is_new =
            |tag| matches!(tag, Tag::Word(Word::Flat | Word::Smooth | Word::NoPerspective));
        self.allow(qualifiers, &format!("a variable that is declared with `{old}`"), |tag| {
            !is_new(tag)
        })?;
        qualifiers.remove(old);
        qualifiers.set(word, 0, span, None);
        Ok(Some(word))
    }

    fn glsl_variable(
        &mut self,
        mut declared: Field,
        initializer: Option<ExprId>,
    ) -> Checked<Option<Entity>> {
        let (word, span) = (self.modern_storage(&mut declared)?, declared.name.span);
        let term = match word {
            _ if declared
                .qualifiers
                .find(|tag| matches!(tag, Tag::Spirv(_)).then_some(()))
                .is_some() =>
            {
                self.spirv_variable(&declared, word, initializer)
            }
            Some(word) if let Some(class) = payloads::class(word) => {
                require!(
                    self,
                    initializer.is_none(),
                    span,
                    "a `{word}` variable cannot have an initialiser"
                );
                self.payload(&declared, word, class)
                    .map(|(variable, rights)| Term::place(declared.ty, variable, rights, span))
            }
            Some(word @ (Word::In | Word::Out)) => {
                require!(
                    self,
                    initializer.is_none(),
                    span,
                    "an `{word}` variable cannot have an initialiser"
                );
                let direction = if word == Word::In { Direction::In } else { Direction::Out };
                if self.text(declared.name.symbol).starts_with("gl_") {
                    return self.redeclare_built_in(&declared, direction).map(|()| None);
                }
                self.varying(declared, direction)
            }
            Some(Word::Uniform) => self.glsl_uniform(declared, initializer),
            Some(Word::Shared) => {
                self.is_in_stage(Stage::WORKGROUPS, "shared", span)?;
                self.allow(&declared.qualifiers, "a shared variable", |tag| {
                    // Shared memory is coherent anyway.
                    tag == Word::Shared.into()
                        || (tag.is_memory()
                            && !matches!(tag, Tag::Word(Word::ReadOnly | Word::WriteOnly)))
                })?;
                self.global_of_stage(&declared, word, Initializer::None, |this| {
                    this.shared_term(&declared, initializer)
                })
            }
            Some(Word::Buffer) => fail!(self, span, "a `buffer` variable must be in a block"),
            _ => {
                self.allow(&declared.qualifiers, "this variable", |tag| {
                    tag == Word::Const.into() || (tag == Tag::ConstantId && word.is_some())
                })?;
                return match declared.qualifiers.get(Tag::ConstantId) {
                    Some(id) => self.specialization_constant(id, &declared, initializer).map(Some),
                    None => self.variable(&declared, initializer, true).map(Some),
                };
            }
        };
        term.map(|term| Some(Entity::Term(term)))
    }

    /// `layout(...) uniform;` and the like.
    fn set_defaults(&mut self, qualifiers: &Qualifiers, span: Span) -> Checked {
        match self.storage_word(qualifiers, span)? {
            Some(word @ (Word::Uniform | Word::Buffer)) => {
                self.allow(qualifiers, "all blocks at once", |tag| {
                    tag == word.into() || is_packing(tag)
                })?;
                self.allow_rules(qualifiers, word, span)?;
                let defaults = &mut self.file.defaults[usize::from(word == Word::Buffer)];
                *defaults = qualifiers.inside(defaults, is_packing);
                Ok(())
            }
            Some(word @ (Word::In | Word::Out)) => {
                let has_streams = (self.stage, word) == (Stage::Geometry, Word::Out);
                self.file.stream = qualifiers.get(Tag::Stream).unwrap_or(self.file.stream);
                self.capture_defaults(qualifiers, span)?;
                self.allow(qualifiers, "the whole stage", |tag| {
                    tag == word.into()
                        || (word == Word::Out && matches!(tag, Tag::XfbBuffer | Tag::XfbStride))
                        || (tag == Tag::Stream && has_streams)
                        || matches!(tag, Tag::Mode(_) | Tag::LocalSize(_) | Tag::LocalSizeId(_))
                })?;
                self.set_modes(
                    qualifiers,
                    if word == Word::In { Direction::In } else { Direction::Out },
                    None,
                )
            }
            None if qualifiers
                .0
                .iter()
                .all(|entry| matches!(entry.tag, Tag::Spirv(_) | Tag::PrimitiveCulling)) =>
            {
                self.requirements(qualifiers)
            }
            _ => fail!(self, span, "these qualifiers need `in`, `out`, `uniform` or `buffer`"),
        }
    }

    /// `invariant a, b;` and `precise a, b;`
    pub fn qualify_names(&mut self, qualifiers: &Qualifiers, names: &[ast::Name]) -> Checked {
        self.allow(qualifiers, "a variable that is already declared", |tag| {
            tag == Word::Invariant.into()
        })?;
        self.all(names, |this, &name| {
            let (text, span, id) = (this.text(name.symbol), name.span, this.names.meaning(name.at));
            let is_used = this.is_used(id) || this.is_built_in_used(text);
            require!(this, !is_used, span, "`{text}` cannot get a qualifier after it is used");
            let storage = match this.look_up(name.at) {
                None if text.starts_with("gl_") => this.built_in_here(name)?.1.into(),
                None => return this.undeclared(name.symbol, span),
                Some(Entity::Broken) => return Err(Reported),
                Some(Entity::Term(term)) => term.rights().storage,
                Some(Entity::Member { rights, .. }) => rights.storage,
                Some(_) => return fail!(this, span, "`{text}` is not a variable"),
            };
            let is_here = this.is_at_top() || id.is_some_and(|id| this.is_here(id));
            require!(
                this,
                is_here,
                span,
                "`{text}` can only get a qualifier in the scope that declares it"
            );
            if qualifiers.has(Word::Invariant) {
                this.allow_invariant(name, storage)?;
            }
            Ok(())
        })
        .map(drop)
    }

    fn glsl_block(&mut self, block: &ast::Block) -> Checked {
        // The members of a reference may be references to it.
        let is_reference = self.unit.has_layout(&block.qualifiers, "buffer_reference");
        let reference =
            is_reference.then(|| self.declare_reference(block.name, true)).transpose()?;
        let (qualifiers, fields) =
            (self.qualifiers(&block.qualifiers, &[]), self.fields(&block.members));
        let (qualifiers, fields, ast::Name { symbol, span, at }) =
            (qualifiers?, fields?, block.name);
        let is_of_blocks = |&word: &Word| {
            matches!(word, Word::In | Word::Out | Word::Uniform | Word::Buffer)
                || payloads::class(word).is_some()
        };
        let Some(word) = self.storage_word(&qualifiers, span)?.filter(is_of_blocks) else {
            return fail!(self, span, "a block must be `in`, `out`, `uniform` or `buffer`");
        };
        require!(self, !fields.is_empty(), span, "a block needs a member");
        self.need(
            match word {
                Word::Uniform => Feature::UniformBlocks,
                Word::Buffer => Feature::StorageBuffers,
                _ => Feature::InterfaceBlocks,
            },
            span,
        )?;
        if let Some(instance) = block.instance {
            self.need(Feature::InstanceNames, instance.span)?;
        }
        self.all(&fields, |this, field| {
            require!(
                this,
                !this.types.facts(field.ty).has_objects,
                field.name.span,
                "a block cannot hold a `{}`",
                this.show(field.ty)
            );
            Ok(())
        })?;
        let name = self.text(symbol);
        if !matches!(name, "gl_PerVertex" | "gl_MeshPerVertexEXT" | "gl_MeshPerPrimitiveEXT") {
            self.allow_glsl_name(block.name)?;
            self.all(&fields, |this, field| this.allow_glsl_name(field.name))?;
        }
        require!(
            self,
            is_reference || self.look_up(at).is_none(),
            span,
            "`{name}` is already declared"
        );
        require!(
            self,
            is_reference || self.file.block_names.insert((word, symbol)),
            span,
            "there is already a `{word}` block called `{name}`"
        );
        match word {
            Word::In => self.interface_block(block, qualifiers, fields, Direction::In),
            Word::Out => self.interface_block(block, qualifiers, fields, Direction::Out),
            _ if let Some(class) = payloads::class(word) => {
                self.payload_block(block, qualifiers, fields, word, class)
            }
            _ => self.buffer_block(block, &qualifiers, fields, word, reference),
        }
    }
}
