//! Declaring functions.

use super::reach::Needs;
use crate::internal::*;
use crate::limits::MAX_OVERLOADS;

/// How an argument reaches its parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
    /// As places: a buffer, a counter, an array or a GLSL struct of resources, or a storage image,
    /// which atomics address.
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
    pub default: Option<Term>,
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
    /// Whether it writes through a parameter, and whether all its code has been seen.
    pub mutates: bool,
    pub is_checked: bool,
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
            (Ok(_), _) => {}
            (Err(_), _) => self.bind_broken([syntax.name]),
        }
    }

    fn parameter(&mut self, written: &ast::Parameter) -> Checked<Parameter> {
        let (span, is_hlsl) =
            (written.name.map_or(written.ty.ty.span, |name| name.span), self.is_hlsl());
        let (ty, qualifiers) = self.qualified_type(&written.ty, &written.attributes)?;
        let (ty, qualifiers) = (
            self.with_arrays(ty, &written.arrays)?,
            self.after_colons(qualifiers, &written.bindings)?,
        );
        let is_image = self.types.innermost(ty).format().is_some();
        self.allow(&qualifiers, "a parameter", |tag| match tag {
            Tag::Word(Word::Const | Word::In | Word::Out | Word::InOut) => true,
            Tag::Word(
                Word::Uniform
                | Word::Point
                | Word::Line
                | Word::Triangle
                | Word::LineAdj
                | Word::TriangleAdj,
            )
            | Tag::Register(_)
            | Tag::Semantic(_)
            | Tag::Location
            | Tag::Index
            | Tag::BuiltIn(_) => is_hlsl,
            Tag::Format(_) => is_image,
            tag => {
                (tag.is_memory() && (is_image || is_hlsl)) || (tag.is_interpolation() && is_hlsl)
            }
        })?;
        let (facts, is_place) = (self.types.facts(ty), self.is_reference(ty) || self.is_split(ty));
        require!(self, ty != Type::Void, span, "a parameter cannot be `void`");
        require!(
            self,
            !facts.has_unsized || (is_place && is_hlsl),
            span,
            "a parameter's array needs a length"
        );
        let passing = match [Word::In, Word::Out, Word::InOut].map(|word| qualifiers.has(word)) {
            words if let Type::Stream(..) = ty => {
                require!(
                    self,
                    words[2] || words[..2] == [true; 2],
                    span,
                    "a stream must be `inout`"
                );
                Passing::Reference
            }
            [_, false, false] if is_place => Passing::Reference,
            [_, false, false] => Passing::In,
            [false, true, false] => Passing::Out,
            [false, false, true] => Passing::InOut,
            [true, true, false] if is_hlsl => Passing::InOut,
            _ => return fail!(self, span, "a parameter is only one of `in`, `out` and `inout`"),
        };
        if passing.is_output() {
            if let Type::Array(_) = ty {
                self.need(Feature::ArrayOutputs, span)?;
            }
            require!(
                self,
                (!qualifiers.has(Word::Const) || (is_hlsl && passing.is_input()))
                    && !qualifiers.has(Word::Uniform),
                span,
                "an output cannot be `const` or `uniform`"
            );
            require!(
                self,
                !is_place && (is_hlsl || !facts.has_objects),
                span,
                "a `{}` cannot be an output",
                self.show(ty)
            );
        }
        let default = written
            .default
            .map(|default| self.folded(|this| this.initializer(ty, default)))
            .transpose()?;
        if let Some(default) = default {
            require!(
                self,
                self.cells(default).is_some(),
                default.span,
                "a default argument must be a constant"
            );
            require!(self, passing == Passing::In, span, "an output cannot have a default");
        }
        Ok(Parameter { ty, passing, qualifiers, default, span })
    }

    pub fn declare_function(
        &mut self,
        syntax: &'u ast::Function,
        owner: Option<Type>,
    ) -> Checked<usize> {
        let ast::Name { symbol, span } = syntax.name;
        require!(
            self,
            syntax.scopes.is_empty() || self.is_hlsl(),
            span,
            "GLSL has no names with `::`"
        );
        self.allow_attributes(&syntax.attributes)?;
        let result = self.qualified_type(&syntax.result, &syntax.attributes);
        let parameters = self.all(&syntax.parameters, Self::parameter);
        let ((result, qualifiers), mut parameters, is_hlsl) =
            (result?, parameters?, self.is_hlsl());
        let (qualifiers, facts) =
            (self.after_colons(qualifiers, &syntax.bindings)?, self.types.facts(result));
        self.allow(&qualifiers, "a function", |tag| {
            is_hlsl
                && (tag.is_interpolation()
                    || matches!(
                        tag,
                        Tag::Word(Word::Const | Word::Static | Word::Inline | Word::Export)
                            | Tag::Semantic(_)
                            | Tag::Location
                            | Tag::Index
                            | Tag::BuiltIn(_)
                    ))
        })?;
        let is_returnable = !facts.has_unsized
            && !self.is_passed_by_place(result)
            && (is_hlsl || !facts.has_objects);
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

        if !is_hlsl {
            self.allow_function(syntax, result, &parameters)?;
        }
        let set = match if is_hlsl { self.look_up_here(symbol) } else { self.look_up(symbol) } {
            Some(&Entity::Functions(set)) => set,
            _ => {
                self.bind(syntax.name, Ok(Entity::Functions(self.overloads.len())));
                self.overloads.push(Vec::new());
                self.overloads.len() - 1
            }
        };
        let is_same = |&index: &usize| {
            let earlier = &self.functions[index].parameters;
            earlier.len() == parameters.len()
                && earlier
                    .iter()
                    .zip(&parameters)
                    .all(|(one, other)| self.types.same(one.ty, other.ty))
        };
        // GLSL has no namespaces, and its files share their functions.
        let all = if is_hlsl {
            &self.overloads[set][..]
        } else {
            self.all_overloads.get(&symbol).map_or(&[][..], Vec::as_slice)
        };
        let (earlier, count) = (all.iter().copied().find(is_same), all.len());
        let index = earlier.unwrap_or(self.functions.len());
        for (position, parameter) in parameters.iter_mut().enumerate() {
            if let Some(&format) = self.known.formats.get(&(self.stage, index, position)) {
                parameter.ty = self.types.with_format(parameter.ty, format);
            }
        }
        let func = match earlier {
            Some(index) => self.functions[index].func,
            None => self.lower_function(syntax, &parameters, result, owner),
        };
        let function = Function {
            syntax,
            parameters: parameters.into(),
            result,
            qualifiers,
            func,
            needs: Needs::default(),
            first: syntax,
            owner,
            mutates: false,
            is_checked: false,
        };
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
        if owner.is_none() {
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
        let mut types = |wanted: fn(Passing) -> bool| -> Vec<_> {
            parameters
                .iter()
                .filter(|one| wanted(one.passing))
                .flat_map(|one| self.parameter_types(one.ty))
                .collect()
        };
        let (values, mut references) = (
            types(|passing| passing == Passing::In),
            [types(|passing| passing == Passing::Reference), types(Passing::is_output)].concat(),
        );
        references.splice(..0, owner.map(|owner| self.lower(owner)));
        let result = (result != Type::Void).then(|| self.lower(result));
        self.b.span = syntax.name.span;
        self.b.declare_function(&self.unit[syntax.name], &values, &references, result.as_slice())
    }

    fn redeclare(&mut self, index: usize, mut new: Function<'u>) -> Checked {
        let (is_hlsl, is_es) = (self.is_hlsl(), self.is_es());
        let old = &mut self.functions[index];
        let pairs = || old.parameters.iter().zip(new.parameters.iter());
        let problem = if old.syntax.body.is_some() && new.syntax.body.is_some() {
            "is already defined"
        } else if old.result != new.result {
            "is already declared with another result"
        } else if pairs().any(|(one, other)| {
            one.passing != other.passing
                || (!is_hlsl
                    && one.qualifiers.has(Word::Const) != other.qualifiers.has(Word::Const))
        }) {
            "is already declared with other qualifiers on its parameters"
        } else if is_es
            && (old.qualifiers.precision() != new.qualifiers.precision()
                || pairs()
                    .any(|(one, other)| one.qualifiers.precision() != other.qualifiers.precision()))
        {
            "is already declared with other precisions"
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
