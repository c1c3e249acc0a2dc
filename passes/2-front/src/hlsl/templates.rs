//! Templates, and the instances of those of structs, aliases and constants.

use super::deduction::Pattern;
use super::function_templates::Functions;
use crate::internal::*;
use crate::limits::MAX_SPECIALIZATIONS;

/// What a parameter of a template stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TemplateArgument {
    Type(Type),
    Value(Literal),
}

impl TemplateArgument {
    /// Whether they are the same, but perhaps for the types of two values.
    pub fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Value(one), Self::Value(other)) => one.convert(I64) == other.convert(I64),
            _ => self == other,
        }
    }
}

/// A template, where it is declared.
#[derive(Clone, Copy)]
pub struct Template<'u> {
    pub syntax: &'u ast::Template,
    /// The instance that it is a member of.
    pub outer: Option<Instantiation>,
    /// The struct that it is a member of.
    pub within: Option<Type>,
}

/// All that one name of a struct's, an alias's or a constant's template stands for.
pub struct Family<'u> {
    /// Its declarations that are no specialisations.
    primaries: Vec<Template<'u>>,
    specializations: Vec<Template<'u>>,
    /// The methods that are defined outside it.
    pub methods: Vec<&'u ast::Template>,
    /// What it is for some arguments. There is nothing while that is being worked out.
    instances: FxHashMap<Vec<TemplateArgument>, Option<Entity>>,
}

#[derive(Default)]
pub struct Templates<'u> {
    pub families: Vec<Family<'u>>,
    /// The family and the arguments of each struct that is an instance.
    pub structs: FxHashMap<Type, (usize, Vec<TemplateArgument>)>,
    pub functions: Functions<'u>,
}

impl<'u> Checker<'u> {
    pub(super) fn declare_template(&mut self, syntax: &'u ast::Template) -> Checked {
        let (name, template) = (
            syntax.name,
            Template { syntax, outer: self.instances.current, within: self.hlsl.within },
        );
        self.for_fxc(false, name.span, "templates need HLSL 2021")?;
        if let Some(function) = syntax.item.function() {
            return self.declare_function_template(template, function);
        }
        let is_special = self.unit.arguments_at(name.at).is_some();
        let families = self.hlsl.templates.families.len();
        let family = match self.names.meaning(name.at).and_then(|id| self.entity(id)) {
            Some(&Entity::Template(family)) => family,
            _ if is_special => {
                return fail!(self, name.span, "`{}` is not a template", &self.unit[name]);
            }
            _ => {
                let (primaries, specializations, methods, instances) = Default::default();
                self.hlsl.templates.families.push(Family {
                    primaries,
                    specializations,
                    methods,
                    instances,
                });
                self.bind(name, Ok(Entity::Template(families)));
                families
            }
        };
        let Family { primaries, specializations, .. } = &mut self.hlsl.templates.families[family];
        let is_repeated = !is_special
            && has_definition(syntax)
            && primaries.iter().any(|other| has_definition(other.syntax));
        if is_special { &mut *specializations } else { &mut *primaries }.push(template);
        let count = primaries.len() + specializations.len();
        require!(
            self,
            count <= MAX_SPECIALIZATIONS,
            name.span,
            "too many specialisations: the limit is {MAX_SPECIALIZATIONS}"
        );
        require!(self, !is_repeated, name.span, "`{}` is already defined", &self.unit[name]);
        Ok(())
    }

    fn constant_of(&mut self, term: Checked<Term>) -> Checked<TemplateArgument> {
        let term = term?;
        match self.literal(term).filter(|literal| !literal.scalar().is_float()) {
            Some(literal) => Ok(TemplateArgument::Value(literal)),
            None => fail!(
                self,
                term.span,
                "the argument of a template must be a type or a constant integer"
            ),
        }
    }

    pub(super) fn template_argument(
        &mut self,
        written: &ast::TypeArgument,
    ) -> Checked<TemplateArgument> {
        let written = match written {
            ast::TypeArgument::Type(written) => written,
            &ast::TypeArgument::Value(value) => {
                let term = self.folded(|this| this.rvalue(value));
                return self.constant_of(term);
            }
        };
        // The parser cannot tell whether `T::name` is a type.
        if let (ast::TypeKind::Named(path, arguments), []) =
            (&written.ty.kind, &written.ty.arrays[..])
            && arguments.is_empty()
        {
            match self.look_up_path(*path, written.ty.span)? {
                Some(Entity::Term(term)) => {
                    return self.constant_of(Ok(Term { span: written.ty.span, ..term }));
                }
                Some(Entity::Type(ty, _)) => return Ok(TemplateArgument::Type(ty)),
                None if let Some(value) = super::constants::named(&self.spelled(*path)) => {
                    return Ok(TemplateArgument::Value(value.into()));
                }
                _ => {}
            }
        }
        self.qualified_type(written, &[]).map(|(ty, _)| TemplateArgument::Type(ty))
    }

    /// The value of an argument that must be a number.
    pub(super) fn counted_argument(
        &mut self,
        written: &ast::TypeArgument,
        span: Span,
    ) -> Checked<u32> {
        match self.template_argument(written)? {
            TemplateArgument::Value(literal) => Ok(literal.bits()),
            TemplateArgument::Type(ty) => {
                fail!(self, span, "expected a number, and not `{}`", self.show(ty))
            }
        }
    }

    /// A new instance whose parameters are what is `given`, or else their defaults. It comes with all its arguments.
    pub(super) fn bind_arguments(
        &mut self,
        template: Template,
        given: &[Option<TemplateArgument>],
        is_trying: bool,
        span: Span,
    ) -> Checked<(Instantiation, Vec<TemplateArgument>)> {
        let (instance, parameters, name) = (
            self.new_instance(template.syntax, template.outer, span)?,
            &template.syntax.parameters,
            self.text(template.syntax.name.symbol),
        );
        let arguments = self.inside(Some(instance), is_trying, |this| {
            require!(
                this,
                given.len() <= parameters.len(),
                span,
                "too many arguments for the template `{name}`"
            );
            let bind = |(position, parameter): (usize, &ast::TemplateParameter)| match (
                given.get(position).copied().flatten(),
                &parameter.default,
            ) {
                (Some(argument), _) => this.bind_argument(parameter, argument, span),
                (None, Some(default)) => this
                    .template_argument(default)
                    .and_then(|argument| this.bind_argument(parameter, argument, span)),
                (None, None) => fail!(this, span, "too few arguments for the template `{name}`"),
            };
            parameters.iter().enumerate().map(bind).collect::<Checked<Vec<_>>>()
        })?;
        self.instances[instance].name = self.instance_name(name, &arguments);
        Ok((instance, arguments))
    }

    fn bind_argument(
        &mut self,
        parameter: &ast::TemplateParameter,
        argument: TemplateArgument,
        span: Span,
    ) -> Checked<TemplateArgument> {
        let (entity, argument) = match (&parameter.ty, argument) {
            (None, TemplateArgument::Type(ty)) => {
                (Entity::Type(ty, Qualifiers::default()), argument)
            }
            (Some(written), TemplateArgument::Value(literal)) => {
                let (ty, _) = self.qualified_type(written, &[])?;
                let constant = self.folded(|this| {
                    let given = this.literal_term(literal, span);
                    this.cast(given, ty, span)
                })?;
                (Entity::Term(constant), self.constant_of(Ok(constant))?)
            }
            (None, _) => {
                return fail!(self, span, "the template takes a type here, and not a value");
            }
            (Some(_), _) => {
                return fail!(self, span, "the template takes a value here, and not a type");
            }
        };
        parameter.name.into_iter().for_each(|name| self.bind(name, Ok(entity.clone())));
        Ok(argument)
    }

    fn instance_name(&self, name: &str, arguments: &[TemplateArgument]) -> String {
        /// The names of nested instances could otherwise double at each level.
        const LONGEST: usize = 200;
        let show = |argument: &TemplateArgument| match *argument {
            TemplateArgument::Type(ty) => self.show(ty),
            TemplateArgument::Value(literal) if literal.scalar() == Bool => literal.to_string(),
            TemplateArgument::Value(literal) => literal.number().to_string(),
        };
        let all = arguments.iter().map(show).collect::<Vec<_>>().join(", ");
        format!("{name}<{}>", if all.len() > LONGEST { "..." } else { &all })
    }

    /// What an entity is with the arguments that are `written` after its name. Only a template changes.
    #[inline]
    pub fn instantiated(
        &mut self,
        entity: Option<Entity>,
        written: Option<&[ast::TypeArgument]>,
        span: Span,
    ) -> Checked<Option<Entity>> {
        let Some(Entity::Template(family)) = entity else { return Ok(entity) };
        let is_own =
            |ty: &Type| self.hlsl.templates.structs.get(ty).is_some_and(|of| of.0 == family);
        match (written, self.hlsl.within.and_then(|within| self.lineage(within).find(is_own))) {
            // Inside a struct, its template's name stands for the struct.
            (None | Some([]), Some(own)) => Ok(Some(Entity::Type(own, Qualifiers::default()))),
            (None, None) => Ok(entity),
            (Some(written), _) => {
                let given = self.all(written, Self::template_argument)?;
                self.instance_of(family, given, span).map(Some)
            }
        }
    }

    fn known_instance(
        &mut self,
        family: usize,
        arguments: &[TemplateArgument],
        span: Span,
    ) -> Option<Checked<Entity>> {
        let Family { instances, primaries, .. } = &self.hlsl.templates.families[family];
        Some(match instances.get(arguments)?.clone() {
            Some(entity) => Ok(entity),
            None => fail!(
                self,
                span,
                "`{}` is used in its own definition",
                self.instance_name(&self.unit[primaries[0].syntax.name], arguments)
            ),
        })
    }

    fn instance_of(
        &mut self,
        family: usize,
        given: Vec<TemplateArgument>,
        span: Span,
    ) -> Checked<Entity> {
        if let Some(known) = self.known_instance(family, &given, span) {
            return known;
        }
        let primaries = &self.hlsl.templates.families[family].primaries;
        let has_defaults = |one: &&Template| {
            one.syntax
                .parameters
                .iter()
                .skip(given.len())
                .all(|parameter| parameter.default.is_some())
        };
        let first = *primaries.iter().find(has_defaults).unwrap_or(&primaries[0]);
        let (_, arguments) = self.bind_arguments(
            first,
            &Vec::from_iter(given.iter().copied().map(Some)),
            self.instances.is_trying,
            span,
        )?;
        let entity = match self.known_instance(family, &arguments, span) {
            Some(known) => known?,
            None => {
                let (template, instance) = self.most_special(family, &arguments, span)?;
                self.instances[instance].name =
                    self.instance_name(&self.unit[first.syntax.name], &arguments);
                self.define_instance(family, template, instance, arguments)?
            }
        };
        self.hlsl.templates.families[family].instances.insert(given, Some(entity.clone()));
        Ok(entity)
    }

    /// The definition for some arguments, and an instance of it.
    fn most_special(
        &mut self,
        family: usize,
        arguments: &[TemplateArgument],
        span: Span,
    ) -> Checked<(Template<'u>, Instantiation)> {
        let mut fitting = Vec::new();
        for template in self.hlsl.templates.families[family].specializations.clone() {
            let written = self.unit.arguments_at(template.syntax.name.at).unwrap_or_default();
            // An argument is never `const`.
            let is_const = |one: &ast::TypeArgument| matches!(one, ast::TypeArgument::Type(ty) if ty.has(Word::Const));
            let Some(found) = self
                .deduce_all(template.syntax, written, arguments)
                .filter(|_| has_definition(template.syntax) && !written.iter().any(is_const))
            else {
                continue;
            };
            let fits = |this: &mut Self| {
                written.iter().zip(arguments).all(|(written, &actual)| {
                    this.template_argument(written).is_ok_and(|own| own.is(actual))
                })
            };
            // An explicit specialisation needs no instance to say whether it fits.
            if found.is_empty() && !self.inside(template.outer, true, fits) {
                continue;
            }
            if let Ok((instance, _)) = self.bind_arguments(template, &found, true, span)
                && self.inside(Some(instance), true, fits)
            {
                fitting.push((
                    template,
                    instance,
                    self.argument_patterns(template.syntax, written),
                ));
            }
        }
        let Family { primaries, .. } = &self.hlsl.templates.families[family];
        let (name, primary) = (
            self.instance_name(&self.unit[primaries[0].syntax.name], arguments),
            primaries.iter().copied().find(|one| has_definition(one.syntax)),
        );
        if fitting.is_empty() {
            let Some(primary) = primary else {
                return fail!(self, span, "`{name}` is declared but not defined");
            };
            let given = Vec::from_iter(arguments.iter().copied().map(Some));
            return Ok((primary, self.bind_arguments(primary, &given, false, span)?.0));
        }
        let mut best = fitting
            .iter()
            .filter(|one| fitting.iter().all(|other| Pattern::cover(&other.2, &one.2)));
        match (best.next(), best.next()) {
            (Some(&(template, instance, _)), None) => Ok((template, instance)),
            _ => fail!(
                self,
                span,
                "several specialisations fit `{name}`, and none is the most special"
            ),
        }
    }

    fn define_instance(
        &mut self,
        family: usize,
        template: Template<'u>,
        instance: Instantiation,
        arguments: Vec<TemplateArgument>,
    ) -> Checked<Entity> {
        let (ast::Item::Variables(declared) | ast::Item::Typedef(declared)) = &template.syntax.item
        else {
            return Err(Reported);
        };
        // An alias that does not fit its arguments may only rule out an overload.
        let is_alias = matches!(template.syntax.item, ast::Item::Typedef(_));
        let (is_trying, outer) = (
            is_alias && self.instances.is_trying,
            std::mem::replace(&mut self.hlsl.within, template.within),
        );
        self.hlsl.templates.families[family].instances.insert(arguments.clone(), None);
        let entity = self.inside(Some(instance), is_trying, |this| {
            match (&declared.ty.ty.kind, declared.declarators.first()) {
                (ast::TypeKind::Struct(definition), _) => {
                    let name = this.instances[instance].name.clone();
                    let ty =
                        this.hlsl_struct(definition, Some(&name), template.syntax.name.span)?;
                    let entity = Entity::Type(ty, Qualifiers::default());
                    this.hlsl.templates.structs.insert(ty, (family, arguments.clone()));
                    this.hlsl.templates.families[family]
                        .instances
                        .insert(arguments.clone(), Some(entity.clone()));
                    this.declare_methods(definition, ty);
                    Ok(entity)
                }
                (_, Some(declarator)) => {
                    let (ty, qualifiers) =
                        this.qualified_type(&declared.ty, &declared.attributes)?;
                    let field = this.declared(ty, &qualifiers, declarator)?;
                    if is_alias {
                        this.require_all(&field.qualifiers);
                        return Ok(Entity::Type(field.ty, Qualifiers::default()));
                    }
                    require!(
                        this,
                        qualifiers.has(Word::Const),
                        field.name.span,
                        "a template of a variable must be `const`"
                    );
                    this.variable(&field, declarator.initializer, true)
                }
                (_, None) => Err(Reported),
            }
        });
        self.hlsl.within = outer;
        let instances = &mut self.hlsl.templates.families[family].instances;
        match (&entity, is_trying) {
            (Err(_), true) => instances.remove(&arguments),
            _ => instances.insert(arguments, Some(entity.clone().unwrap_or(Entity::Broken))),
        };
        entity
    }
}

fn has_definition(template: &ast::Template) -> bool {
    !matches!(&template.item, ast::Item::Variables(declared) if matches!(declared.ty.ty.kind, ast::TypeKind::StructName(_)))
}
