//! What each legalisation leaves out of its target, where no one form shows it. The passes ask the same
//! questions to find their work.

pub mod gradients;
pub mod indices;
pub mod operands;
pub mod placement;
pub mod static_flow;

use crate::{Row, Shape, WordAddress};
use gradients::{first_gradient, gradient_operand, has_nested_gradient};
use nanopass::{Access, Id, patterns};
use nanoshade_ir::prelude::*;
use operands::{ReadPort, port};

patterns! {
    /// A read of an output that no other invocation shares.
    OutputRead: |p| p.find(|inst| match p.op(inst).effects().reads {
        Access::Place(place) => {
            !p.is_shared(place) && p.root(place).and_then(|var| memory::direction(p, var)) == Some(Direction::Out)
        }
        _ => false,
    });
    /// A load of clip or cull distances at a computed index.
    IndexedDistances: |p| p.find(|inst| indices::indexed_distances(p, inst).is_some());
    /// A loop that takes a gradient, that pixels may leave in different rounds, and that does not ask to be unrolled.
    UnmarkedGradientLoop: |p| gradient_loops(p).into_iter().find(|&inst| {
        p.op(inst).to::<UntilPhi>().is_some_and(|form| form.hint != Some(Hint::Flatten))
    });
    /// The gradient of a computed value in a branch that may part the pixels of a quad.
    DivergentGradient: |p| {
        let uniformity = has_nested_gradient(p).then(|| Uniformity::in_quad(p))?;
        divergent_gradient(p, p.function(p.entry()).body, &uniformity, false)
    };
    /// A computed index where Direct3D 9 has no relative addressing.
    SelectableIndex: |p| p.find(|inst| {
        let element = p.op(inst).to::<ElementOf>();
        element.is_some_and(|of| p.literal(of.index).is_none() && indices::choices(p, *of.base).is_some())
    });
    /// A branch that asks to be flattened, or that takes a gradient and is not on a `bool` uniform.
    UnflattenedBranch: |p| p.find(|inst| p.op(inst).to::<IfPhi>().is_some_and(|branch| {
        let mut insts = [branch.then, branch.otherwise].into_iter().flat_map(|side| &p.block(side).insts);
        branch.hint == Some(Hint::Flatten) && !only_discards(p, inst)
            || static_flow::flag(p, branch.condition).is_none() && insts.any(|&inner| static_flow::has_gradient(p, inner))
    }));
    /// A branch on a `bool` uniform whose variable is also that for the `c` registers.
    FlagAmongFloats: |p| p.find(|inst| {
        let flag = p.op(inst).to::<IfPhi>().and_then(|branch| static_flow::flag(p, branch.condition));
        flag.and_then(|(place, _)| static_flow::claim(p, p.root(place)?, RegisterClass::Floats)).is_some()
    });
    /// A sample at a level that the shader gives.
    GivenLevel: |p| p.find(|inst| p.op(inst).to::<Sample>().is_some_and(|sample| sample.lod.is_some()));
    /// A shift whose lanes may have different counts.
    VectorShift: |p| p.find(|inst| p.op(inst).to().is_some_and(|math| is_vector_shift(p, math)));
    /// An access to shared memory that is not one array with an element for each thread.
    ScatteredShared: |p| {
        let (mut first, threads) = (None, p.shader_header().local_size().map(u64::from).into_iter().fold(1, u64::saturating_mul));
        p.find(|inst| {
            WordAddress::of(p.op(inst)).is_some_and(|WordAddress { memory, stride, .. }| {
                let bytes = stride.map(|stride| threads.saturating_mul(stride.into()));
                memory.as_var().is_some_and(|var| p.variable_as::<Shared>(var).is_some())
                    && (*first.get_or_insert(memory) != memory || bytes != Some(p.bytes(p.type_at(memory))))
            })
        })
    };
    /// An instruction of Direct3D 9 that reads two constant registers, or two inputs.
    PortConflict: |p| p.find(|inst| Row::of(p.op(inst)).is_some() && has_port_conflict(p, inst));
    /// A double that is not in one half of a register, or arithmetic on a register of minimum precision.
    MisplacedOperand: |p| p.find(|inst| {
        !placement::misplaced_operands(p, inst).is_empty()
            || p.op(inst).to().is_some_and(|write| placement::is_misplaced_result(p, write))
    });
    /// A buffer, a texture or a sampler that is chosen from an array at run time.
    ComputedResource: |p| p.find(|inst| placement::computed_resource(p, inst).is_some());
    /// A use of a buffer, a texture or a sampler that has no register.
    UnassignedResource: |p| p.find(|inst| {
        let (mut is_found, is_register) = (false, |said: &Qualifier| matches!(said, Qualifier::Register(..)));
        p.op(inst).visit(&mut |id| {
            is_found |= id.var().and_then(|var| qualifiers_of(p, var)).is_some_and(|all| !all.iter().any(is_register))
        });
        is_found
    });
}

/// The loops that take a gradient, and that the pixels of a quad may leave in different rounds.
pub fn gradient_loops(p: &dyn Program) -> Vec<Inst> {
    let mut loops = Vec::new();
    if has_nested_gradient(p) {
        let uniformity = Uniformity::in_quad(p);
        p.walk(p.function(p.entry()).body, &mut |inst| {
            loops.extend(
                (uniformity.is_divergent_loop(inst) && first_gradient(p, inst).is_some())
                    .then_some(inst),
            );
        });
    }
    loops
}

/// Nothing can help a gradient in a divergent loop, so those do not count.
fn divergent_gradient(
    p: &dyn Program,
    block: Block,
    uniformity: &Uniformity,
    is_parted: bool,
) -> Option<Inst> {
    let mut insts =
        p.block(block).insts.iter().filter(|&&inst| !uniformity.is_divergent_loop(inst));
    insts.find_map(|&inst| {
        let parts =
            p.op(inst).to::<IfPhi>().is_some_and(|branch| uniformity.varies(branch.condition));
        let inside = |inner| divergent_gradient(p, inner, uniformity, is_parted || parts);
        gradient_operand(p, inst)
            .and(is_parted.then_some(inst))
            .or_else(|| p.blocks_of(inst).into_iter().find_map(inside))
    })
}

fn has_port_conflict(p: &dyn Program, inst: Inst) -> bool {
    let mut ports = Vec::new();
    p.op(inst).visit(&mut |id| {
        ports.extend(if let Id::Value(value) = id { port(p, value) } else { None })
    });
    if let Some(Row { shape: Shape::Matrix(_, rows), .. }) = Row::of(p.op(inst)) {
        // The rows come through the port one after another.
        ports.truncate(ports.len().saturating_sub(usize::from(rows) - 1));
    }
    let is_input = |port: &ReadPort| matches!(port, ReadPort::Input(..));
    ports
        .iter()
        .any(|one| ports.iter().any(|other| is_input(one) == is_input(other) && one != other))
}

/// Whether an operation is a [`VectorShift`].
pub fn is_vector_shift(p: &dyn Program, math: &Math) -> bool {
    matches!(math.op, Op::Shl | Op::Shr) && !is_splat(p, math.operands[1])
}

/// Whether all lanes of a value are plainly the same.
fn is_splat(p: &dyn Program, value: Value) -> bool {
    let are_same =
        |one, other| one == other || p.literal(one).is_some_and(|of| p.literal(other) == Some(of));
    match (p.made_by(value), p.made_by(value)) {
        (Some(Construct { parts, .. }), _) => {
            p.lanes(parts[0]) == 1 && parts.iter().all(|&part| are_same(parts[0], part))
        }
        (_, Some(Swizzle { lanes, .. })) => lanes.iter().all(|&lane| lane == lanes[0]),
        _ => p.lanes(value) == 1,
    }
}

/// Whether all that a branch does is to discard when its condition holds.
pub fn only_discards(p: &dyn Program, inst: Inst) -> bool {
    p.op(inst).to::<IfPhi>().is_some_and(|IfPhi { results, then, otherwise, .. }| {
        let is_discard = |only| p.op(only).to::<Discard>().is_some();
        let is_bare = results.is_empty() && p.block(*otherwise).insts.is_empty();
        is_bare && matches!(p.block(*then).insts[..], [only] if is_discard(only))
    })
}
