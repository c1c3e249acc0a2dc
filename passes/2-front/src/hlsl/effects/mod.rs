//! What effect files declare for the application: state blocks, shaders, textures and strings.
//! None of it is part of a shader, so a shader's compile only checks it. `describe` gives it for `fx_2_0`.

mod arguments;
mod describe;
mod settings;
mod states;

pub use arguments::{EffectCall, EffectProgram, STATE_ENTRIES};

pub use states::Known;

use crate::internal::*;

/// fxc knows these types in any case.
const IN_ANY_CASE: [&str; 4] = ["texture", "string", "pixelshader", "vertexshader"];
#[rustfmt::skip]
const TYPES: [&str; 18] = [
    "GeometryShader", "HullShader", "DomainShader", "ComputeShader", "BlendState",
    "RasterizerState", "DepthStencilState", "DepthStencilView", "RenderTargetView",
    // The parts of a ray-tracing pipeline, which in Vulkan only the application describes.
    "GlobalRootSignature", "LocalRootSignature", "TriangleHitGroup", "ProceduralPrimitiveHitGroup", "StateObjectConfig",
    "RaytracingShaderConfig", "RaytracingPipelineConfig", "RaytracingPipelineConfig1", "SubobjectToExportsAssociation",
];

pub fn is_effect_type(name: &str) -> bool {
    TYPES.contains(&name) || IN_ANY_CASE.iter().any(|known| known.eq_ignore_ascii_case(name))
}

impl Checker<'_> {
    /// Declares `variables` if they are of a type that only effects have, and says whether they are.
    pub fn effect_variables(&mut self, variables: &ast::Variables) -> bool {
        let ast::TypeKind::Named(path, _) = variables.ty.ty.kind else { return false };
        let is_effect = self.look_up(path.at).is_none() && is_effect_type(self.text(path.name));
        for declarator in variables.declarators.iter().filter(|_| is_effect) {
            let entity = self.with_arrays(I32.into(), &declarator.arrays).and_then(|ty| {
                declarator.initializer.map(|value| self.state_value(value)).transpose()?;
                self.state_blocks(ty, declarator).map(|()| Entity::Effect(ty))
            });
            self.bind(declarator.name, entity);
        }
        is_effect
    }

    /// Checks the state blocks after a declarator: one for each component.
    pub fn state_blocks(&mut self, ty: Type, declarator: &ast::Declarator) -> Checked {
        let Some(states) = declarator.states else { return Ok(()) };
        if let ast::Expr { kind: ExprKind::List(blocks), span } = self.unit[states] {
            let count = self.types.facts(ty).components;
            require!(
                self,
                blocks.len() as u64 == count,
                span,
                "`{}` needs {count} state blocks, and gets {}",
                &self.unit[declarator.name],
                blocks.len()
            );
        }
        self.state_value(states)
    }

    /// Whether an expression makes something that only an effect has.
    pub(super) fn is_effect_value(&self, expr: ExprId) -> bool {
        match self.unit[expr].kind {
            ExprKind::States(_) | ExprKind::Compile(..) | ExprKind::String(_) => true,
            ExprKind::Name(path) => {
                self.text(path.name) == "NULL" && self.look_up(path.at).is_none()
            }
            ExprKind::Call(path, _) => {
                matches!(self.text(path.name), "CompileShader" | "ConstructGSWithSO")
                    && self.look_up(path.at).is_none()
            }
            _ => false,
        }
    }

    /// Checks what a state is set to, as fxc does. Other compilers ignore it.
    pub(super) fn state_value(&mut self, expr: ExprId) -> Checked {
        match self.unit[expr].kind {
            _ if !self.is_fxc() => Ok(()),
            ExprKind::List(list) => {
                self.all(&self.unit[list], |this, &part| this.state_value(part)).map(drop)
            }
            ExprKind::States(states) => self.all(&self.unit[states], Self::one_state).map(drop),
            ExprKind::Compile(_, call) => self.compiled_shader(call),
            ExprKind::Call(path, arguments) if self.is_effect_value(expr) => {
                match (self.text(path.name), &self.unit[arguments]) {
                    ("CompileShader", &[_, call]) => self.compiled_shader(call),
                    ("ConstructGSWithSO", all @ ([_, _] | [_, _, _, _, _, _])) => {
                        self.all(all, |this, &part| this.state_value(part)).map(drop)
                    }
                    (name, _) => fail!(
                        self,
                        self.unit[expr].span,
                        "`{name}` has the wrong number of arguments"
                    ),
                }
            }
            _ if self.is_effect_value(expr) => Ok(()),
            _ => {
                let (was_in_state, mut checked) =
                    (std::mem::replace(&mut self.hlsl.is_in_state, true), Ok(()));
                self.side_of_branch(false, |this| {
                    this.block(|this| checked = this.expression(expr).map(drop)).0
                });
                self.hlsl.is_in_state = was_in_state;
                checked
            }
        }
    }

    /// Checks the call that names an entry point. Its arguments are for the `uniform` parameters.
    fn compiled_shader(&mut self, call: ExprId) -> Checked {
        let ast::Expr { kind: ExprKind::Call(path, arguments), span } = self.unit[call] else {
            return fail!(self, self.unit[call].span, "expected a call of an entry point");
        };
        let Some(Entity::Functions(set)) = self.look_up_path(path, span)? else {
            return fail!(self, span, "`{}` is not a function", self.text(path.name));
        };
        let fits = |&index: &usize| {
            let uniforms = self.functions[index]
                .parameters
                .iter()
                .filter(|one| one.qualifiers.has(Word::Uniform) || !self.types.is_stored(one.ty));
            (uniforms.clone().filter(|one| one.default.is_none()).count()..=uniforms.count())
                .contains(&arguments.len())
        };
        require!(
            self,
            self.overloads[set].iter().any(fits),
            span,
            "`{}` has another number of `uniform` parameters",
            self.text(path.name)
        );
        self.all(&self.unit[arguments], |this, &argument| this.state_value(argument)).map(drop)
    }

    fn one_state(&mut self, &ast::State { name, index, value }: &ast::State) -> Checked {
        let is_literal =
            index.is_none_or(|index| matches!(self.unit[index].kind, ExprKind::Int(_)));
        require!(self, is_literal, name.span, "the index of a state must be an integer literal");
        match self.unit[value].kind {
            // A call such as `SetBlendState(...)`, which stands alone.
            ExprKind::Call(path, _) if path.name == name.symbol => Ok(()),
            _ => self.state_value(value),
        }
    }

    /// A name that is not declared, if it means something anyway: `NULL`, or any word in a state.
    pub fn implied_name(&mut self, name: &str, span: Span) -> Option<Term> {
        if let Some(state) = self.hlsl.effect_state {
            return Some(Term::value(I32, self.b.constant(state.word(name)?.cast_signed()), span));
        }
        let is_word = self.hlsl.is_in_state && self.hlsl_type(name, &[], span).is_none();
        (is_word || name == "NULL").then(|| Term::value(I32, self.b.constant(0), span))
    }

    /// A variable that only an effect has, which only a state can name.
    pub fn effect_variable(&mut self, ty: Type, name: &str, span: Span) -> Checked<Term> {
        require!(
            self,
            self.hlsl.is_in_state,
            span,
            "`{name}` belongs to the effect, and a shader cannot use it"
        );
        Ok(self.undefined(ty, span))
    }
}
