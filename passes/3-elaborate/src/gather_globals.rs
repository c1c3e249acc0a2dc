use nanopass::{Form, IdMut, Syntax};
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::GlobalUniform;

/// Makes each uniform that is in no `cbuffer` a member of `$Globals`.
///
/// ```text
/// float4 tint;  ...  c * tint    =>    cbuffer $Globals { float4 tint; };  ...  c * $Globals.tint
/// ```
///
/// The buffer's type is only known at the end of the source, after code has used its first members.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct GatherGlobals(Deferred<GlobalUniform>);

needs!(pub Target: Core { MemberOf });

impl<To: Target> Rule<GlobalUniform, To> for GatherGlobals {
    fn lower(&mut self, uniform: GlobalUniform, _: &mut Lowering<Self, To>) -> Var {
        self.0.defer(uniform)
    }
}

/// A rule for each form that can name a uniform.
macro_rules! names_uniforms {
    ($($form:ident),*) => {$(
        impl<To: Target + Has<$form>> Rule<$form, To> for GatherGlobals {
            fn lower(&mut self, mut form: $form, b: &mut Lowering<Self, To>) -> <$form as Form>::Output {
                form.visit_mut(&mut |id| {
                    if let IdMut::Place(place) = id && let Some(uniform) = self.0.get(*place) {
                        *place = b.expect_member(uniform.buffer, uniform.member);
                    }
                });
                b.emit(form)
            }
        }
    )*};
}

names_uniforms!(Load, Decode, ElementOf, MemberOf, LaneOf, SwizzleOf, ViewOf);
