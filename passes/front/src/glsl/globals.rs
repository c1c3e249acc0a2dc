//! The declarations at the top level, and the blocks that are buffers.

use crate::internal::*;

const STORAGE: [Word; 7] =
    [Word::Const, Word::In, Word::Out, Word::InOut, Word::Uniform, Word::Buffer, Word::Shared];

fn is_packing(tag: Tag) -> bool {
    matches!(tag, Tag::Rules(_) | Tag::RowMajor(_))
}

impl Checker<'_> {
    pub fn glsl_global(&mut self, item: &ast::Item) {
        // An error is reported by now, and the next item does not depend on it.
        let _ = match item {
            ast::Item::Variables(variables) => {
                self.each_declarator(variables, Self::glsl_variable);
                Ok(())
            }
            ast::Item::Block(block) => {
                self.glsl_block(block).inspect_err(|_| match block.instance {
                    Some(instance) => self.bind_broken([instance]),
                    None => self.bind_broken_members(&block.members),
                })
            }
            ast::Item::Precision(precision) => self.default_precision(precision),
            ast::Item::Qualify(qualifiers, names) => {
                self.qualifiers(qualifiers, &[]).and_then(|qualifiers| match names.is_empty() {
                    true => self.set_defaults(&qualifiers, item.span()),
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

    fn glsl_variable(
        &mut self,
        declared: Field,
        initializer: Option<ExprId>,
    ) -> Checked<Option<Entity>> {
        let (qualifiers, span, name) =
            (&declared.qualifiers, declared.name.span, self.text(declared.name.symbol));
        let word = self.storage_word(qualifiers, span)?;
        if let Some(word @ (Word::In | Word::Out | Word::Uniform)) = word {
            require!(
                self,
                initializer.is_none() || word == Word::Uniform,
                span,
                "an `{word}` variable cannot have an initialiser"
            );
            require!(
                self,
                initializer.is_none(),
                span,
                "initialisers of uniforms are not supported"
            );
        }
        let entity = match word {
            Some(Word::In | Word::Out) => {
                let direction = if word == Some(Word::In) { Direction::In } else { Direction::Out };
                if name.starts_with("gl_") {
                    return self.redeclare_built_in(&declared, direction).map(|()| None);
                }
                self.varying(&declared, direction).map(Entity::Term)
            }
            Some(Word::Uniform) => {
                require!(
                    self,
                    self.types.innermost(declared.ty).is_object(),
                    span,
                    "uniforms outside a block are not supported: put `{name}` in a `uniform` block"
                );
                if let Type::Image(Image { dimension: Dimension::Subpass, .. }, _) =
                    self.types.innermost(declared.ty)
                {
                    self.is_in_stage(&[Stage::Fragment], "subpassInput", span)?;
                }
                self.resource(&declared)
            }
            Some(Word::Shared) => {
                self.is_in_stage(&[Stage::Compute], "shared", span)?;
                self.allow(qualifiers, "a shared variable", |tag| tag == Word::Shared.into())?;
                self.shared_variable(&declared, initializer)
            }
            Some(Word::Buffer) => fail!(self, span, "a `buffer` variable must be in a block"),
            _ => {
                self.allow(qualifiers, "this variable", |tag| {
                    tag == Word::Const.into() || (tag == Tag::ConstantId && word.is_some())
                })?;
                match (qualifiers.get(Tag::ConstantId), self.types.array(declared.ty)) {
                    (Some(id), _) => self.specialization_constant(id, &declared, initializer),
                    (_, Some((element, Length::Runtime)))
                        if initializer.is_none() && word.is_none() =>
                    {
                        self.growing_global(&declared, element)
                    }
                    _ => self.variable(&declared, initializer, true),
                }
            }
        };
        entity.map(Some)
    }

    /// An array of `element` that is as long as its highest index needs, and the right to lengthen it.
    pub(super) fn growing(
        &mut self,
        element: Type,
        name: ast::Name,
        direction: Direction,
    ) -> Checked<(Type, Option<(Symbol, Direction)>)> {
        let count = self.known.lengths.get(&(name.symbol, direction)).copied().unwrap_or(1);
        Ok((
            self.array_of(element, Length::Fixed(count), name.span)?,
            Some((name.symbol, direction)),
        ))
    }

    fn growing_global(&mut self, declared: &Field, element: Type) -> Checked<Entity> {
        let (ty, grows) = self.growing(element, declared.name, Direction::Out)?;
        let mut entity = self.variable(&Field { ty, ..declared.clone() }, None, true)?;
        if let Entity::Term(Term { held: Held::Place(_, rights), .. }) = &mut entity {
            rights.grows = grows;
        }
        Ok(entity)
    }

    /// `layout(...) uniform;` and the like.
    fn set_defaults(&mut self, qualifiers: &Qualifiers, span: Span) -> Checked {
        match self.storage_word(qualifiers, span)? {
            Some(word @ (Word::Uniform | Word::Buffer)) => {
                self.allow(qualifiers, "all blocks at once", |tag| {
                    tag == word.into() || is_packing(tag)
                })?;
                let defaults = &mut self.glsl.defaults[usize::from(word == Word::Buffer)];
                *defaults = qualifiers.inside(defaults, is_packing);
                Ok(())
            }
            Some(word @ (Word::In | Word::Out)) => {
                self.allow(qualifiers, "the whole stage", |tag| {
                    tag == word.into()
                        || matches!(tag, Tag::Mode(_) | Tag::LocalSize(_) | Tag::LocalSizeId(_))
                })?;
                self.set_modes(
                    qualifiers,
                    if word == Word::In { Direction::In } else { Direction::Out },
                    None,
                )
            }
            _ => fail!(self, span, "these qualifiers need `in`, `out`, `uniform` or `buffer`"),
        }
    }

    /// `invariant a, b;` and `precise a, b;`
    pub fn qualify_names(&mut self, qualifiers: &Qualifiers, names: &[ast::Name]) -> Checked {
        self.allow(qualifiers, "a variable that is already declared", |tag| {
            tag == Word::Invariant.into()
        })?;
        self.all(names, |this, name| {
            let term = this.block(|this| this.named(name.symbol, name.span)).1?;
            if qualifiers.has(Word::Invariant) {
                let fits = matches!(term.rights().storage, Storage::Input | Storage::Output);
                require!(this, fits, name.span, "only an output can be `invariant`");
                this.known.is_new |= this.known.invariant.insert(name.symbol);
            }
            Ok(())
        })
        .map(drop)
    }

    fn glsl_block(&mut self, block: &ast::Block) -> Checked {
        let (qualifiers, fields) =
            (self.qualifiers(&block.qualifiers, &[]), self.fields(&block.members));
        let (qualifiers, fields, ast::Name { symbol, span }) = (qualifiers?, fields?, block.name);
        let Some(word @ (Word::In | Word::Out | Word::Uniform | Word::Buffer)) =
            self.storage_word(&qualifiers, span)?
        else {
            return fail!(self, span, "a block must be `in`, `out`, `uniform` or `buffer`");
        };
        require!(self, !fields.is_empty(), span, "a block needs a member");
        let name = self.text(symbol);
        if name != "gl_PerVertex" {
            self.allow_name(block.name)?;
            self.all(&fields, |this, field| this.allow_name(field.name))?;
        }
        require!(self, self.look_up(symbol).is_none(), span, "`{name}` is already declared");
        require!(
            self,
            self.glsl.block_names.insert((word, symbol)),
            span,
            "there is already a `{word}` block called `{name}`"
        );
        match word {
            Word::In => self.interface_block(block, qualifiers, fields, Direction::In),
            Word::Out => self.interface_block(block, qualifiers, fields, Direction::Out),
            _ => self.buffer_block(block, &qualifiers, fields, word),
        }
    }

    fn buffer_block(
        &mut self,
        block: &ast::Block,
        qualifiers: &Qualifiers,
        mut fields: Vec<Field>,
        word: Word,
    ) -> Checked {
        let (is_storage, is_pushed) = (word == Word::Buffer, qualifiers.has(Tag::PushConstant));
        let is_common = |tag: Tag| {
            tag == word.into()
                || matches!(tag, Tag::RowMajor(_) | Tag::Align)
                || (is_storage && tag.is_memory())
        };
        self.allow(qualifiers, &format!("a `{word}` block"), |tag| {
            is_common(tag)
                || matches!(tag, Tag::Rules(_) | Tag::Binding | Tag::Set)
                || (tag == Tag::PushConstant && !is_storage)
        })?;
        let is_second = is_pushed && std::mem::replace(&mut self.glsl.has_push_constants, true);
        require!(
            self,
            !is_second,
            block.name.span,
            "a shader has only one block of push constants"
        );
        let last = fields.len() - 1;
        self.all(fields.iter_mut().enumerate(), |this, (position, field)| {
            this.allow(&field.qualifiers, &format!("a member of a `{word}` block"), |tag| {
                is_common(tag) || tag == Tag::Offset
            })?;
            let sized = this
                .types
                .array(field.ty)
                .filter(|_| is_storage && position == last)
                .map_or(field.ty, |(element, _)| element);
            require!(
                this,
                !this.types.facts(sized).has_unsized,
                field.name.span,
                "only the last member of a `buffer` block can leave out its length"
            );
            field.qualifiers =
                field.qualifiers.inside(qualifiers, |tag| tag == Tag::Align || tag.is_memory());
            Ok(())
        })?;
        let mut qualifiers = qualifiers
            .inside(&self.glsl.defaults[usize::from(is_storage)], |tag| {
                is_packing(tag) && !is_pushed
            });
        // The IR has memory qualifiers for a whole buffer: it makes all promises that every member makes,
        // and has all cautions that any has.
        for entry in fields
            .iter()
            .flat_map(|field| &field.qualifiers.0)
            .filter(|entry| entry.tag.is_memory())
        {
            let is_caution = matches!(entry.tag, Tag::Word(Word::Coherent | Word::Volatile));
            if !qualifiers.has(entry.tag)
                && (is_caution || fields.iter().all(|field| field.qualifiers.has(entry.tag)))
            {
                qualifiers.0.push(*entry);
            }
        }
        let rules =
            qualifiers.find(|tag| if let Tag::Rules(rules) = tag { Some(rules) } else { None });
        let rules =
            rules.unwrap_or(if is_storage || is_pushed { Rules::Std430 } else { Rules::Std140 });
        let contents =
            self.struct_of(self.text(block.name.symbol), fields.clone(), block.name.span)?;
        let declared = Field {
            name: block.instance.unwrap_or(block.name),
            ty: self.with_arrays(contents, &block.arrays)?,
            qualifiers,
        };
        let (variable, rights) = self.block_buffer(
            self.text(declared.name.symbol),
            &declared,
            rules,
            if is_storage { Storage::Buffer } else { Storage::Uniform },
        )?;
        match block.instance {
            Some(name) => self.bind(
                name,
                Ok(Entity::Term(Term::place(declared.ty, variable, rights, name.span))),
            ),
            None => self.bind_members(Ok((variable, rights)), &fields),
        }
        Ok(())
    }
}
