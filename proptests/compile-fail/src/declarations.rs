//! Mistakes in declaring a form, an IR or a pass.

use nanopass::{Form, Step, ir};
use nanoshade_ir::{irs::*, prelude::*};
use nanoshade_pipelines::Extras;

#[derive(Form, Clone)]
#[form(TypeId)]
struct Incomparable(u32);

//~ the form `Incomparable` must derive `Clone`, `PartialEq`, `Eq` and `Hash`
impl nanopass::TypeForm for Incomparable {
    fn bytes(&self, _: &dyn Program) -> u64 {
        4
    }
}

#[derive(Form, Clone, PartialEq, Eq, Hash)]
//~ `OddField` is used as an instruction, but has no `impl Operation`
#[form(Value)]
struct OddField {
    fine: Value,
    //~ `PathBuf` cannot be a field of a form
    odd: std::path::PathBuf,
}

#[derive(Form, Clone, PartialEq, Eq, Hash)]
//~ a form cannot make `u32`
#[form(u32)]
struct OddResult(Value);

#[derive(Form)]
//~ say what the form makes
struct NoResult(Value);

#[derive(Form)]
#[form(Value)]
//~ a form cannot be generic
struct Generic<T>(T);

#[derive(Form, Clone, PartialEq, Eq, Hash)]
//~ `Meaningless` is used as an instruction, but has no `impl Operation`
#[form(Value)]
struct Meaningless(Value);

ir! {
    WithoutMeaning: NoStructs,
    //~ `Meaningless` is used as an instruction, but has no `impl Operation`
    forms + { Meaningless }
}

ir! {
    RemovedTwice: NoStructs,
    //~ `Call` is not among the base IR's forms
    forms - { Call }
}

ir! {
    AddedTwice: NoStructs,
    //~ `Load` is already among the IR's forms
    forms + { Load }
}

#[derive(Default)]
struct OnlyRules;

//~ `OnlyRules` is not a pass into `To`
impl<To: Core> Rule<Load, To> for OnlyRules {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        b.emit(load)
    }
}

#[derive(Default, Pass)]
struct Unbounded;
impl<To: Core> Rule<Discard, To> for Unbounded {
    fn lower(&mut self, _: Discard, b: &mut Lowering<Self, To>) {
        //~ the IR `To` has no form `Break`
        b.emit(Break);
    }
}

ir!(OffTheLadder: NoStructs, forms + { Undef });

fn joining_a_stock_pipeline(one_way: Step<NoStructs, OffTheLadder>) {
    //~ does not end in the IR where it starts
    let _ = Extras::default().with(one_way);
    //~ no stock pipeline goes through the IR `OffTheLadder`
    let _ = Extras::default().with(Step::<OffTheLadder, _>::in_place("nothing", |_| {}));
}
