//! Where gradients are taken, and which values they depend on.

use nanopass::Id;
use nanoshade_ir::memory::{components, is_constant};
use nanoshade_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The value whose gradient an instruction takes, unless that is right wherever it runs. An input's
/// register is set in every pixel of a quad, and a temporary only in those that ran its instruction.
pub fn gradient_operand(p: &dyn Program, inst: Inst) -> Option<Value> {
    let op = p.op(inst);
    let value = match (op.to::<Sample>(), op.to::<QueryLod>(), op.to::<Derivative>()) {
        (Some(sample), ..) if !sample.is_implicit() => return None,
        (Some(sample), ..) if sample.projective => return Some(sample.coordinate),
        (Some(sample), ..) => sample.coordinate,
        (_, Some(query), _) => query.coordinate,
        (.., derivative) => derivative?.value,
    };
    (!is_input_or_constant(p, value)).then_some(value)
}

/// The first instruction inside another that takes such a gradient.
pub fn first_gradient(p: &dyn Program, inst: Inst) -> Option<Inst> {
    let mut first = None;
    for block in p.blocks_of(inst) {
        p.walk(block, &mut |inner| {
            first = first.or_else(|| gradient_operand(p, inner).map(|_| inner))
        });
    }
    first
}

/// Whether any branch or loop holds such a gradient.
pub fn has_nested_gradient(p: &dyn Program) -> bool {
    let body = p.function(p.entry()).body;
    p.stage() == Stage::Fragment
        && p.block(body).insts.iter().any(|&inst| first_gradient(p, inst).is_some())
}

fn is_input_or_constant(p: &dyn Program, value: Value) -> bool {
    if let Some(Construct { parts, .. }) = p.made_by(value) {
        return parts.iter().all(|&part| p.literal(part).is_some());
    }
    let swizzled = p.made_by::<Swizzle>(value).map(|swizzle| swizzle.vector);
    let whole = swizzled.or(p.made_by::<Extract>(value).map(|lane| lane.value)).unwrap_or(value);
    let is_input = |&Load { place }: &Load| {
        let varying = p.root(place).and_then(|var| p.variable_as::<Varying>(var));
        varying.is_some() && is_constant(p, place) && components(p, place).is_some()
    };
    // The lanes of a vector might come from two registers, by way of a temporary.
    let is_uniform = |load: &Load| {
        p.numeric_of(value) == Some(Scalar::F32.times(1)) && is_fixed_uniform(p, load.place)
    };
    p.made_by(whole).is_some_and(|load| is_input(load) || is_uniform(load))
        || p.literal(whole).is_some()
}

/// Whether a place is in a constant buffer, at no computed index.
fn is_fixed_uniform(p: &dyn Program, place: Place) -> bool {
    let Some(step) = place.def().map(|def| def.value()) else {
        return place.as_var().is_some_and(|var| {
            p.variable_as::<Buffer>(var).is_some() && !nanoshade_ir::memory::is_addressed(p, var)
        });
    };
    let element = p.made_by::<ElementOf>(step).filter(|of| p.literal(of.index).is_some());
    let base = element.map(|of| *of.base).or_else(|| Some(*p.made_by::<MemberOf>(step)?.base));
    base.is_some_and(|base| is_fixed_uniform(p, base))
}

/// The instructions that some gradient depends on. Every pixel of a quad must run them.
pub fn sources_of_gradients(p: &dyn Program) -> FxHashSet<Inst> {
    let (mut waiting, mut owners) = (Vec::new(), FxHashMap::default());
    p.walk(p.function(p.entry()).body, &mut |inst| {
        waiting.extend(gradient_operand(p, inst).map(Value::def));
        for block in p.blocks_of(inst) {
            owners.extend(p.block(block).params.iter().map(|param| (param.def(), inst)));
        }
    });
    let mut found = FxHashSet::default();
    while let Some(def) = waiting.pop() {
        let maker = owners.get(&def).copied().or_else(|| p.definition(def));
        let Some(inst) = maker.filter(|&inst| found.insert(inst)) else { continue };
        p.op(inst).visit(&mut |id: Id| waiting.extend(id.def()));
        for block in p.blocks_of(inst) {
            waiting.extend(p.block(block).results.iter().map(|value| value.def()));
        }
    }
    found
}
