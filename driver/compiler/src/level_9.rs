//! The `level_9` profiles, which compile a shader twice. The upper half is shader model 4, for any
//! device that has it. The lower is Direct3D 9's bytecode, in a chunk of the same container.

use crate::descent::{Stopped, Watcher, descend, emitting};
use crate::route::{self, Route};
use crate::{Container, Model, Options, Target, edit_container};
use nanopass::{Diagnostic, Ir, IrInfo, Program, Span, unbox};
use nanoshade_bytecode::Bytecode;
use nanoshade_ir::{Direction, Sample};
use nanoshade_pipelines::{Element, Shadowed, emit_d3d9, link_level_9};

/// The options for the upper half, if the target has one.
pub fn upper_half(options: &Options) -> Option<Options> {
    let Target::Direct3d9(profile) = options.target else { return None };
    let target = Target::Dxbc(profile.stage(), Model::Sm4);
    profile.is_level_9().then(|| Options { target, ..options.clone() })
}

/// Refuses a shader that is far too long for the lower half, before the upper one takes its time over it.
pub fn refuse_long_code(
    program: &dyn Program,
    rung: &IrInfo,
    options: &Options,
) -> Result<(), Stopped> {
    let Route { entry, steps, .. } = route::to_the_end(rung, program, options)?;
    let end = steps.iter().position(|step| step.name == "refuse_long_code").map_or(0, |at| at + 1);
    descend(entry.adopt(program.boxed())?, &steps[..end], &mut None, |_, _| Ok(()))
}

/// Compiles `program` again, and adds it to the container that `model_4` became.
pub fn add_lower_half(
    upper: &Bytecode,
    model_4: &dyn Program,
    program: Box<dyn Program>,
    rung: &IrInfo,
    options: &Options,
    watcher: &mut Option<Watcher>,
) -> Result<Bytecode, Stopped> {
    let fault = |what: String| nanopass::internal_error(Span::NONE, "container", what);
    let Route { entry, steps, .. } = route::to_the_end(rung, &*program, options)?;
    let split = steps.iter().position(|step| step.from == Shadowed::INFO);
    let (Some(split), Target::Direct3d9(profile)) = (split, options.target) else {
        let message = format!("the IR `{}` has no way to {}", rung.name, options.target);
        return Err(Diagnostic::error(Span::NONE, message).into());
    };
    let signatures = signatures(&upper.bytes).map_err(fault)?;
    let linked = descend(entry.adopt(program)?, &steps[..split], watcher, |program, _| {
        link_level_9(unbox(Shadowed::INFO.adopt(program)?)?, model_4, &signatures)
    })?;
    descend(Box::new(linked), &steps[split..], watcher, |program, watcher| {
        let is_comparison =
            |inst| program.op(inst).to::<Sample>().is_some_and(|of| of.compare.is_some());
        let compares = program.find(is_comparison).is_some();
        let lower = emitting(watcher, || emit_d3d9(program, options.for_d3d9(profile)))?;
        let bytes = join(&upper.bytes, &lower.bytes, compares).map_err(fault)?;
        Ok(Bytecode { bytes, spans: upper.spans.clone() })
    })
}

fn signatures(container: &[u8]) -> Result<Vec<Element>, String> {
    let container = Container::read(container)?;
    let sides = [(Direction::In, container.inputs()?), (Direction::Out, container.outputs()?)];
    let elements = sides.into_iter().flat_map(|(direction, side)| {
        side.into_iter().map(move |of| Element {
            direction,
            semantic: (of.name.to_ascii_uppercase(), of.index),
            is_position: of.system == 1,
            register: of.register,
            component: of.mask.trailing_zeros(),
        })
    });
    Ok(elements.collect())
}

fn join(upper: &[u8], lower: &[u8], compares: bool) -> Result<Vec<u8>, String> {
    /// The feature of comparing depths, which a device of level 9 may lack. It can have no other.
    const COMPARISON_FILTERING: [u8; 8] = 0x80u64.to_le_bytes();
    edit_container(upper, |Container(chunks)| {
        chunks.insert(0, (b"Aon9", lower));
        chunks.extend(
            compares.then_some((nanoshade_disassemble::FEATURES, &COMPARISON_FILTERING[..])),
        );
    })
}
