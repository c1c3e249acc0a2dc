//! Ids that are not the target's, and rules that never run.

use nanopass::pass;
use nanoshade_ir::{irs::*, prelude::*};

#[derive(Default, Pass)]
struct Careless;

fn an_id_of_the_source(b: &mut Lowering<Careless, NoStructs>, old: InSource<Value>) {
    if let Some(value) = b.lowered(old) {
        b.emit(NonUniform { value });
    }
    #[cfg(feature = "mistakes")]
    //~ expected `Value`, found `InSource<Value>`
    b.emit(NonUniform { value: old });
    #[cfg(feature = "mistakes")]
    //~ `Value` may hold an id of the source program, which means nothing in the target
    b.ask_source(|p, inst| p.op(inst).to::<Store>().map(|store| store.value));
}

fn an_id_for_several(b: &mut Lowering<Careless, NoStructs>, x: Value) {
    let pair = b.bundle([x, x]);
    #[cfg(feature = "mistakes")]
    //~ expected `Value`, found `Several<Value>`
    b.emit(NonUniform { value: pair });
}

#[derive(Default, Pass)]
struct KeepEquality;

rules!(KeepEquality => NoBufferCopies: Equal => |equal, b| b.emit(equal););

fn a_rule_that_cannot_run() {
    pass!(KeepEquality: NoBufferCopies => NoBufferCopies);
    #[cfg(feature = "mistakes")]
    //~ the pass `KeepEquality` has a rule for `Equal`, which can never run
    pass!(KeepEquality: NoEquality => NoBufferCopies);
}
