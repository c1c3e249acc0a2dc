//! Declaring functions.

use super::reach::Needs;
use crate::internal::*;
use crate::limits::MAX_OVERLOADS;

/// How an argument reaches its parameter.
#[derive(Clone, Copy)]
pub enum DefaultArgument {
    Constant(Term),
    /// Each call computes it, as in C++. Its names are those of this instance of a template.
    Computed(ExprId, Option<super::instances::Instantiation>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
    /// As places: a stream, counters, or a GLSL struct of resources.
    Reference,
}

impl Passing {
    pub fn is_input(self) -> bool {
        matches!(self, Passing::In | Passing::InOut)
    }

    pub fn is_output(self) -> bool {
        matches!(self, Passing::Out | Passing::InOut)
    }
}

#[derive(Clone)]
pub struct Parameter {
    pub ty: Type,
    pub passing: Passing,
    pub qualifiers: Qualifiers,
    pub default: Option<DefaultArgument>,
    pub span: Span,
}

/// One overload.
pub struct Function<'u> {
    /// Its definition, or until then its first declaration.
    pub syntax: &'u ast::Function,
    pub parameters: Rc<[Parameter]>,
    pub result: Type,
    pub qualifiers: Qualifiers,
    pub func: Func,
    pub(super) needs: Needs,
    /// Its first declaration.
    pub first: &'u ast::Function,
    /// The struct that it is a method of.
    pub owner: Option<Type>,
    /// Whether its body has been written.
    pub is_defined: bool,
}

/// What a declaration says of a function: its parameters, its result and its qualifiers.
pub type Prototype = (Vec<Parameter>, Type, Qualifiers);

impl<'u> Function<'u> {
    fn new(
        syntax: &'u ast::Function,
        (parameters, result, qualifiers): Prototype,
        func: Func,
        owner: Option<Type>,
    ) -> Self {
        Self {
            syntax,
            parameters: parameters.into(),
            result,
            qualifiers,
            func,
            needs: Needs::default(),
            first: syntax,
            owner,
            is_defined: false,
        }
    }
}

/// Where in a function the checker is.
#[derive(Default)]
pub struct Body {
    pub function: Option<usize>,
    pub result: Type,
    pub loops: u32,
    pub switches: u32,
    /// Whether the innermost loop or `switch` is a `switch`.
    pub is_in_switch: bool,
    pub branches: u32,
    pub returns: bool,
    pub is_in_default: bool,
    /// What a method is called on.
    pub object: Option<Term>,
}

impl<'u> Checker<'u> {
    pub fn function(&mut self, syntax: &'u ast::Function) {
        let declared = self.starting(|this| this.declare_function(syntax, None));
        self.finish_function(syntax, declared);
    }

    /// Checks the body of a function that has just been declared, if it has one.
    pub fn finish_function(&mut self, syntax: &'u ast::Function, declared: Checked<usize>) {
        match (declared, &syntax.body) {
            (Ok(index), Some(body)) if !self.must_stop() => self.define_function(index, body),
            _ => {}
        }
    }

    fn parameter(&mut self, written: &ast::Parameter) -> Checked<Parameter> {
        let (span, dialect, policy) =
            (written.name.map_or(written.ty.ty.span, |name| name.span), self.dialect, self.policy);
        let (ty, qualifiers) = self.qualified_type(&written.ty, &written.attributes)?;
        let (ty, qualifiers) = (
            self.with_arrays(ty, &written.arrays)?,
            self.after_colons(qualifiers, &written.bindings)?,
        );
        let is_image = self.types.innermost(ty).format().is_some();
        self.allow(&qualifiers, "a parameter", |tag| match tag {
            Tag::Word(Word::Const | Word::In | Word::Out | Word::InOut) => true,
            Tag::Format(_) => is_image,
            tag => (tag.is_memory() && is_image) || dialect.allows(Declared::Parameter, tag),
        })?;
        let (facts, is_place) =
            (self.types.facts(ty), self.is_passed_by_place(ty) || self.is_split(ty));
        require!(self, ty != Type::Void, span, "a parameter cannot be `void`");
        require!(
            self,
            !facts.has_unsized || (policy.has_resource_variables && self.takes_handle(ty)),
            span,
            "a parameter's array needs a length"
        );
        let passing = match [Word::In, Word::Out, Word::InOut].map(|word| qualifiers.has(word)) {
            words if self.stream_in(ty).is_some() => {
                require!(
                    self,
                    words[2] || words[..2] == [true; 2],
                    span,
                    "a stream must be `inout`"
                );
                Passing::Reference
            }
            _ if let Type::RayQuery(_) = self.types.innermost(ty) => Passing::Reference,
            // The payload of a mesh shader is too large to copy.
            _ if qualifiers.has(Word::Payload) => Passing::InOut,
            [_, false, false] if is_place => Passing::Reference,
            [_, false, false] => Passing::In,
            [false, true, false] => Passing::Out,
            [false, false, true] => Passing::InOut,
            [true, true, false] if policy.has_loose_parameters => Passing::InOut,
            _ => return fail!(self, span, "a parameter is only one of `in`, `out` and `inout`"),
        };
        if passing.is_output() {
            if let Type::Array(_) = ty {
                self.need(Feature::ArrayOutputs, span)?;
            }
            require!(
                self,
                (!qualifiers.has(Word::Const)
                    || (policy.has_loose_parameters && passing.is_input()))
                    && !qualifiers.has(Word::Uniform),
                span,
                "an output cannot be `const` or `uniform`"
            );
            require!(
                self,
                !is_place && (policy.has_resource_variables || !facts.has_objects),
                span,
                "a `{}` cannot be an output",
                self.show(ty)
            );
        }
        let default =
            written.default.map(|default| self.default_argument(ty, default)).transpose()?;
        require!(
            self,
            default.is_none() || passing == Passing::In,
            span,
            "an output cannot have a default"
        );
        Ok(Parameter { ty, passing, qualifiers, default, span })
    }

    fn default_argument(&mut self, ty: Type, written: ExprId) -> Checked<DefaultArgument> {
        let (block, term) = self.block(|this| this.computed_default(ty, written));
        let term = term?;
        if let Some(constant) = self.fold(block, term) {
            return Ok(DefaultArgument::Constant(constant));
        }
        self.for_fxc(false, term.span, "a default argument must be a constant")?;
        Ok(DefaultArgument::Computed(written, self.instances.current))
    }

    /// Computes a default argument. One inside another could make the code grow without bound.
    pub(super) fn computed_default(&mut self, ty: Type, written: ExprId) -> Checked<Term> {
        require!(
            self,
            !self.body.is_in_default,
            self.unit[written].span,
            "a default argument that is not a constant is not supported inside another"
        );
        self.body.is_in_default = true;
        let term =
            if ty.is_object() { self.expression(written) } else { self.initializer(ty, written) };
        self.body.is_in_default = false;
        term
    }

    pub fn declare_function(
        &mut self,
        syntax: &'u ast::Function,
        owner: Option<Type>,
    ) -> Checked<usize> {
        let ast::Name { symbol, span, at } = syntax.name;
        if !syntax.scopes.is_empty() {
            self.allow_path(symbol, at, span)?;
        }
        let signature = self.signature_of(syntax)?;
        self.declare_overload(syntax, signature, owner)
    }

    /// Declares a function that no name stands for, as an instance of a template is.
    pub fn declare_alone(
        &mut self,
        syntax: &'u ast::Function,
        signature: Prototype,
        owner: Option<Type>,
    ) -> usize {
        let (parameters, result, qualifiers) = signature;
        let func = self.lower_function(syntax, &parameters, result, owner);
        self.functions.push(Function::new(syntax, (parameters, result, qualifiers), func, owner));
        self.functions.len() - 1
    }

    /// The overloads that a function's name stands for. There may be none yet.
    pub fn overload_set(&mut self, name: ast::Name) -> usize {
        if let Some(&Entity::Functions(set)) =
            self.names.meaning(name.at).and_then(|id| self.entity(id))
        {
            return set;
        }
        self.bind(name, Ok(Entity::Functions(self.overloads.len())));
        self.overloads.push(Vec::new());
        self.overloads.len() - 1
    }

    pub fn signature_of(&mut self, syntax: &ast::Function) -> Checked<Prototype> {
        let span = syntax.name.span;
        self.allow_attributes(&syntax.attributes)?;
        let result = self.qualified_type(&syntax.result, &syntax.attributes);
        let parameters = self.all(&syntax.parameters, Self::parameter);
        let ((result, qualifiers), parameters, dialect) = (result?, parameters?, self.dialect);
        let (qualifiers, facts) =
            (self.after_colons(qualifiers, &syntax.bindings)?, self.types.facts(result));
        self.allow(&qualifiers, "a function", |tag| dialect.allows(Declared::Function, tag))?;
        let is_returnable = !facts.has_unsized
            && !self.is_passed_by_place(result)
            && (self.policy.has_resource_variables
                || !facts.has_objects
                || matches!(result, Type::Foreign(_)));
        require!(self, is_returnable, span, "a function cannot return a `{}`", self.show(result));
        if let Some([_, bare]) = parameters
            .windows(2)
            .find(|pair| pair[0].default.is_some() && pair[1].default.is_none())
        {
            return fail!(
                self,
                bare.span,
                "this parameter needs a default, as the one before it has"
            );
        }

        dialect.allow_function(self, syntax, result, &parameters)?;
        Ok((parameters, result, qualifiers))
    }

    pub fn declare_overload(
        &mut self,
        syntax: &'u ast::Function,
        (parameters, result, qualifiers): Prototype,
        owner: Option<Type>,
    ) -> Checked<usize> {
        let (ast::Name { symbol, span, .. }, set) = (syntax.name, self.overload_set(syntax.name));
        let is_same = |&index: &usize| {
            let earlier = &self.functions[index].parameters;
            earlier.len() == parameters.len()
                && earlier.iter().zip(&parameters).all(|(one, other)| {
                    self.types.same(one.ty, other.ty)
                        && self.conversion_cost(one.ty, other.ty) == Some(0)
                })
        };
        let all = match self.policy.links_by_name {
            true => self.all_overloads.get(&symbol).map_or(&[][..], Vec::as_slice),
            false => &self.overloads[set][..],
        };
        let (earlier, count) = (all.iter().copied().find(is_same), all.len());
        let index = earlier.unwrap_or(self.functions.len());
        let func = match earlier {
            Some(index) => self.functions[index].func,
            None => self.lower_function(syntax, &parameters, result, owner),
        };
        let function = Function::new(syntax, (parameters, result, qualifiers), func, owner);
        if earlier.is_some() {
            if !self.overloads[set].contains(&index) {
                self.overloads[set].push(index);
            } else if syntax.body.is_none() && self.functions[index].syntax.body.is_none() {
                self.need(Feature::RepeatedPrototypes, span)?;
            }
            return self.redeclare(index, function).map(|()| index);
        }
        require!(
            self,
            count < MAX_OVERLOADS,
            span,
            "too many overloads: the limit is {MAX_OVERLOADS}"
        );

        self.prototypes += u32::from(syntax.body.is_none());
        self.functions.push(function);
        if owner.is_none() && self.instances.current.is_none() {
            self.all_overloads.entry(symbol).or_default().push(index);
        }
        self.overloads[set].push(index);
        Ok(index)
    }

    fn lower_function(
        &mut self,
        syntax: &ast::Function,
        parameters: &[Parameter],
        result: Type,
        owner: Option<Type>,
    ) -> Func {
        let (mut values, mut references, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for &Parameter { ty, passing, .. } in parameters {
            match passing {
                Passing::In if self.takes_handle(ty) => values.push(self.handle_type(ty)),
                Passing::In => values.push(self.lower(ty)),
                Passing::Reference => references.extend(self.reference_types(ty)),
                Passing::Out | Passing::InOut => outputs.push(self.lower(ty)),
            }
        }
        references.extend(outputs);
        references.splice(..0, owner.map(|owner| self.lower(owner)));
        let result = (result != Type::Void).then(|| self.lower(result));
        self.b.span = syntax.name.span;
        self.b.declare_function(&self.unit[syntax.name], &values, &references, result.as_slice())
    }

    fn redeclare(&mut self, index: usize, mut new: Function<'u>) -> Checked {
        let (is_loose, is_es, is_fxc) =
            (self.policy.has_loose_parameters, self.is_es(), self.is_fxc());
        let old = &mut self.functions[index];
        let pairs = || old.parameters.iter().zip(new.parameters.iter());
        let problem = if old.syntax.body.is_some() && new.syntax.body.is_some() {
            "is already defined"
        } else if old.result != new.result {
            "is already declared with another result"
        } else if pairs().any(|(one, other)| {
            one.passing != other.passing
                || (!is_loose
                    && one.qualifiers.has(Word::Const) != other.qualifiers.has(Word::Const))
        }) {
            "is already declared with other qualifiers on its parameters"
        } else if is_es
            && (old.qualifiers.precision() != new.qualifiers.precision()
                || pairs()
                    .any(|(one, other)| one.qualifiers.precision() != other.qualifiers.precision()))
        {
            "is already declared with other precisions"
        } else if is_fxc && new.parameters.iter().any(|parameter| parameter.default.is_some()) {
            "can only have default arguments in its first declaration"
        } else {
            if new.syntax.body.is_some() {
                let merged = |(old, new): (&Parameter, &Parameter)| Parameter {
                    default: new.default.or(old.default),
                    ..new.clone()
                };
                new.parameters = pairs().map(merged).collect();
                *old = Function { first: old.first, owner: old.owner, ..new };
                self.prototypes -= 1;
            }
            return Ok(());
        };
        let error = Diagnostic::error(
            new.syntax.name.span,
            format!("`{}` {problem}", &self.unit[new.syntax.name]),
        );
        let first = old.syntax.name.span;
        Err(self.report(error.note(first, "the first declaration is here")))
    }
}
