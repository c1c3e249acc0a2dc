//! What the states of a pass or a sampler are set to: a constant, a parameter, a shader, or an
//! expression of parameters.

use super::EffectProgram;
use super::describe::Description;
use super::states::{Known, Takes};
use crate::internal::*;
use first::effect::{self, Code, Contents, Object, Setting, Variable};

/// A state's value, and the type that the file gives it.
type Typed = (effect::Type, Setting);

/// fxc calls a constant a matrix, even if it is one number.
fn words(scalar: Scalar, columns: u8, words: Vec<u32>) -> Typed {
    (
        effect::Type::Matrix(scalar, (words.len() / usize::from(columns)) as u8, columns),
        Setting::Words(words),
    )
}

fn add(all: &mut Description, program: EffectProgram) -> Code {
    all.programs.push(program);
    all.programs.len() - 1
}

impl Checker<'_> {
    pub(super) fn states_of_effect(
        &mut self,
        all: &mut Description,
        states: &[ast::State],
        is_sampler: bool,
    ) -> Checked<Vec<effect::State>> {
        self.all(states, |this, &ast::State { name, index, value }| {
            let text = this.text(name.symbol);
            let Some(state) =
                Known::named(text).filter(|state| !is_sampler || state.is_of_sampler())
            else {
                let owner = if is_sampler { "sampler" } else { "pass" };
                return fail!(this, name.span, "a {owner} of fx_2_0 has no state `{text}`");
            };
            let index = index.map_or(Ok(0), |index| this.natural(index, "the index of a state"))?;
            require!(
                this,
                index == 0 || state.is_indexed() && !is_sampler,
                name.span,
                "`{text}` takes no index here"
            );
            let (ty, setting) =
                this.in_state(Some(state), |this| this.setting(all, state, value))?;
            Ok(effect::State { operation: state.operation, index, ty, setting })
        })
    }

    fn setting(&mut self, all: &mut Description, state: Known, value: ExprId) -> Checked<Typed> {
        // A word of the state comes before any variable of its name.
        if let ExprKind::Name(path) = self.unit[value].kind
            && let Some(word) = state.word(self.text(path.name))
            && (matches!(state.takes, Takes::Integer(_) | Takes::Colour)
                || self.text(path.name).eq_ignore_ascii_case("NULL"))
        {
            return Ok(words(I32, 1, vec![word]));
        }
        match state.takes {
            Takes::Texture => self.object_setting(all, state, value, Object::is_texture, "texture"),
            Takes::Sampler => self.object_setting(all, state, value, Object::is_sampler, "sampler"),
            Takes::VertexShader => self.shader_setting(all, state, value, Object::VertexShader),
            Takes::PixelShader => self.shader_setting(all, state, value, Object::PixelShader),
            Takes::Integer(_) | Takes::Colour => {
                self.number_setting(all, state, value, I32, Some((1, 1)))
            }
            Takes::Floats(rows, columns) => {
                self.number_setting(all, state, value, F32, Some((rows, columns)))
            }
            Takes::Registers('b') => self.number_setting(all, state, value, Bool, None),
            Takes::Registers('i') => self.number_setting(all, state, value, I32, None),
            Takes::Registers(_) => self.number_setting(all, state, value, F32, None),
        }
    }

    /// The parameter that an expression is the name of.
    fn named_parameter<'a>(&self, all: &'a Description, expr: ExprId) -> Option<&'a Variable> {
        let ExprKind::Name(path) = self.unit[expr].kind else { return None };
        Some(&all.effect.parameters[*all.positions.get(&self.names.meaning(path.at)?)?].variable)
    }

    /// The components of an expression or a list, if they are all constant.
    fn constant_components(&mut self, value: ExprId) -> Checked<Option<Vec<Literal>>> {
        let parts = self.all(self.leaves(Some(value)), |this, leaf| {
            let (block, term) = this.block(|this| this.rvalue(leaf));
            let Some(constant) = this.fold(block, term?) else { return Ok(None) };
            let (types, cells) =
                (this.piece_types(constant.ty), this.cells(constant).unwrap_or_default());
            let scalars = types.iter().filter_map(|ty| ty.scalar());
            Ok(Some(
                scalars
                    .zip(cells)
                    .map(|(scalar, &cell)| Literal::from_cell(scalar, cell))
                    .collect::<Vec<_>>(),
            ))
        })?;
        Ok(parts.into_iter().collect::<Option<Vec<_>>>().map(|parts| parts.concat()))
    }

    /// `shape` is the rows and columns that the state takes, unless it takes any number of registers.
    fn number_setting(
        &mut self,
        all: &mut Description,
        state: Known,
        value: ExprId,
        scalar: Scalar,
        shape: Option<(u8, u8)>,
    ) -> Checked<Typed> {
        let span = self.unit[value].span;
        if let Some(numbers) = self.constant_components(value)? {
            return self.constant_setting(state, &numbers, scalar, shape, span);
        }
        let (rows, columns) = shape.unwrap_or((1, 4));
        let ty = effect::Type::Matrix(scalar, rows, columns);
        // The runtime copies a parameter's bits, so they must be of the state's own kind.
        if let Some(Variable { declaration, contents: Contents::Words(words) }) =
            self.named_parameter(all, value)
            && let effect::Type::Scalar(own)
            | effect::Type::Vector(own, _)
            | effect::Type::Matrix(own, ..) = declaration.ty
            && (own == F32) == (scalar == F32)
            && (shape.is_none() || words.len() == usize::from(rows * columns))
        {
            return Ok((ty, Setting::Parameter(declaration.name.clone())));
        }
        let is_list = matches!(self.unit[value].kind, ExprKind::List(_));
        let count = if is_list {
            0
        } else {
            self.block(|this| this.rvalue(value))
                .1
                .map(|term| self.types.facts(term.ty).components)?
        };
        require!(
            self,
            rows == 1
                && (count == u64::from(columns) || count == 1 || (count, columns) == (4, 3))
                && (scalar == F32 || columns == 1),
            span,
            "an expression of this shape is not supported for this state; use a constant, or a parameter of its type"
        );
        let floats = if scalar == F32 { columns } else { 0 };
        Ok((ty, Setting::Code(add(all, EffectProgram::expression(floats, state, value, span)))))
    }

    fn constant_setting(
        &mut self,
        state: Known,
        numbers: &[Literal],
        scalar: Scalar,
        shape: Option<(u8, u8)>,
        span: Span,
    ) -> Checked<Typed> {
        if let (Takes::Colour, [red, green, blue, alpha @ ..]) = (state.takes, numbers)
            && alpha.len() < 2
        {
            let byte = |channel: &Literal| (channel.number().clamp(0.0, 1.0) * 255.0).round() as u8;
            let packed = [alpha.first().map_or(0, byte), byte(red), byte(green), byte(blue)];
            return Ok(words(I32, 1, vec![u32::from_be_bytes(packed)]));
        }
        let word = |number: &Literal| match scalar {
            F32 => (number.number() as f32).to_bits(),
            Bool => u32::from(number.number() != 0.0),
            _ => number.number() as i64 as u32,
        };
        let mut given: Vec<_> = numbers.iter().map(word).collect();
        let Some((rows, columns)) = shape else {
            let columns = if scalar == Bool { 1 } else { 4 };
            given.resize(given.len().next_multiple_of(columns), 0);
            let count = given.len() / columns;
            require!(
                self,
                (1..=4).contains(&count),
                span,
                "a constant fills 1 to 4 registers, and this fills {count}"
            );
            return Ok(words(scalar, columns as u8, given));
        };
        let count = usize::from(rows * columns);
        require!(
            self,
            [1, count].contains(&given.len()),
            span,
            "this state takes {count} numbers, and gets {}",
            given.len()
        );
        given.resize(count, given[0]);
        Ok(words(scalar, columns, given))
    }

    /// A parameter that holds an object, or an element of one.
    fn object_setting(
        &mut self,
        all: &mut Description,
        state: Known,
        value: ExprId,
        is_wanted: impl Fn(Object) -> bool,
        what: &str,
    ) -> Checked<Typed> {
        let (whole, index) = match self.unit[value].kind {
            ExprKind::Index(array, index) => (array, Some(index)),
            _ => (value, None),
        };
        let (span, named) = (self.unit[value].span, self.named_parameter(all, whole));
        let fits = |of: &&effect::Declaration| {
            matches!(of.ty, effect::Type::Object(object) if is_wanted(object))
                && (of.elements > 0) == index.is_some()
        };
        let Some(effect::Declaration { name, elements, ty, .. }) =
            named.map(|of| &of.declaration).filter(fits).cloned()
        else {
            return fail!(
                self,
                span,
                "expected a {what} that is a parameter, or an element of one"
            );
        };
        let Some(index) = index else { return Ok((ty, Setting::Parameter(name))) };
        let setting = match self.constant_components(index)?.as_deref() {
            None => {
                Setting::Element(name, add(all, EffectProgram::expression(0, state, index, span)))
            }
            Some([at]) if (0.0..elements.into()).contains(&at.number()) => {
                Setting::Parameter(format!("{name}[{}]", at.number() as u32))
            }
            Some(_) => {
                return fail!(
                    self,
                    span,
                    "this is no index into the {elements} elements of `{name}`"
                );
            }
        };
        Ok((ty, setting))
    }

    /// A shader that a parameter holds for certain is given again, as MojoShader follows no name to one.
    fn shader_setting(
        &mut self,
        all: &mut Description,
        state: Known,
        value: ExprId,
        object: Object,
    ) -> Checked<Typed> {
        let (whole, at) = match self.unit[value].kind {
            ExprKind::Index(array, index) => (array, self.constant_components(index)?),
            _ => (value, None),
        };
        let code = match self.named_parameter(all, whole).map(|named| named.contents.clone()) {
            Some(Contents::Shaders(shaders)) => match self.object_setting(
                all,
                state,
                value,
                |own| own == object,
                "shader of this stage",
            )? {
                (_, Setting::Parameter(_)) => shaders[at.map_or(0, |at| at[0].number() as usize)],
                chosen => return Ok(chosen),
            },
            _ => self.shader_of_effect(all, object, value)?,
        };
        Ok(code.map_or_else(
            || words(I32, 1, vec![0]),
            |code| (effect::Type::Object(object), Setting::Code(code)),
        ))
    }

    /// The program that `compile` asks for, or none for `NULL`.
    pub(super) fn shader_of_effect(
        &mut self,
        all: &mut Description,
        object: Object,
        expr: ExprId,
    ) -> Checked<Option<Code>> {
        let ast::Expr { kind, span } = self.unit[expr];
        let (profile, call) = match kind {
            ExprKind::Compile(profile, call) => (self.text(profile), call),
            ExprKind::Name(path) if self.text(path.name).eq_ignore_ascii_case("NULL") => {
                return Ok(None);
            }
            _ => {
                return fail!(
                    self,
                    span,
                    "expected `compile`, a shader that is a parameter, or `NULL`"
                );
            }
        };
        let (prefix, stage) =
            if object == Object::PixelShader { ("ps_", "pixel") } else { ("vs_", "vertex") };
        require!(
            self,
            profile.starts_with(prefix),
            span,
            "`{profile}` is no profile for a {stage} shader"
        );
        self.in_state(None, |this| this.compiled_shader(call))?;
        let ExprKind::Call(path, _) = self.unit[call].kind else { return Err(Reported) };
        require!(
            self,
            path.scopes.is_empty(),
            span,
            "an entry point in a namespace is not supported"
        );
        Ok(Some(add(all, EffectProgram::shader(self.text(path.name), profile, call, span))))
    }
}
