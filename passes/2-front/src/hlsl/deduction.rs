//! Deducing a template's arguments, and which of two templates is the more special.

use super::templates::TemplateArgument as Argument;
use crate::internal::*;

/// What a type or a value in a template says of the template's parameters.
#[derive(PartialEq)]
pub enum Pattern {
    /// It is the parameter at this position.
    Parameter(usize),
    /// A template with these arguments, as `vector<T, 3>` is.
    Applied(Vec<Pattern>),
    /// An array, with its element and its length.
    Array(Box<[Pattern; 2]>),
    /// It says nothing. Whether it fits is seen once the parameters are known.
    Fixed,
}

impl Pattern {
    /// Whether `general` takes all that `special` does, given that both take the same arguments.
    pub fn cover(general: &[Pattern], special: &[Pattern]) -> bool {
        let mut bound = FxHashMap::default();
        let mut pairs: Vec<_> = general.iter().zip(special).collect();
        while let Some(pair) = pairs.pop() {
            match pair {
                (&Pattern::Parameter(position), special)
                    if *bound.entry(position).or_insert(special) == special => {}
                (Pattern::Applied(general), Pattern::Applied(special)) => {
                    pairs.extend(general.iter().zip(special))
                }
                (Pattern::Array(general), Pattern::Array(special)) => {
                    pairs.extend(general.iter().zip(special.iter()))
                }
                (Pattern::Applied(_) | Pattern::Array(_) | Pattern::Fixed, Pattern::Fixed) => {}
                _ => return false,
            }
        }
        true
    }
}

impl Checker<'_> {
    fn name_pattern(&self, template: &ast::Template, path: ast::Path) -> Pattern {
        let meaning = self.names.meaning(path.at).filter(|_| path.scopes.is_empty());
        let is_it = |parameter: &ast::TemplateParameter| {
            meaning.is_some()
                && parameter.name.and_then(|name| self.names.meaning(name.at)) == meaning
        };
        template.parameters.iter().position(is_it).map_or(Pattern::Fixed, Pattern::Parameter)
    }

    fn value_pattern(&self, template: &ast::Template, value: Option<ExprId>) -> Pattern {
        match value.map(|value| self.unit[value].kind) {
            Some(ExprKind::Name(path)) => self.name_pattern(template, path),
            _ => Pattern::Fixed,
        }
    }

    /// The pattern of a type, in a declarator with the array sizes `outer`.
    fn type_pattern(
        &self,
        template: &ast::Template,
        ty: &ast::Type,
        outer: &[ast::ArraySize],
    ) -> Pattern {
        let element = match &ty.kind {
            ast::TypeKind::Named(path, arguments) if arguments.is_empty() => {
                self.name_pattern(template, *path)
            }
            ast::TypeKind::Named(_, arguments) => match self.argument_patterns(template, arguments)
            {
                parts if parts.iter().all(|part| *part == Pattern::Fixed) => Pattern::Fixed,
                parts => Pattern::Applied(parts),
            },
            _ => Pattern::Fixed,
        };
        outer.iter().chain(&ty.arrays).rev().fold(element, |element, size| {
            match [element, self.value_pattern(template, size.size)] {
                [Pattern::Fixed, Pattern::Fixed] => Pattern::Fixed,
                parts => Pattern::Array(parts.into()),
            }
        })
    }

    pub(super) fn argument_patterns(
        &self,
        template: &ast::Template,
        arguments: &[ast::TypeArgument],
    ) -> Vec<Pattern> {
        let pattern = |argument: &ast::TypeArgument| match argument {
            ast::TypeArgument::Type(written) => self.type_pattern(template, &written.ty, &[]),
            &ast::TypeArgument::Value(value) => self.value_pattern(template, Some(value)),
        };
        arguments.iter().map(pattern).collect()
    }

    /// The pattern of each parameter of a function's template.
    pub(super) fn parameter_patterns(&self, template: &ast::Template) -> Vec<Pattern> {
        let parameters =
            template.item.function().into_iter().flat_map(|function| &function.parameters);
        parameters
            .map(|parameter| self.type_pattern(template, &parameter.ty.ty, &parameter.arrays))
            .collect()
    }

    /// The arguments of the template that a type is an instance of, be it the language's or the shader's.
    fn arguments_of(&self, ty: Type) -> Option<Vec<Argument>> {
        let size = |size: u8| Argument::Value(i32::from(size).into());
        Some(match ty {
            Type::Number(number) => {
                let scalar = Argument::Type(number.shaped(Shape::Scalar).into());
                match number.shape {
                    Shape::Scalar => return None,
                    Shape::Vector(lanes) => vec![scalar, size(lanes)],
                    Shape::Matrix(rows, columns) => vec![scalar, size(rows), size(columns)],
                }
            }
            Type::Image(image, texel) => vec![Argument::Type(self.texel_type(image, texel))],
            Type::Buffer(_, id) | Type::Stream(_, id) => {
                vec![Argument::Type(self.types.element(id))]
            }
            Type::RayQuery(flags) => vec![Argument::Value(flags.into())],
            Type::Reference(id) => {
                let target = self.types.references[id as usize].target.as_ref()?;
                vec![Argument::Type(target.contents), Argument::Value(target.alignment().into())]
            }
            _ => self.lineage(ty).find_map(|ty| self.hlsl.templates.structs.get(&ty))?.1.clone(),
        })
    }

    /// Fills in the parameters that a pattern names, and says whether they agree with what is `found` already.
    /// The first `fixed` were given, and are not deduced.
    pub(super) fn deduce(
        &self,
        pattern: &Pattern,
        actual: Argument,
        fixed: usize,
        found: &mut [Option<Argument>],
    ) -> bool {
        let (patterns, parts) = match (pattern, actual) {
            (Pattern::Fixed, _) => return true,
            (&Pattern::Parameter(position), _) => {
                return position < fixed || found[position].get_or_insert(actual).is(actual);
            }
            (Pattern::Array(patterns), Argument::Type(ty)) => {
                let parts = self.types.array(ty).and_then(|(element, length)| {
                    Some(vec![Argument::Type(element), Argument::Value(length.count()?.into())])
                });
                (&patterns[..], parts)
            }
            (Pattern::Applied(patterns), Argument::Type(ty)) => {
                let fits = |parts: &Vec<_>| {
                    parts.len() == patterns.len()
                        || (parts.len() > patterns.len() && ty.number().is_none())
                };
                (&patterns[..], self.arguments_of(ty).filter(fits))
            }
            (_, Argument::Value(_)) => return false,
        };
        parts.is_some_and(|parts| {
            patterns
                .iter()
                .zip(parts)
                .all(|(pattern, part)| self.deduce(pattern, part, fixed, found))
        })
    }

    /// The arguments with which a specialisation, whose own are `written`, may be for `actual`.
    pub(super) fn deduce_all(
        &self,
        template: &ast::Template,
        written: &[ast::TypeArgument],
        actual: &[Argument],
    ) -> Option<Vec<Option<Argument>>> {
        let mut found = vec![None; template.parameters.len()];
        let patterns = self.argument_patterns(template, written);
        patterns
            .iter()
            .zip(actual)
            .all(|(pattern, &actual)| self.deduce(pattern, actual, 0, &mut found))
            .then_some(found)
    }
}
