//! From a solver's model to inputs for the interpreter.

use crate::internal::*;
use nanoshade_ir::run::{Case, invocation_count};

/// Cases that may show what a model does. It is of one invocation, so they differ in what the others do.
pub fn cases(store: &Store, model: &FxHashMap<Term, u64>, program: &dyn Program) -> [Case; 3] {
    let mut given = BTreeMap::new();
    for (&term, &bits) in model.iter().collect::<BTreeMap<_, _>>() {
        let Node::Unknown(function, _, operands) = store.node(term) else { continue };
        let operands: Vec<_> = operands
            .iter()
            .map(|operand| model.get(operand).map_or(0, |&bits| bits as u32))
            .collect();
        let input = match (function, &operands[..]) {
            (&Unknown::Input(input), _) => input,
            (&Unknown::Memory(Public::Buffer(id)), &[0, byte]) => {
                *given.entry(Input::Word(id, byte / 4)).or_default() |= bits << (byte % 4 * 8);
                continue;
            }
            (Unknown::Memory(Public::Images), [0, texel @ ..]) => Input::texture(texel, &[]),
            (&Unknown::Texture(integers), _) => {
                Input::texture(&operands[..integers], &operands[integers..])
            }
            _ => continue,
        };
        given.insert(input, bits);
    }
    let sizes = given.clone();
    given.retain(|input, _| !matches!(*input, Input::Word(id, at) if sizes.get(&Input::Words(id)).is_some_and(|&words| words <= at.into())));
    let case = |given| Case { seed: Some(0), given, ..Case::default() };
    let (mut alone, mut alike) = (given.clone(), given.clone());
    alone.insert(Input::Invocations, 1);
    for invocation in 1..invocation_count(program.shader_header()).unwrap_or(0).min(4) as u32 {
        alike.extend(given.iter().filter_map(|(&input, &bits)| match input {
            Input::Wire { vertex, wire, .. } => {
                Some((Input::Wire { invocation, vertex, wire }, bits))
            }
            _ => None,
        }));
    }
    [alone, given, alike].map(case)
}
