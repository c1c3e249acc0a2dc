//! Passes that lose one operand, flag or decoration.

use crate::mistakes::mistake;
use nanoshade_ir::prelude::*;
use nanoshade_register_ir::{Alu, Modified, irs::Sm5Ssa};

/// Defines a pass that writes each `$ty` again, with some fields changed.
macro_rules! change {
    ($($pass:ident: |$form:ident: $ty:ident| { $($field:ident: $value:expr),* };)*) => {$(
        mistake!($pass { $ty }, |$form: $ty, b| b.emit($ty { $($field: $value,)* ..$form.clone() }));
    )*};
}

pub(crate) use change;

fn without<T: Clone + PartialEq>(all: &[T], lost: T) -> Vec<T> {
    all.iter().filter(|&one| *one != lost).cloned().collect()
}

fn port_without(port: &Port, lost: Decoration) -> Port {
    Port { link: port.link, decorations: without(&port.decorations, lost) }
}

change! {
    LostOffset: |sample: Sample| { offset: None };
    LostBias: |sample: Sample| { bias: None };
    SwappedGradients: |sample: Sample| { dx: sample.dy, dy: sample.dx };
    GatherOfRed: |gather: Gather| { component: 0 };
    LostFetchOffset: |fetch: Fetch| { offset: None };
    BarrierWithoutImages: |barrier: Barrier| { images: barrier.images && !barrier.buffers };
    BarrierOfWorkgroup: |barrier: Barrier| { device: false };
    SubgroupBarrierWithoutWait: |barrier: SubgroupBarrier| { wait: false };
    LostFlat: |varying: Varying| { port: port_without(&varying.port, Decoration::Flat) };
    LostInvariant: |varying: Varying| { port: port_without(&varying.port, Decoration::Invariant) };
    LostCoherent: |buffer: Buffer| { qualifiers: without(&buffer.qualifiers, Qualifier::Coherent) };
    InclusiveForExclusive: |scan: Scan| { reach: if scan.reach == Reach::Exclusive { Reach::Inclusive } else { scan.reach } };
    FirstLaneForFirstActive: |form: Subgroup| { op: if form.op == SubgroupOp::BroadcastFirst { SubgroupOp::Broadcast(0) } else { form.op } };
    UnsignedAtomicMin: |atomic: Atomic| { op: if atomic.op == AtomicOp::SignedMin { AtomicOp::UnsignedMin } else { atomic.op } };
    CoarseForFine: |derivative: Derivative| { grain: derivative.grain.map(|_| Grain::Coarse) };
}

mistake!(LostNonUniform {}, |mark: NonUniform, _b| mark.value);
mistake!(LostStream { EmitVertex }, |_emit: EmitVertex, b| b.emit(EmitVertex { stream: None }));
mistake!(DefaultForSpecialized {}, |form: Specialized, b| b.constant(form.spec.default().unwrap()));
mistake!(LostEarlyTests {}, |store: Store, b| {
    b.header().modes.retain(|mode| *mode != Mode::EarlyFragmentTests);
    b.emit(store)
});

/// In a register IR, `-|x|` loses its bars.
#[derive(Default, Pass)]
pub struct LostModifier;

impl Rule<Alu, Sm5Ssa> for LostModifier {
    fn lower(&mut self, alu: Alu, b: &mut Lowering<Self, Sm5Ssa>) -> Value {
        let operands = alu
            .operands
            .iter()
            .map(|&operand| Modified { absolute: operand.absolute && !operand.negate, ..operand })
            .collect();
        b.emit(Alu { operands, ..alu })
    }
}
