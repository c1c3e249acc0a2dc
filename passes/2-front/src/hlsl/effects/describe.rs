//! The parameters, annotations and techniques of an effect, once its file has been checked.

use super::EffectProgram;
use crate::internal::*;
use first::effect::{self, Contents, Declaration, Effect, Group, Object, Variable};

/// The most numbers or objects in all of an effect's variables. The file holds each one.
const MOST_COMPONENTS: u64 = 1 << 22;

/// What has been described so far.
#[derive(Default)]
pub struct Description {
    pub effect: Effect,
    pub programs: Vec<EffectProgram>,
    /// The position of each parameter, by its declaration.
    pub positions: FxHashMap<DeclarationId, usize>,
    components: u64,
}

/// The objects whose types only a name tells apart. fxc knows these in any case.
const OBJECTS: [(&str, Object); 5] = [
    ("string", Object::String),
    ("texture", Object::Texture),
    ("sampler1D", Object::Sampler1D),
    ("pixelshader", Object::PixelShader),
    ("vertexshader", Object::VertexShader),
];

impl<'u> Checker<'u> {
    pub fn describe_effect(&mut self, start: Span) -> Checked<(Effect, Vec<EffectProgram>)> {
        let mut all = Description::default();
        self.describe_items(&mut all, &self.unit.items, "")?;
        require!(self, !all.effect.techniques.is_empty(), start, "an effect needs a `technique`");
        Ok((all.effect, all.programs))
    }

    fn describe_items(
        &mut self,
        all: &mut Description,
        items: &'u [ast::Item],
        scope: &str,
    ) -> Checked {
        let describe = |this: &mut Self, item: &'u ast::Item| match item {
            ast::Item::Variables(variables) if !variables.ty.has(Word::Static) => this
                .all(&variables.declarators, |this, one| {
                    this.parameter_of_effect(all, variables, one, scope)
                })
                .map(drop),
            ast::Item::Buffer(buffer) => this.describe_items(all, &buffer.members, scope),
            ast::Item::Namespace(name, items) => {
                this.describe_items(all, items, this.text(name.symbol))
            }
            ast::Item::Technique(technique) => this.technique(all, technique),
            _ => Ok(()),
        };
        self.all(items, describe).map(drop)
    }

    fn parameter_of_effect(
        &mut self,
        all: &mut Description,
        variables: &ast::Variables,
        declarator: &ast::Declarator,
        scope: &str,
    ) -> Checked {
        let name = declarator.name;
        require!(
            self,
            scope.is_empty(),
            name.span,
            "a parameter of an effect in a namespace is not supported"
        );
        let ty = match self.look_up(name.at) {
            Some(
                &(Entity::Term(Term { ty, .. }) | Entity::Member { ty, .. } | Entity::Effect(ty)),
            ) => ty,
            _ => {
                return fail!(
                    self,
                    name.span,
                    "`{}` cannot be a parameter of an effect",
                    &self.unit[name]
                );
            }
        };
        let variable = self.variable_of_effect(all, variables, declarator, ty)?;
        let (is_shared, annotations) =
            (variables.ty.has(Word::Shared), self.annotations(all, &declarator.annotations)?);
        all.positions
            .extend(self.names.meaning(name.at).map(|id| (id, all.effect.parameters.len())));
        all.effect.parameters.push(effect::Parameter { variable, is_shared, annotations });
        Ok(())
    }

    fn annotations(
        &mut self,
        all: &mut Description,
        items: &[ast::Item],
    ) -> Checked<Vec<Variable>> {
        let declared = items.iter().filter_map(|item| match item {
            ast::Item::Variables(of) => Some(of.declarators.iter().map(move |one| (of, one))),
            _ => None,
        });
        self.all(declared.flatten(), |this, (variables, declarator)| {
            let span = declarator.name.span;
            let ty = match this.named_object(variables) {
                Some(Object::String | Object::Texture) => {
                    this.with_arrays(I32.into(), &declarator.arrays)?
                }
                Some(_) => return fail!(this, span, "an annotation holds numbers or strings"),
                None => {
                    let (ty, qualifiers) = this.qualified_type(&variables.ty, &[])?;
                    let field = this.declared(ty, &qualifiers, declarator)?;
                    require!(
                        this,
                        !this.types.facts(ty).has_objects,
                        span,
                        "an annotation holds numbers or strings"
                    );
                    declarator
                        .initializer
                        .map_or(Ok(field.ty), |value| this.default_value(&field, value))?
                }
            };
            this.variable_of_effect(all, variables, declarator, ty)
        })
    }

    fn technique(&mut self, all: &mut Description, technique: &ast::Technique) -> Checked {
        require!(
            self,
            technique.version == 9,
            technique.span,
            "fx_2_0 has no `technique{}`",
            technique.version
        );
        let unit = self.unit;
        let name = |name: Option<ast::Name>| name.map_or("", |name| &unit[name]).to_owned();
        let annotations = self.annotations(all, &technique.annotations)?;
        let members = self.all(&technique.passes, |this, pass| {
            let annotations = this.annotations(all, &pass.annotations)?;
            let members = this.states_of_effect(all, &unit[pass.states], false)?;
            Ok(Group { name: name(pass.name), annotations, members })
        })?;
        all.effect.techniques.push(Group { name: name(technique.name), annotations, members });
        Ok(())
    }

    fn named_object(&self, variables: &ast::Variables) -> Option<Object> {
        let ast::TypeKind::Named(path, _) = variables.ty.ty.kind else { return None };
        let found = OBJECTS.iter().find(|row| row.0.eq_ignore_ascii_case(self.text(path.name)));
        found.filter(|_| self.look_up(path.at).is_none()).map(|row| row.1)
    }

    fn variable_of_effect(
        &mut self,
        all: &mut Description,
        variables: &ast::Variables,
        declarator: &ast::Declarator,
        ty: Type,
    ) -> Checked<Variable> {
        let (name, facts) = (declarator.name, self.types.facts(ty));
        all.components = all.components.saturating_add(facts.components);
        require!(
            self,
            all.components <= MOST_COMPONENTS,
            name.span,
            "with this, the effect has {} numbers and objects, and the limit is {MOST_COMPONENTS}",
            all.components
        );
        let semantic = declarator.bindings.iter().find_map(|binding| match binding {
            ast::Binding::Semantic(name) => Some(name.symbol),
            _ => None,
        });
        let mut declaration = self.declaration_in_effect(name, semantic, ty)?;
        if let Some(object) = self.named_object(variables) {
            declaration.ty = effect::Type::Object(object);
        } else if let Some(Entity::Effect(_)) = self.look_up(name.at) {
            return fail!(
                self,
                variables.ty.ty.span,
                "fx_2_0 lacks the type of `{}`",
                &self.unit[name]
            );
        }
        let effect::Type::Object(object) = declaration.ty else {
            let word = |literal: &Literal| match literal.scalar() {
                F64 => (literal.number() as f32).to_bits(),
                _ => literal.bits(),
            };
            let mut words: Vec<_> =
                self.initials.get(&name.at).into_iter().flatten().map(word).collect();
            words.resize(facts.components as usize, 0);
            return Ok(Variable { declaration, contents: Contents::Words(words) });
        };
        let given = self.leaves(declarator.initializer.or(declarator.states));
        if facts.has_unsized {
            declaration.elements = given.len() as u32;
        }
        let count = declaration.elements.max(1);
        require!(
            self,
            given.len() == count as usize || given.is_empty() && !facts.has_unsized,
            name.span,
            "`{}` needs {count} values, and gets {}",
            &self.unit[name],
            given.len()
        );
        Ok(Variable { declaration, contents: self.objects_of_effect(all, object, &given, count)? })
    }

    /// The expressions in some lists of lists, in order.
    pub(super) fn leaves(&self, initializer: Option<ExprId>) -> Vec<ExprId> {
        let (mut leaves, mut waiting) = (Vec::new(), Vec::from_iter(initializer));
        while let Some(expr) = waiting.pop() {
            match self.unit[expr].kind {
                ExprKind::List(list) => waiting.extend(self.unit[list].iter().rev()),
                _ => leaves.push(expr),
            }
        }
        leaves
    }

    /// `count` objects, from as many expressions or from none.
    fn objects_of_effect(
        &mut self,
        all: &mut Description,
        object: Object,
        given: &[ExprId],
        count: u32,
    ) -> Checked<Contents> {
        let unit = self.unit;
        let each = (0..count as usize).map(|at| given.get(at).copied());
        Ok(match object {
            _ if object.is_texture() => Contents::Textures(count),
            _ if object.is_sampler() => {
                Contents::Samplers(self.all(
                    each,
                    |this, expr| match expr.map(|expr| unit[expr]) {
                        None => Ok(Vec::new()),
                        Some(ast::Expr { kind: ExprKind::States(states), .. }) => {
                            this.states_of_effect(all, &unit[states], true)
                        }
                        Some(other) => fail!(this, other.span, "expected a `sampler_state`"),
                    },
                )?)
            }
            Object::String => {
                Contents::Strings(self.all(
                    each,
                    |this, expr| match expr.map(|expr| unit[expr]) {
                        None => Ok(String::new()),
                        Some(ast::Expr { kind: ExprKind::String(text), .. }) => {
                            Ok(unescape(&unit[text]))
                        }
                        Some(other) => fail!(this, other.span, "expected a string"),
                    },
                )?)
            }
            _ => Contents::Shaders(self.all(each, |this, expr| {
                let code = expr
                    .map(|expr| this.shader_of_effect(all, object, expr))
                    .transpose()?
                    .flatten();
                code.into_iter().for_each(|code| all.programs[code].is_parameter = true);
                Ok(code)
            })?),
        })
    }

    fn declaration_in_effect(
        &mut self,
        name: ast::Name,
        semantic: Option<Symbol>,
        ty: Type,
    ) -> Checked<Declaration> {
        let arrays =
            std::iter::successors(self.types.array(ty), |(inner, _)| self.types.array(*inner));
        let elements =
            arrays.map(|(_, length)| length.count().unwrap_or(1)).reduce(u32::saturating_mul);
        let text = self.text(name.symbol);
        let one = self.types.innermost(ty);
        let ty = match (one, self.types.fields(one)) {
            (Type::Number(Number { scalar, shape, .. }), _) => match shape {
                Shape::Scalar => effect::Type::Scalar(scalar),
                Shape::Vector(lanes) => effect::Type::Vector(scalar, lanes),
                Shape::Matrix(rows, columns) => effect::Type::Matrix(scalar, rows, columns),
            },
            (_, Some(of)) if !self.types.facts(one).has_objects => {
                effect::Type::Struct(self.all(&of.fields, |this, field| {
                    this.declaration_in_effect(field.name, field.qualifiers.semantic(), field.ty)
                })?)
            }
            _ if let Some(object) = object_of(one) => effect::Type::Object(object),
            _ => {
                return fail!(
                    self,
                    name.span,
                    "`{text}` is a `{}`, which is not supported in fx_2_0",
                    self.show(ty)
                );
            }
        };
        let semantic = semantic.map_or("", |semantic| self.text(semantic)).into();
        Ok(Declaration { name: text.into(), semantic, elements: elements.unwrap_or(0), ty })
    }
}

fn object_of(ty: Type) -> Option<Object> {
    use Dimension::*;
    Some(match ty {
        Type::Sampler { compares: false, shape } => match shape {
            None => Object::Sampler,
            Some(D3) => Object::Sampler3D,
            Some(Cube) => Object::SamplerCube,
            Some(_) => Object::Sampler2D,
        },
        Type::Image(
            Image { dimension, arrayed: false, multisampled: false, storage: None, .. },
            _,
        ) => match dimension {
            D1 => Object::Texture1D,
            D2 => Object::Texture2D,
            D3 => Object::Texture3D,
            Cube => Object::TextureCube,
            _ => return None,
        },
        _ => return None,
    })
}

/// The text that a string literal stands for.
fn unescape(written: &str) -> String {
    let (mut text, mut letters) = (String::new(), written.chars().peekable());
    while let Some(letter) = letters.next() {
        let Some(escape) = (letter == '\\').then(|| letters.next()).flatten() else {
            text.push(letter);
            continue;
        };
        let (radix, first) = if escape == 'x' { (16, Some(0)) } else { (8, escape.to_digit(8)) };
        let digits =
            std::iter::from_fn(|| letters.next_if(|next| next.is_digit(radix))?.to_digit(radix));
        let number =
            first.map(|first| digits.take(2).fold(first, |all, digit| all * radix + digit));
        let control = "abtnvfr".find(escape).map(|at| 7 + at as u32);
        text.push(number.or(control).and_then(char::from_u32).unwrap_or(escape));
    }
    text
}
