//! The programs of an effect. Each is compiled alone, from the same file, as an entry point whose
//! `uniform` parameters get the arguments that the effect gives.

use super::states::Known;
use crate::check::DefaultArgument;
use crate::internal::*;

/// What makes a program of the value of a state: entry points that hand on their one argument. An
/// effect and all its programs must be read with this as their preamble.
pub const STATE_ENTRIES: &str = "
float4 __state0(uniform int __value) : POSITION { return __value; }
float4 __state1(uniform float __value) : POSITION { return __value; }
float4 __state3(uniform float3 __value) : POSITION { return __value.xyzz; }
float4 __state4(uniform float4 __value) : POSITION { return __value; }
";

/// The place in an effect that gives the arguments of one of its programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EffectCall {
    /// The call after `compile`, or the value of `state`.
    expr: ExprId,
    state: Option<Known>,
}

/// A shader of an effect, or an expression that one of its states depends on.
#[derive(Clone, Debug)]
pub struct EffectProgram {
    /// Its entry point.
    pub entry: String,
    /// The profile that `compile` names. An expression has none.
    pub profile: Option<String>,
    /// How many numbers an expression gives.
    pub lanes: u8,
    /// Whether a parameter holds it, and not a pass.
    pub is_parameter: bool,
    /// What to set [`Hlsl::effect_call`](crate::Hlsl) to.
    pub call: EffectCall,
    /// Where it is asked for.
    pub span: Span,
}

impl EffectProgram {
    pub(super) fn shader(entry: &str, profile: &str, call: ExprId, span: Span) -> Self {
        let (call, profile) = (EffectCall { expr: call, state: None }, Some(profile.into()));
        Self { entry: entry.into(), profile, lanes: 0, is_parameter: false, call, span }
    }

    /// An expression of some floats, or with none of one integer.
    pub(super) fn expression(floats: u8, state: Known, expr: ExprId, span: Span) -> Self {
        let (entry, call) = (format!("__state{floats}"), EffectCall { expr, state: Some(state) });
        Self { entry, profile: None, lanes: floats.max(1), is_parameter: false, call, span }
    }
}

impl Checker<'_> {
    /// Lets `check` see the words of a state.
    pub(super) fn in_state<T>(
        &mut self,
        state: Option<Known>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.hlsl.effect_state, state);
        let outcome = check(self);
        self.hlsl.effect_state = outer;
        outcome
    }

    /// For each parameter of the entry point, its argument if it is `uniform`.
    pub(in crate::hlsl) fn effect_arguments(
        &mut self,
        function: usize,
        EffectCall { expr, state }: EffectCall,
    ) -> Checked<Vec<Option<Term>>> {
        let (unit, parameters) = (self.unit, self.functions[function].parameters.clone());
        let mut given = match unit[expr].kind {
            ExprKind::Call(_, arguments) if state.is_none() => unit[arguments].to_vec(),
            _ => vec![expr],
        }
        .into_iter();
        self.all(parameters.iter(), |this, parameter| {
            if !parameter.qualifiers.has(Word::Uniform) && this.types.is_stored(parameter.ty) {
                return Ok(None);
            }
            let argument =
                given.next().map(|one| this.in_state(state, |this| this.expression(one)));
            match (argument.transpose()?, parameter.default) {
                (Some(term), _) | (None, Some(DefaultArgument::Constant(term))) => Ok(Some(term)),
                _ => fail!(this, unit[expr].span, "a `uniform` parameter gets no argument"),
            }
        })
    }
}
