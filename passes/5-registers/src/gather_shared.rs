use crate::combine_instructions::{fold_or_emit, shift_as_product, split_sum};
use crate::internal::*;
use crate::terms::{Arithmetic, Origin, Term};
use nanopass::{Edit, Editor, Step};
use rustc_hash::FxHashMap;

/// Lays out all shared memory as compute shaders of model 4 have it: one array, with an element for each thread.
///
/// ```text
/// groupshared float a[64];  groupshared float2 b[64];  b[i]    =>    groupshared uint g[64 * 3];  g[i * 3 + 1..i * 3 + 3]
/// ```
///
/// A thread may read any element, but writes only its own, so any other write is an error.
pub fn gather_shared() -> Step<Sm5Ssa, ThreadRegions> {
    let step = Step::new("gather_shared", |module| {
        let mut layout = Layout::of(&module);
        if layout.starts.is_empty() { Ok(module) } else { Editor::run(module, &mut layout) }
    });
    step.partial().establishing()
}

struct Layout {
    threads: u32,
    /// The byte of a thread's element where each variable starts, and the bytes that it takes there.
    starts: FxHashMap<Var, (u32, u32)>,
    stride: u32,
    whole: Option<Var>,
}

impl Layout {
    fn of(p: &dyn Program) -> Self {
        let (named, size) = (p.named_variables(), p.shader_header().local_size());
        let threads = size.into_iter().fold(1, u32::saturating_mul).max(1);
        let mut this = Self { threads, starts: FxHashMap::default(), stride: 0, whole: None };
        for &var in p
            .globals()
            .iter()
            .filter(|&&var| named[var.index()] && p.variable_as::<Shared>(var).is_some())
        {
            let element = p.bytes(p.innermost(p.type_at(var))).max(1);
            let share = (p.bytes(p.type_at(var)) / element).div_ceil(threads.into()) * element;
            let share = u32::try_from(share).unwrap_or(u32::MAX);
            this.starts.insert(var, (this.stride, share));
            this.stride = this.stride.saturating_add(share);
        }
        this
    }

    fn relocate(
        &mut self,
        b: &mut Builder<Sm5Ssa>,
        old: WordAddress,
        (start, share): (u32, u32),
    ) -> WordAddress {
        let memory = *self.whole.get_or_insert_with(|| {
            let (element, words) =
                (b.emit(scalar::U32), (self.stride / 4).saturating_mul(self.threads));
            let ty = b.emit(Sequence { element, length: Length::Fixed(words), stride: None });
            b.declare("shared", Shared { ty })
        });
        let (position, zero) = (Term::of(b.program(), old.position), Term::constant([0]));
        let (mut element, mut byte) = match old.byte {
            Some(byte) => (position, Term::of(b.program(), byte)),
            None => (zero, position),
        };
        let size = old.stride.unwrap_or(share);
        if share > size {
            let (thread, rest) = divide(b, &element, share / size);
            let before = compute(b, AluOp::Imul, rest, size);
            (element, byte) = (thread, add(b, before, byte));
        }
        let byte = add(b, byte, Term::constant([start]));
        let [position, byte] = [element, byte].map(|term| term.emit(b, Scalar::U32));
        WordAddress { memory: memory.into(), stride: Some(self.stride), position, byte: Some(byte) }
    }
}

fn compute(b: &mut Builder<Sm5Ssa>, op: AluOp, left: Term, right: u32) -> Term {
    fold_or_emit(b, &Arithmetic::new(op, [left, Term::constant([right])]))
}

fn add(b: &mut Builder<Sm5Ssa>, left: Term, right: Term) -> Term {
    fold_or_emit(b, &Arithmetic::new(AluOp::Iadd, [left, right]))
}

/// The quotient and the remainder of an index. A thread's own is `thread * count + constant`, which needs no division.
fn divide(b: &mut Builder<Sm5Ssa>, index: &Term, count: u32) -> (Term, Term) {
    let p = b.program();
    let (product, rest) = split_sum(p, index).unwrap_or((*index, 0));
    let made = product
        .maker(p)
        .and_then(|op| Arithmetic::of(p, op))
        .map(|made| made.swizzled(p, &product.lanes));
    match made.map(shift_as_product) {
        Some(made)
            if made.is(AluOp::Imul)
                && made.operands[0].is_plain()
                && made.operands[1].is_all(count)
                && rest < count =>
        {
            (made.operands[0], Term::constant([rest]))
        }
        _ => (compute(b, AluOp::Udiv, *index, count), compute(b, AluOp::Urem, *index, count)),
    }
}

/// Whether an index is plainly the number of this thread in its group.
fn is_own_index(p: &dyn Program, index: Value) -> bool {
    let Origin::Register(register) = Term::of(p, index).origin else { return false };
    p.variable_as::<Varying>(register.0)
        .is_some_and(|of| of.port.link == Link::BuiltIn(BuiltIn::LocalInvocationIndex))
}

impl Edit<Sm5Ssa> for Layout {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        let (load, store) =
            (e.op(inst).to::<LoadWords>().cloned(), e.op(inst).to::<StoreWords>().cloned());
        let address = WordAddress::of(e.op(inst));
        let Some((old, &start)) =
            address.and_then(|of| Some((of, self.starts.get(&of.memory.as_var()?)?)))
        else {
            return e.keep(self, inst);
        };
        if load.is_none() && store.is_none() {
            return e.fail("atomics need shader model 5");
        }
        let address = self.relocate(e, old, start);
        if let Some(load) = load {
            let value = e.emit(LoadWords { address, ..load });
            e.replace(inst, &[value]);
        } else if let Some(store) = store {
            if !is_own_index(e.program(), address.position)
                || address.byte.and_then(|byte| constant(e.program(), byte)).is_none()
            {
                e.fail("before shader model 5, a thread writes only its own element of shared memory, which `SV_GroupIndex` must index");
            }
            e.emit(StoreWords { address, ..store });
        }
    }
}
