use crate::internal::*;
use crate::live_ranges::{lane_count, lane_number, touched};
use nanopass::{Edit, Editor, Step};
use rustc_hash::FxHashMap;

/// Writes only the lanes of a virtual register that something reads.
///
/// ```text
/// t = sample(...);  use(t.w)    =>    t.w = sample(...);  use(t.w)
/// ```
///
/// The others would take components, and would keep the result from going straight to where it is wanted.
pub fn mask_results() -> Step<Sm5Virtual, Sm5Virtual> {
    Step::new("mask_results", |module| {
        let mut masks = Masks::of(&module);
        carry_out(module, masks.0.is_empty(), &mut masks)
    })
}

/// For each write that is too wide, the lanes of its value that are wanted.
struct Masks(FxHashMap<Inst, List<u8>>);

impl Masks {
    fn of(p: &dyn Program) -> Self {
        let (mut reads, mut writes) = (vec![0u32; lane_count(p)], Vec::new());
        let mut probed = Vec::new();
        p.walk_all(&mut |inst| match (touched(p, inst), p.form::<Write>(inst)) {
            (Some((var, _)), Some(write)) => writes.push((inst, var, write)),
            (Some((var, lanes)), None) => {
                lanes.iter().for_each(|&lane| reads[lane_number(var, lane)] += 1)
            }
            _ => probed.extend(p.form::<Residency>(inst).map(|status| status.texel)),
        });
        let probed = rustc_hash::FxHashSet::from_iter(probed);
        let mut masks = FxHashMap::default();
        // Going backwards, a lane that only an unwanted move reads is unwanted too.
        for (inst, var, write) in writes.into_iter().rev() {
            let is_read = |&at: &u8| reads[lane_number(var, write.lanes[usize::from(at)])] > 0;
            let (wanted, unwanted): (List<_>, List<_>) =
                (0..write.lanes.len() as u8).partition(is_read);
            if unwanted.is_empty() {
                continue;
            }
            if let Some((source, lanes)) =
                p.definition(write.value.def()).and_then(|read| touched(p, read))
            {
                unwanted
                    .iter()
                    .for_each(|&at| reads[lane_number(source, lanes[usize::from(at)])] -= 1);
            }
            // A texel's status comes from the instruction that writes the texel.
            let must_stay = needs_destination(p, write.value)
                || wanted.is_empty() && probed.contains(&write.value);
            if !must_stay {
                masks.insert(inst, wanted);
            }
        }
        Self(masks)
    }
}

/// An exchange, and the step of a counter, have no instruction that drops what they found.
fn needs_destination(p: &dyn Program, value: Value) -> bool {
    let is_exchange =
        |op, comparator: Option<Value>| op == AtomicOp::Exchange && comparator.is_none();
    let is_counter = |memory: Place| {
        p.root(memory)
            .and_then(|var| Claim::first(qualifiers_of(p, var)?))
            .is_some_and(|claim| claim.role.counts())
    };
    p.made_by::<AtomicWord>(value)
        .is_some_and(|of| is_exchange(of.op, of.comparator) || is_counter(of.address.memory))
        || p.made_by::<TexelAtomic>(value).is_some_and(|of| is_exchange(of.op, of.comparator))
}

fn some<T: Copy>(all: &[T], wanted: &[u8]) -> List<T> {
    wanted.iter().map(|&at| all[usize::from(at)]).collect()
}

/// Some lanes of what a write takes. They may repeat.
pub fn some_lanes(b: &mut Builder<Sm5Virtual>, value: Value, wanted: &[u8]) -> Value {
    if wanted.iter().copied().eq(0..b.lanes(value)) {
        value
    } else if let Some(read) = b.made_by::<Read>(value).cloned() {
        b.emit(Read { lanes: some(&read.lanes, wanted), ..read })
    } else if let Some(Immediate { lanes }) = b.made_by(value).cloned() {
        b.emit(Immediate { lanes: some(&lanes, wanted) })
    } else if b.made_by::<Undef>(value).is_some() {
        let ty = b.expect_emit(Scalar::U32.times(wanted.len() as u8));
        b.emit(Undef { ty })
    } else if let Some(Masked { value, lanes }) = b.made_by(value).cloned() {
        b.emit(Masked { value, lanes: some(&lanes, wanted) })
    } else {
        b.emit(Masked { value, lanes: wanted.into() })
    }
}

/// Emits a write of just the lanes of its value that are at some positions.
pub fn write_some(
    b: &mut Builder<Sm5Virtual>,
    Write { place, lanes, value }: Write,
    wanted: &[u8],
) {
    if !wanted.is_empty() {
        let value = some_lanes(b, value, wanted);
        b.emit(Write { place, lanes: some(&lanes, wanted), value });
    }
}

impl Edit<Sm5Virtual> for Masks {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Virtual>) {
        match self.0.remove(&inst).zip(e.op(inst).to::<Write>().cloned()) {
            Some((wanted, write)) => write_some(e, write, &wanted),
            None => e.keep(self, inst),
        }
    }
}
