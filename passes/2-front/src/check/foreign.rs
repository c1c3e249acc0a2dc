//! Instructions, types, variables and modes that the source gives by SPIR-V's numbers.

use crate::internal::*;

/// SPIR-V's numbers for what a declaration may also say in GLSL's own words.
#[rustfmt::skip]
pub const CLASSES: [(Word, u32); 4] = [(Word::Uniform, 0), (Word::In, 1), (Word::Out, 3), (Word::Shared, 4)];
const PRIVATE: u32 = 6;
#[rustfmt::skip]
pub const DECORATIONS: [(Tag, u32); 10] = [
    (Tag::Word(Word::NoPerspective), 13), (Tag::Word(Word::Flat), 14), (Tag::Word(Word::Patch), 15),
    (Tag::Word(Word::Centroid), 16), (Tag::Word(Word::Invariant), 18), (Tag::Location, 30), (Tag::Component, 31),
    (Tag::Index, 32), (Tag::Binding, 33), (Tag::Set, 34),
];
pub const BUILT_IN: u32 = 11;

/// What one `spirv_` qualifier or `vk::ext_` attribute says.
#[derive(Clone)]
pub enum Said {
    /// An opcode, and the set that it is in.
    Instruction(u32, Option<Name>),
    Class(u32),
    Decoration(Numbered),
    Mode(Numbered),
    /// Something that the module needs if the declaration is used.
    Needs(Requirement),
}

pub fn with_number(number: u32, operand: Option<u32>) -> Numbered {
    Numbered {
        number,
        operands: operand.into_iter().map(|value| ForeignOperand::Literal(value.into())).collect(),
    }
}

impl Checker<'_> {
    pub fn spirv_text(&mut self, expr: ExprId) -> Checked<Name> {
        match self.unit[expr].kind {
            ExprKind::String(text) => Ok(self.text(text).into()),
            _ => fail!(self, self.unit[expr].span, "expected a string"),
        }
    }

    pub fn require(&mut self, requirement: Requirement) {
        let all = &mut self.b.header().requirements;
        if !all.contains(&requirement) {
            all.push(requirement);
        }
    }

    /// A string or a constant. That is the id of one if `is_id`, and otherwise stands in the instruction itself.
    pub fn foreign_constant(&mut self, expr: ExprId, is_id: bool) -> Checked<ForeignOperand> {
        if let ExprKind::String(text) = self.unit[expr].kind {
            return Ok(ForeignOperand::Text(self.text(text).into()));
        }
        let term = self.folded(|this| this.rvalue(expr))?;
        let value = self.read(term)?;
        match Spec::of(self.b.program(), value) {
            Some(Spec::Literal(literal)) if !is_id => Ok(ForeignOperand::Literal(literal)),
            Some(spec) if is_id => Ok(ForeignOperand::Constant(Arc::new(spec))),
            _ => fail!(self, term.span, "this operand must be a scalar constant"),
        }
    }

    /// Adds to `all` something that is said by number.
    pub fn say(&mut self, said: Said, all: &mut Qualifiers, span: Span, name: Symbol) {
        all.set(Tag::Spirv(self.foreign.len() as u32), 0, span, Some(name));
        self.foreign.push(said);
    }

    /// Asks for the extensions, capabilities and modes among the qualifiers of something that is used.
    pub fn require_all(&mut self, qualifiers: &Qualifiers) {
        for entry in &qualifiers.0 {
            if let Some(Said::Needs(requirement)) = self.said(entry.tag) {
                self.require(requirement);
            }
        }
    }

    pub fn said(&self, tag: Tag) -> Option<Said> {
        if let Tag::Spirv(index) = tag { self.foreign.get(index as usize).cloned() } else { None }
    }

    /// A global with a storage class or decorations by number.
    pub fn spirv_variable(
        &mut self,
        declared: &Field,
        word: Option<Word>,
        initializer: Option<ExprId>,
    ) -> Checked<Term> {
        require!(
            self,
            initializer.is_none(),
            declared.name.span,
            "a variable that is declared by SPIR-V's numbers cannot have an initialiser"
        );
        let mut class = word.map_or(Some(PRIVATE), |word| {
            CLASSES.iter().find(|row| row.0 == word).map(|row| row.1)
        });
        let mut decorations = Vec::new();
        for entry in &declared.qualifiers.0 {
            match (self.said(entry.tag), DECORATIONS.iter().find(|row| row.0 == entry.tag)) {
                (Some(Said::Class(number)), _) => class = Some(number),
                (Some(Said::Needs(requirement)), _) => self.require(requirement),
                (Some(Said::Decoration(decoration)), _) => decorations.push(decoration),
                (None, Some(&(tag, number))) => decorations.push(with_number(
                    number,
                    (!matches!(tag, Tag::Word(_))).then_some(entry.value),
                )),
                (None, None)
                    if entry.tag.is_universal()
                        || word.map(Tag::Word) == Some(entry.tag)
                        || matches!(entry.tag, Tag::Word(Word::Static | Word::Const)) => {}
                _ => {
                    return fail!(
                        self,
                        entry.span,
                        "`{}` is not supported on a variable that is declared by SPIR-V's numbers",
                        self.spell(entry)
                    );
                }
            }
        }
        let Some(class) = class else {
            return fail!(
                self,
                declared.name.span,
                "this kind of variable cannot be declared by SPIR-V's numbers"
            );
        };
        if declared.qualifiers.has(Tag::Binding) && !declared.qualifiers.has(Tag::Set) {
            decorations.push(with_number(DECORATIONS[9].1, Some(0)));
        }
        let storage = match word {
            Some(Word::In) => Storage::Input,
            Some(Word::Uniform) => Storage::Uniform,
            _ => Storage::Buffer,
        };
        self.numbered_variable(
            self.text(declared.name.symbol),
            declared,
            class,
            decorations,
            storage,
        )
    }

    pub fn numbered_variable(
        &mut self,
        name: &str,
        declared: &Field,
        class: u32,
        decorations: Vec<Numbered>,
        storage: Storage,
    ) -> Checked<Term> {
        let (&Field { ty, name: ast::Name { span, .. }, .. }, facts) =
            (declared, self.types.facts(declared.ty));
        let is_object = self.types.innermost(ty).is_object() && !self.is_passed_by_place(ty);
        let fits = is_object || !(facts.has_objects || facts.has_unsized || facts.has_cooperative);
        require!(self, fits, span, "`{name}` cannot be a `{}` here", self.show(ty));
        let lowered = if is_object { self.lower_resource(ty) } else { self.lower_exposed(ty) };
        Ok(Term::place(
            ty,
            self.b.declare(name, ForeignVariable { ty: lowered, class, decorations }),
            storage,
            span,
        ))
    }

    /// A call of a function that stands for an instruction, if it does.
    pub fn call_spirv(
        &mut self,
        index: usize,
        arguments: &[Pending],
        span: Span,
    ) -> Option<Checked<Term>> {
        let is_numbered = |entry: &Entry| matches!(entry.tag, Tag::Spirv(_));
        let qualifiers = Some(&self.functions[index].qualifiers)
            .filter(|all| all.0.iter().any(is_numbered))?
            .clone();
        self.require_all(&qualifiers);
        let entry = qualifiers.0.into_iter().find(|entry| {
            is_numbered(entry) && !matches!(self.said(entry.tag), Some(Said::Needs(_)))
        })?;
        Some(match self.said(entry.tag) {
            Some(Said::Instruction(opcode, set)) => {
                self.intrinsic(index, opcode, set, arguments, span)
            }
            _ => fail!(self, entry.span, "`{}` is not supported on a function", self.spell(&entry)),
        })
    }

    fn intrinsic(
        &mut self,
        index: usize,
        opcode: u32,
        set: Option<Name>,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<Term> {
        let (parameters, result, mut copies) =
            (self.functions[index].parameters.clone(), self.functions[index].result, Vec::new());
        let arguments =
            self.all(parameters.iter().zip(arguments), |this, (parameter, &(block, term))| {
                if parameter.qualifiers.has(Word::SpirvLiteral) {
                    let converted = this
                        .yielding(block, |this| this.convert(term, parameter.ty))
                        .map(|block| this.b.block(block).results[0])?;
                    let constant = this
                        .fold(block, Term::value(parameter.ty, converted, term.span))
                        .and_then(|constant| this.literal(constant));
                    return constant.map_or_else(
                        || fail!(this, term.span, "a `spirv_literal` must be a scalar constant"),
                        |literal| Ok(Argument::Literal(literal)),
                    );
                }
                this.b.unnest(block);
                match parameter.qualifiers.has(Word::SpirvByReference)
                    || parameter.passing != Passing::In
                {
                    true => this
                        .reference_argument(parameter, term, &mut copies)
                        .map(Argument::Reference),
                    false if parameter.ty.is_object() => this.image(term).map(Argument::Value),
                    false => this.convert(term, parameter.ty).map(Argument::Value),
                }
            })?;
        let ty = (result != Type::Void).then(|| self.lower(result));
        let is_whole = |this: &Self, ty: TypeId| this.b.fields(this.b.innermost(ty)).is_none();
        let types = arguments.iter().filter_map(|argument| {
            if let &Argument::Value(value) = argument { Some(self.b.type_of(value)) } else { None }
        });
        require!(
            self,
            types.chain(ty).all(|ty| is_whole(self, ty)),
            span,
            "a `spirv_instruction` that takes or gives a struct is not supported"
        );
        self.b.span = span;
        let results =
            self.b.emit(Intrinsic { opcode, arguments: arguments.into(), set, result: ty });
        self.all(copies, |this, (target, copy)| this.assign(target, copy))?;
        Ok(results.first().map_or(Term::void(span), |&value| Term::value(result, value, span)))
    }

    /// A place that will be a pointer. A variable of the invocation may become a value, so an element of an array
    /// stands in for it, and is copied back.
    fn reference_argument(
        &mut self,
        parameter: &Parameter,
        term: Term,
        copies: &mut Vec<(Term, Term)>,
    ) -> Checked<Place> {
        match term.held {
            Held::Place(place, rights)
                if term.ty.is_object()
                    || !matches!(rights.storage, Storage::Private | Storage::Constant) =>
            {
                require!(
                    self,
                    !rights.is_swizzled,
                    term.span,
                    "a swizzle cannot be passed by reference"
                );
                return Ok(place);
            }
            _ => require!(
                self,
                term.ty.number().is_some(),
                term.span,
                "passing a `{}` by reference is not supported",
                self.show(term.ty)
            ),
        }
        let array =
            self.array_of(parameter.ty, Length::Fixed(1), term.span).map(|ty| self.lower(ty))?;
        let array = self.b.local("reference", array);
        let (place, value) = (self.b.expect_nth(array, 0), self.convert(term, parameter.ty)?);
        self.b.store(place, value);
        if matches!(term.held, Held::Place(_, rights) if rights.protection().is_none()) {
            copies.push((term, Term::place(parameter.ty, place, Storage::Private, term.span)));
        }
        Ok(place)
    }
}
